// One row: its label and the reasons as it is typed, and correcting that label.

import { model, refreshModel } from "./model.js";
import {
  byId,
  draw,
  element,
  field,
  form,
  latestOnly,
  named,
  onClick,
  onSubmit,
  showNotes,
} from "./parts.js";
import { ask, askJson } from "./server.js";

const KINDS = /** @type {const} */ (["text", "numeric", "category", "vector"]);

const controls = () => /** @type {HTMLInputElement[]} */ ([...form("row").elements]);

/**
 * A number is sent as it was typed, so that the server reads it as it would in a file.
 * @param {string} name
 * @param {string} kind
 */
function cellField(name, kind) {
  const control =
    kind === "text"
      ? element("textarea", { rows: 3, dir: "auto", placeholder: "Type or paste a text" })
      : element("input", { dir: "auto" });
  if (kind === "vector") control.placeholder = "Paste the text's vector, such as [0.25, -0.5]";
  control.dataset.column = name;
  return element("label", {}, name, control);
}

/** Null if every field is empty. */
function typedRow() {
  const cells = controls().map(({ dataset, value }) => [
    dataset.column,
    value.trim() ? value : null,
  ]);
  return cells.some(([, cell]) => cell !== null) ? Object.fromEntries(cells) : null;
}

/** @param {{ html?: string, notes?: string[] }} answer */
function showAnswer({ html = "", notes = [] }) {
  draw("explanation", html);
  byId("explanation").setAttribute("aria-busy", "false");
  showNotes("row-notes", notes);
  byId("row-status").textContent = byId("explanation").querySelector(".verdict")?.textContent ?? "";
  byId("wrong").hidden = !html || !model.correctable_labels;
}

const withRow = latestOnly("row-problem", (error) => {
  showAnswer({});
  return [error.message];
});

/** @param {AbortSignal} signal */
async function explainRow(signal) {
  const row = typedRow();
  if (!row) return showAnswer({});
  const answer = await askJson("page/explain", { body: JSON.stringify({ row }), signal });
  showAnswer(answer);
  await refreshModel(answer.version);
}

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

byId("row").addEventListener("input", () => {
  byId("explanation").setAttribute("aria-busy", "true");
  byId("wrong").hidden = byId("correction").hidden = true;
  withRow(async (signal) => {
    await pause(40);
    if (!signal.aborted) await explainRow(signal);
  });
});
onSubmit("row", () => withRow(explainRow));

let shownColumns = "";
document.addEventListener("model", () => {
  const columns = JSON.stringify(KINDS.map((kind) => model[kind]));
  if (columns === shownColumns) return;
  shownColumns = columns;
  byId("row").replaceChildren(
    ...KINDS.flatMap((kind) => model[kind].map((n) => cellField(n, kind))),
  );
  showAnswer({});
  controls()[0].focus();
});

// Correcting

const withCorrection = latestOnly("correction-problem");
/** The bodies of the corrections that this tab has made and can undo, the latest last. @type {string[]} */
const made = [];
/** @type {string[]} */
let offered = [];

/** @param {string} route @param {string | undefined} body */
async function send(route, body) {
  field("changes").disabled = true;
  try {
    await ask(route, { body });
  } finally {
    field("changes").disabled = false;
  }
}

/** @param {string} status */
async function showChange(status) {
  byId("correction").hidden = true;
  byId("correction-status").textContent = status;
  byId("undo").hidden = made.length === 0;
  (made.length > 0 ? byId("undo") : controls()[0]).focus();
  await withRow(explainRow);
}

async function correct() {
  const labels = new FormData(form("correction")).getAll("label").map((n) => offered[Number(n)]);
  const body = JSON.stringify({ row: typedRow(), label: model.multi_label ? labels : labels[0] });
  await send("v1/correct", body);
  made.push(body);
  await showChange(`Saved: the model now says ${labels.join(", ") || "no label"} for that text.`);
}

async function undo() {
  await send("v1/uncorrect", made.at(-1));
  made.pop();
  await showChange("The correction is undone.");
}

onClick("wrong", () => {
  const type = model.multi_label ? "checkbox" : "radio";
  offered = model.correctable_labels ?? [];
  const choices = offered.map((label, index) =>
    element(
      "label",
      {},
      element("input", { type, name: "label", value: String(index), required: type === "radio" }),
      named(label),
    ),
  );
  byId("labels").replaceChildren(...choices);
  byId("wrong").hidden = true;
  byId("correction").hidden = false;
  byId("labels").querySelector("input")?.focus();
});
onClick("cancel", () => {
  byId("correction").hidden = true;
  byId("wrong").hidden = false;
  byId("wrong").focus();
});
onSubmit("correction", () => withCorrection(correct));
onClick("undo", () => withCorrection(undo));
