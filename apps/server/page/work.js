// What the server says of the labelling, and changing that.

import { askJson } from "./server.js";

/** @typedef {{ id: number, name: string, rows: number }} Label */

/** What page/state answered. The document gets the event "work" each time that changes. */
export let work = {
  file: "",
  name: "",
  folder: "",
  max_bytes: 0,
  rows: 0,
  labelled: 0,
  from_file: 0,
  skipped: 0,
  /** @type {Label[]} */ labels: [],
  several: false,
  can_undo_rename: false,
  /** @type {{ id: string, row: number } | null} */ latest: null,
  /** @type {string[] | undefined} */ notes: undefined,
};

/** Asks a route that answers with the state. @param {string} route @param {import("./server.js").Asking} [asking] */
export async function loadWork(route, asking) {
  work = await askJson(`page/${route}`, asking);
  document.dispatchEvent(new Event("work"));
}

/** The change is on the disk when this is done. @param {string} route @param {object} what */
export const change = (route, what) =>
  loadWork(route, { body: JSON.stringify({ file: work.file, ...what }) });
