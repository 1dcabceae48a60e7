// A whole file: how to read it, its report, and the download of its labelled rows.

import { ENCODINGS, inPlainWords, questionsIn } from "./advice.js";
import { button, byId, counted, draw, element, latestOnly, onSubmit, showNotes } from "./parts.js";
import { ask, model, refreshModel } from "./server.js";

let file;
/** What page/columns said of them. Controls refer to a column by its index here. */
let columns = [];
/** What the report on show was made with. A download is made with the same, or not at all. */
let reported;

const withFile = latestOnly("file-problem", (error, work) => {
  byId("file-status").textContent = "";
  if (error.sheets) showSheets(error.sheets);
  if (error.sheets?.length > 0 && error.message.includes("--sheet")) {
    byId("sheets").hidden = false;
    return ["Which of the file's tables is to be labelled?"];
  }
  const questions = questionsIn(error.message);
  if (questions[0]?.control === "date-order") byId("date-order").focus();
  if (questions.length === 0) byId("reading").open = true;
  return [inPlainWords(error.message), ...questions.map((one) => choices(one, work))];
});
const withDownload = latestOnly("download-problem", (error) => [inPlainWords(error.message)]);

/** A button for each answer, which sets the control and takes up the failed `work` again. */
function choices({ control, question, answers }, work) {
  const choose = (value) => {
    byId(control).value = value;
    withFile(["encoding", "skip-bad-rows", "date-order"].includes(control) ? work : showColumns);
  };
  const buttons = answers.map(([words, value]) => button(words, () => choose(value)));
  return element("div", { className: "choices" }, element("p", {}, question), ...buttons);
}

function showSheets(names) {
  const choice = (name) => {
    const made = button(name, () => {
      byId("sheet").value = name;
      withFile(showColumns);
    });
    made.setAttribute("aria-pressed", name === byId("sheet").value);
    return made;
  };
  byId("sheets").hidden = names.length < 2;
  byId("sheets").replaceChildren(element("p", {}, "Its tables:"), ...names.map(choice));
}

function readingQuery() {
  const options = [...new FormData(byId("reading-form"))].filter(([, value]) => value !== "");
  const query = new URLSearchParams([["name", file.name], ...options]);
  if (query.get("header") === "false") {
    query.delete("header");
    query.set("no-header", "true");
  }
  return query;
}

function clearResults(status) {
  reported = undefined;
  withDownload(() => {});
  byId("file-status").textContent = status;
  byId("downloads").hidden = true;
  showNotes("notes", []);
  draw("report", "");
}

const indexOf = (wanted) =>
  columns.findIndex(({ name }) => name.toLowerCase() === wanted.toLowerCase());

function textChoice({ name, samples, is_text: isText }, value) {
  const type = model.text.length > 1 ? "checkbox" : "radio";
  const required = type === "radio" && model.text.length > 0;
  const checked = columns.some((one) => one.is_text) ? isText : model.text.map(indexOf).includes(value);
  return element(
    "label",
    {},
    element("input", { type, name: "text", value: name, checked, required }),
    element("b", { dir: "auto" }, name),
    element("span", { dir: "auto" }, samples.join("  ·  ")),
  );
}

const columnOptions = (none) => [
  new Option(none, ""),
  ...columns.map(({ name }) => new Option(name, name)),
];

/** Asks which of the file's columns is the model's numeric or category column `name`. */
function columnChoice(kind, name) {
  const select = element("select", { required: true }, ...columnOptions("choose a column"));
  select.dataset.kind = kind;
  select.selectedIndex = indexOf(name) + 1;
  return element("label", { hidden: select.selectedIndex > 0 }, `Which column is “${name}”?`, select);
}

