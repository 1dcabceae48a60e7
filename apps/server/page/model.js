// What the server says of its model.

import { askJson, showTools, withPage } from "./server.js";

/** What page/form answered. The document gets the event "model" each time that changes. */
export let model = {
  version: "",
  rows: 0,
  labels: 0,
  multi_label: false,
  /** @type {string[] | null} */ correctable_labels: null,
  /** @type {string[]} */ text: [],
  /** @type {string[]} */ numeric: [],
  /** @type {string[]} */ category: [],
  /** @type {string[]} */ vector: [],
  max_bytes: 0,
};

/** @param {AbortSignal} signal */
export async function loadModel(signal) {
  model = await askJson("page/form", { signal });
  showTools();
  document.dispatchEvent(new Event("model"));
}

/** Loads the model again, unless it is known to be of this version. @param {string} version */
export async function refreshModel(version) {
  if (version !== model.version) await withPage(loadModel);
}
