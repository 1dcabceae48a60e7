// Choosing a file, and how it is read: its sheet, its encoding and the column of its text.

import { ENCODINGS, inPlainWords, questionsIn } from "./advice.js";
import { button, byId, element, field, form, latestOnly, onSubmit, showNotes } from "./parts.js";
import { askJson, Refusal } from "./server.js";

/** @typedef {{ name: string, samples: string[], is_text: boolean }} Column */

/**
 * What a file is chosen for.
 * @typedef {object} Purpose
 * @property {() => { text: string[], max_bytes: number }} needs The text columns, and the limit.
 * @property {(labelColumn?: string) => void} offer Shows its own choices among `columns`.
 * @property {() => void} clear Takes away whatever was made with the earlier choices.
 * @property {import("./parts.js").Work} go
 */

/** @type {Purpose} */
let purpose;
export let file = new File([], "");
/** Whether `file` only stands for the rows that are being labelled, which the server has. */
let isOwn = false;
/** @type {Column[]} */
export let columns = [];

export const withFile = latestOnly("file-problem", (error, work) => {
  byId("file-status").textContent = "";
  const sheets = error instanceof Refusal ? error.sheets : undefined;
  if (sheets) showSheets(sheets);
  if (sheets?.length && error.message.includes("--sheet")) {
    byId("sheets").hidden = false;
    return ["Which of the file's tables is to be labelled?"];
  }
  const questions = questionsIn(error.message);
  if (questions[0]?.control === "date-order") byId("date-order").focus();
  if (questions.length === 0) byId("reading").setAttribute("open", "");
  return [inPlainWords(error.message), ...questions.map((one) => choices(one, work))];
});

/**
 * A button for each answer, which sets the control and takes up the failed `work` again.
 * @param {import("./advice.js").Question} question
 * @param {import("./parts.js").Work} work
 */
function choices({ control, question, answers, changesColumns }, work) {
  const choose = (/** @type {string} */ value) => {
    field(control).value = value;
    field(control).dispatchEvent(new Event("change"));
    withFile(changesColumns ? showColumns : work);
  };
  const buttons = answers.map(([words, value]) => button(words, () => choose(value)));
  return element("div", { className: "choices" }, element("p", {}, question), ...buttons);
}

/** @param {string[]} names */
function showSheets(names) {
  const buttons = names.map((name) => {
    const made = button(name, () => {
      field("sheet").value = name;
      withFile(showColumns);
    });
    made.ariaPressed = String(name === field("sheet").value);
    return made;
  });
  byId("sheets").hidden = names.length < 2;
  byId("sheets").replaceChildren(element("p", {}, "Its tables:"), ...buttons);
}

function readingQuery() {
  const query = new URLSearchParams({ name: file.name });
  if (isOwn) query.set("own", "true");
  for (const [name, value] of new FormData(form("reading-form"))) {
    if (name === "header" && value === "false") query.set("no-header", "true");
    else if (value !== "") query.set(name, String(value));
  }
  return query;
}

/** How to read the file, with the text columns that are ticked and `more`. @param {string[]} more */
export function fileQuery(more = []) {
  const query = readingQuery();
  const boxes = [...byId("columns").querySelectorAll("input")];
  // Naming the column that is taken anyway would make a table of a file of plain lines.
  if (more.length > 0 || boxes.some(({ checked }, index) => checked !== columns[index].is_text)) {
    const ticked = boxes.filter(({ checked }) => checked).map(({ value }) => value);
    for (const name of new Set([...ticked, ...more])) query.append("text", name);
  }
  return query;
}

/** @param {string} wanted */
export const indexOf = (wanted) =>
  columns.findIndex(({ name }) => name.toLowerCase() === wanted.toLowerCase());

/** The options of a list of the columns, after one for `none` of them. @param {string} none */
export const columnOptions = (none) => [
  new Option(none, ""),
  ...columns
    .filter(({ name }) => !(isOwn && name.startsWith("bayesift_")))
    .map(({ name }) => new Option(name, name)),
];

/** @param {Column} column @param {number} index */
function textChoice({ name, samples, is_text: isText }, index) {
  const { text } = purpose.needs();
  const type = text.length > 1 ? "checkbox" : "radio";
  const checked = columns.some((one) => one.is_text) ? isText : text.map(indexOf).includes(index);
  return element(
    "label",
    {},
    element("input", { type, name: "text", value: name, checked, required: text.length === 1 }),
    element("b", { dir: "auto" }, name),
    element("span", { dir: "auto" }, samples.join("  ·  ")),
  );
}

/** @param {string} status */
export function clearResults(status) {
  purpose.clear();
  byId("file-status").textContent = status;
}

/** @param {AbortSignal} signal */
async function showColumns(signal) {
  byId("choice").hidden = true;
  clearResults("Reading…");
  const { text, max_bytes: most } = purpose.needs();
  if (file.size > most)
    throw new Error(`The file is over ${most / 1e6} MB. Compress it or split it.`);
  const answer = await askJson(`page/columns?${readingQuery()}`, { body: file, signal });
  columns = answer.columns;
  showSheets(answer.sheets);
  byId("columns").replaceChildren(...columns.map(textChoice));
  byId("text-choice").hidden = isOwn || text.length === 0;
  purpose.offer(answer.label_column);
  byId("choice").hidden = false;
  byId("file-status").textContent = "";
  const boxes = [...byId("columns").querySelectorAll("input")];
  (boxes.find(({ checked }) => checked) ?? boxes[0])?.focus();
}

/** Forgets any file, and takes the next for `next`. @param {Purpose} next */
export function chooseFor(next) {
  withFile(() => purpose && clearResults(""));
  purpose = next;
  isOwn = false;
  form("reading-form").reset();
  field("where").value = "";
  showSheets([]);
  showNotes("file-notes", []);
  byId("file-name").textContent = "Drop a file here";
  byId("reading").hidden = true;
  byId("choice").hidden = true;
}

/** Goes ahead with the rows that are being labelled. @param {string} name */
export function takeOwnRows(name) {
  file = new File([], name);
  isOwn = true;
  return withFile(async (signal) => {
    await showColumns(signal);
    await purpose.go(signal);
  });
}

/** @param {File[]} files */
function takeFiles(files) {
  if (files.length === 0 || byId("drop").offsetParent === null) return;
  chooseFor(purpose);
  [file] = files;
  const others = `One file is labelled at a time: this is ${file.name}, the first of ${files.length}.`;
  showNotes("file-notes", files.length > 1 ? [others] : []);
  byId("file-name").textContent = file.name;
  field("file").value = ""; // So that the same file, once corrected, can be chosen again.
  Object.assign(byId("reading"), { hidden: false, open: false });
  withFile(showColumns);
}

byId("encodings").append(...ENCODINGS.map(([words, name]) => new Option(words, name)));
byId("file").addEventListener("change", () => takeFiles([...(field("file").files ?? [])]));
onSubmit("reading-form", () => withFile(showColumns));
onSubmit("choice", () => withFile(purpose.go));

// What is on show must not outlive the choices that it was made with.
byId("choice").addEventListener("input", () => withFile(() => clearResults("")));
byId("reading-form").addEventListener("input", () => {
  byId("choice").hidden = true;
  withFile(() => clearResults(""));
});

for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") takeFiles([...event.dataTransfer.files]);
  });
}