async function showColumns(signal) {
  byId("choice").hidden = true;
  clearResults("Reading…");
  if (file.size > model.max_bytes) {
    throw new Error(`The file is over ${model.max_bytes / 1e6} MB. Compress it or split it.`);
  }
  const answer = await (await ask(`page/columns?${readingQuery()}`, { body: file, signal })).json();
  columns = answer.columns;
  showSheets(answer.sheets);
  byId("columns").replaceChildren(...columns.map(textChoice));
  byId("text-choice").hidden = model.text.length === 0;
  byId("other-columns").replaceChildren(
    ...["numeric", "category"].flatMap((kind) => model[kind].map((n) => columnChoice(kind, n))),
  );
  for (const id of ["by", "then-by"]) byId(id).replaceChildren(...columnOptions("nothing"));
  byId("split").hidden = true;
  byId("choice").hidden = false;
  byId("file-status").textContent = "";
  (byId("columns").querySelector(":checked") ?? byId("columns").querySelector("input"))?.focus();
}

function reportQuery() {
  const query = readingQuery();
  // Naming the column that is taken anyway would make a table of a file of plain lines.
  const texts = [...byId("columns").querySelectorAll("input")];
  if (texts.some(({ checked }, index) => checked !== columns[index].is_text)) {
    for (const { checked, value } of texts) if (checked) query.append("text", value);
  }
  for (const { dataset, value } of byId("other-columns").querySelectorAll("select")) {
    query.append(dataset.kind, value);
  }
  if (byId("by").value) {
    for (const id of ["by", "then-by"]) if (byId(id).value) query.append("by", byId(id).value);
    for (const id of ["every", "date-order"]) query.set(id, byId(id).value);
  }
  return query;
}

async function showReport(signal) {
  clearResults("Labelling…");
  const query = reportQuery();
  const answer = await (await ask(`page/report?${query}`, { body: file, signal })).json();
  query.set("version", answer.version);
  reported = query;
  draw("report", answer.html);
  showNotes("notes", answer.notes.map(inPlainWords));
  byId("file-status").textContent = `Labelled ${counted(answer.rows, "row")}.`;
  byId("downloads").hidden = false;
  byId("download").focus({ preventScroll: true });
  byId("outcome").scrollIntoView();
  await refreshModel(answer.version);
}

async function download(ending, signal) {
  const route = `page/labelled?${reported}&as=${ending}`;
  const answer = await ask(route, { body: file, signal }).catch((error) => {
    if (error.status !== 409) throw error;
  });
  if (!answer) {
    await withFile(showReport);
    byId("download-problem").textContent =
      "The model has changed, so the report was made again. Download once more to get its rows.";
    return;
  }
  const href = URL.createObjectURL(await answer.blob());
  const stem = file.name.replace(/(\.\w+)?(\.(gz|zst|xz|bz2|zip))?$/i, "");
  element("a", { href, download: `${stem}.labelled.${ending}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function takeFiles(files) {
  if (files.length === 0 || !model) return;
  [file] = files;
  const others = `One file is labelled at a time: this is ${file.name}, the first of ${files.length}.`;
  showNotes("file-notes", files.length > 1 ? [others] : []);
  byId("file-name").textContent = file.name;
  byId("file").value = ""; // So that the same file, once corrected, can be chosen again.
  byId("reading-form").reset();
  Object.assign(byId("reading"), { hidden: false, open: false });
  showSheets([]);
  withFile(showColumns);
}

byId("encodings").append(...ENCODINGS.map(([words, name]) => new Option(words, name)));
byId("file").addEventListener("change", (event) => takeFiles([...event.target.files]));
byId("by").addEventListener("change", () => (byId("split").hidden = !byId("by").value));
onSubmit("reading-form", () => withFile(showColumns));
onSubmit("choice", () => withFile(showReport));
byId("download").addEventListener("click", () => withDownload((signal) => download("csv", signal)));
byId("workbook").addEventListener("click", () => withDownload((signal) => download("xlsx", signal)));

// What is on show must not outlive the choices that it was made with.
byId("choice").addEventListener("input", () => withFile(() => clearResults("")));
byId("reading-form").addEventListener("input", () => {
  byId("choice").hidden = true;
  withFile(() => clearResults(""));
});

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") takeFiles([...event.dataTransfer.files]);
  });
}
