// The buttons and the keys by which a row is given its labels.

import { button, byId, element, field, named, onClick, onSubmit } from "./parts.js";
import { change, work } from "./work.js";

/** Up to this many labels have a digit each. More are found by typing. */
const DIGITS = "1234567890";

/** The labels that Enter gives: the model's guess, or those ticked so far. @type {number[]} */
let marked = [];
/** Whether the person has ticked any for this row, after which no guess replaces them. */
let isTouched = false;
/** @type {(labels: number[]) => void} */
let give;
/** @type {(error: unknown) => void} */
let fail;

/** @param {typeof give} onLabels @param {typeof fail} onError */
export function onPicked(onLabels, onError) {
  give = onLabels;
  fail = onError;
}

/** The key of each label, in order. A label that is a digit has that digit. */
function keys() {
  const names = work.labels.map(({ name }) => name);
  if (names.every((name) => /^\d$/.test(name))) return names;
  return names.length <= DIGITS.length ? [...DIGITS] : [];
}

const typed = () => field("filter").value.trim();

/** The labels whose names hold all that is typed, the closest first. */
function matches() {
  const wanted = typed().toLowerCase();
  const rank = (/** @type {string} */ name) =>
    name.toLowerCase() === wanted ? 0 : name.toLowerCase().startsWith(wanted) ? 1 : 2;
  const found = work.labels.filter(({ name }) =>
    wanted.split(/\s+/).every((word) => name.toLowerCase().includes(word)),
  );
  if (keys().length === 0) found.sort((a, b) => a.name.localeCompare(b.name));
  return found.sort((a, b) => rank(a.name) - rank(b.name));
}

/** @param {number} id */
function pick(id) {
  field("filter").value = "";
  byId("card").focus({ preventScroll: true });
  if (!work.several) return give([id]);
  isTouched = true;
  marked = marked.includes(id) ? marked.filter((other) => other !== id) : [...marked, id];
  showLabels();
}

function accept() {
  byId("card").focus({ preventScroll: true });
  if (work.several || marked.length > 0) give(marked);
}

function addTyped() {
  const known = new Set(work.labels.map(({ id }) => id));
  change("labels", { add: [typed()] }).then(() => {
    const added = work.labels.find(({ id }) => !known.has(id));
    if (added) pick(added.id);
  }, fail);
}

/** What the buttons on show were made for, and each label's button. */
let drawn = { for: "", buttons: /** @type {Map<number, HTMLButtonElement>} */ (new Map()) };

/** Buttons that would come out the same are kept, or one could vanish in the middle of a click. */
function drawButtons() {
  const wanted = JSON.stringify([typed(), work.labels.map(({ id, name }) => [id, name])]);
  if (wanted === drawn.for) return;
  drawn = { for: wanted, buttons: new Map() };
  const [shown, digits] = [matches(), keys()];
  for (const label of shown) {
    const made = button(named(label.name), () => pick(label.id));
    const key = typed() ? label === shown[0] && "↵" : digits[work.labels.indexOf(label)];
    if (key) made.prepend(element("kbd", { ariaHidden: "true" }, key));
    drawn.buttons.set(label.id, made);
  }
  byId("picks").replaceChildren(...drawn.buttons.values());
  if (typed() && shown[0]?.name.toLowerCase() !== typed().toLowerCase()) {
    byId("picks").append(button(`Add the label “${typed()}”`, addTyped));
  }
  byId("picks").classList.toggle("many", digits.length === 0);
}

export function showLabels() {
  drawButtons();
  for (const [id, made] of drawn.buttons) {
    made.classList.toggle("marked", marked.includes(id));
    made.ariaPressed = work.several ? String(marked.includes(id)) : null;
  }
  const names = work.labels.filter(({ id }) => marked.includes(id)).map(({ name }) => name);
  byId("accept").hidden = !work.several && names.length === 0;
  byId("accept-words").textContent = names.join(", ") || "None applies";
}

/** Shows the labels for a row. @param {number[]} labels @param {boolean} isNewRow */
export function mark(labels, isNewRow) {
  if (isNewRow) isTouched = false;
  if (!isTouched) marked = labels;
  showLabels();
}

/** Takes a key that was pressed outside any field. @param {KeyboardEvent} event */
export function pressKey(event) {
  // The digit keys count whatever the keyboard's layout prints on them.
  const digit = event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1] ?? event.key;
  const label = work.labels[keys().indexOf(digit)];
  if (label) {
    event.preventDefault();
    if (!event.repeat) pick(label.id);
  } else if (event.key === "Enter" && !(event.target instanceof HTMLButtonElement)) {
    if (!event.repeat) accept();
  } else if (/^(\S|Process)$/u.test(event.key)) {
    byId("filter").focus({ preventScroll: true });
  }
}

document.addEventListener("work", showLabels);
byId("filter").addEventListener("input", showLabels);
onSubmit("filter-form", () => {
  const [first] = matches();
  if (!typed()) accept();
  else if (first) pick(first.id);
  else addTyped();
});
onClick("accept", accept);
