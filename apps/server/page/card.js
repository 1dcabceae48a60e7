// The screen on which rows are labelled, one at a time.

import {
  byId,
  counted,
  draw,
  element,
  field,
  grouped,
  latestOnly,
  named,
  onClick,
  onSubmit,
  screen,
} from "./parts.js";
import { mark, onPicked, pressKey, showLabels } from "./picker.js";
import { Queue } from "./queue.js";
import { askJson } from "./server.js";
import { work } from "./work.js";

/** What the rows of the queue's list are. */
let listTitle = "";
/** @type {import("./queue.js").Offer | undefined} */
let shown;

/** @param {unknown} error */
function fail(error) {
  const message = error instanceof Error ? error.message : String(error);
  byId("label-problem").textContent = `${message} Only what the count above includes is saved.`;
  byId("label-problem").scrollIntoView({ block: "nearest" });
}

export const queue = new Queue(show, fail);

/** @param {number[]} ids */
const namesOf = (ids) =>
  work.labels
    .filter(({ id }) => ids.includes(id))
    .map(({ name }) => name)
    .join(", ") || "no label";

/** @param {import("./queue.js").Offer} offer @returns {(Node | string)[]} */
function remarkOn({ row, labels, is_check: isCheck }) {
  const badge = (/** @type {string} */ text) => element("b", { className: "badge" }, named(text));
  const suggested = queue.list?.find((listed) => listed.row === row)?.suggested;
  if (labels) {
    const doubt = suggested ? [" The other rows suggest ", badge(suggested)] : [];
    return ["It has the label ", badge(namesOf(labels)), ...doubt];
  }
  return [
    isCheck
      ? "A random row, to check the model. Its guess is not shown."
      : "There is no guess yet.",
  ];
}

/** @param {import("./queue.js").Offer} offer */
function drawRow(offer) {
  if (offer.html) return draw("shown", offer.html);
  byId("shown").replaceChildren(
    element("p", { className: "text", dir: "auto" }, offer.text ?? ""),
    element("p", { className: "verdict" }, ...remarkOn(offer)),
  );
}

function statusWords() {
  const latest = queue.saved.at(-1);
  if (queue.unsaved.length > 0) return ["Saving…"];
  if (!latest) return [];
  return latest.labels ? ["Saved: ", named(namesOf(latest.labels))] : ["Skipped"];
}

function show() {
  const [offer] = queue.offers;
  const waiting = queue.waiting();
  const isOver = !offer && !queue.isStale;
  if (offer !== shown) {
    if (offer) drawRow(offer);
    else byId("shown").replaceChildren();
    mark(offer?.labels ?? offer?.guess ?? [], offer?.row !== shown?.row);
    shown = offer;
  }
  byId("card").ariaBusy = String(queue.isStale);
  byId("card").dataset.row = offer ? String(offer.row) : "";
  byId("row-number").textContent = offer ? `Row ${grouped(offer.row + 1)}` : "";
  byId("answering").hidden = isOver;
  byId("skip").hidden = isOver;
  byId("all-done").hidden = !isOver || Boolean(waiting);
  byId("listing").hidden = !waiting;
  byId("list-title").textContent = waiting?.length
    ? `${listTitle} ${grouped(waiting.length)} to go.`
    : `${listTitle} None is left.`;
  byId("label-status").replaceChildren(...statusWords());
  field("take-back").disabled = !work.latest && queue.unsaved.length === 0;
}

/** @param {() => void} action */
function act(action) {
  byId("label-problem").textContent = "";
  action();
  byId("card").focus({ preventScroll: true });
  // On a phone the buttons may have been far below the text.
  if (byId("shown").getBoundingClientRect().top < 0) byId("card").scrollIntoView();
}

/** Goes through `list`, or without one the rows that teach most. @param {import("./queue.js").Listed[] | null} list */
export function openCard(list = null, title = "") {
  listTitle = title;
  showLabels();
  act(() => queue.restart(list));
}

const withSearch = latestOnly("label-problem");

onSubmit("search-form", () =>
  withSearch(async (signal) => {
    const words = field("search").value.trim();
    if (!words) return openCard();
    await queue.settled();
    const { rows, count } = await askJson(`page/find?${new URLSearchParams({ words })}`, {
      signal,
    });
    if (count === 0) throw new Error(`No row has “${words}”.`);
    openCard(rows, `Found “${words}” in ${counted(count, "row")}.`);
  }),
);

function leaveList() {
  field("search").value = "";
  openCard();
}

const skip = () => act(() => queue.answer(null));
const undo = () => act(() => queue.undo());
onPicked((labels) => act(() => queue.answer(labels)), fail);
onClick("skip", skip);
onClick("take-back", undo);
onClick("leave-list", leaveList);

/** @param {KeyboardEvent} event */
function pressInField(event) {
  if (event.key !== "Escape") return;
  field("filter").value = "";
  showLabels();
  byId("card").focus();
}

/** @type {Record<string, () => unknown>} */
const KEYS = {
  ArrowRight: skip,
  ArrowLeft: undo,
  Escape: () => queue.list && leaveList(),
  "/": () => field("search").select(),
};

document.addEventListener("keydown", (event) => {
  if (screen !== "label" || event.altKey || byId("tools").hidden) return;
  if (event.target instanceof HTMLInputElement) return pressInField(event);
  const isCommand = event.ctrlKey || event.metaKey;
  const action = isCommand ? event.key === "z" && undo : KEYS[event.key];
  if (action) {
    event.preventDefault();
    if (!event.repeat) action();
  } else if (!isCommand) {
    pressKey(event);
  }
});

window.addEventListener("beforeunload", (event) => {
  if (queue.unsaved.length > 0) event.preventDefault();
});
