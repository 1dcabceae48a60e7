// A model's answers for a whole file: the report, and the download of the labelled rows.

import { inPlainWords } from "./advice.js";
import { model, refreshModel } from "./model.js";
import {
  byId,
  counted,
  draw,
  element,
  field,
  latestOnly,
  onClick,
  save,
  showNotes,
  stemOf,
} from "./parts.js";
import { clearResults, columnOptions, file, fileQuery, indexOf, withFile } from "./reading.js";
import { ask, askJson, Refusal } from "./server.js";

/** What the report on show was made with. A download is made with the same, or not at all. */
let reported = new URLSearchParams();

const withDownload = latestOnly("download-problem", (error) => [inPlainWords(error.message)]);

/**
 * Asks which of the file's columns is the model's column `name`.
 * @param {"numeric" | "category" | "vector-column"} kind
 * @param {string} name
 */
function columnChoice(kind, name) {
  const select = element("select", { required: true }, ...columnOptions("choose a column"));
  select.dataset.kind = kind;
  select.selectedIndex = indexOf(name) + 1;
  return element(
    "label",
    { hidden: select.selectedIndex > 0 },
    `Which column is “${name}”?`,
    select,
  );
}

function offerChoices() {
  byId("other-columns").replaceChildren(
    ...model.numeric.map((name) => columnChoice("numeric", name)),
    ...model.category.map((name) => columnChoice("category", name)),
    ...model.vector.map((name) => columnChoice("vector-column", name)),
  );
  for (const id of ["by", "then-by"]) byId(id).replaceChildren(...columnOptions("nothing"));
  byId("split").hidden = true;
}

function reportQuery() {
  const query = fileQuery();
  for (const { dataset, value } of byId("other-columns").querySelectorAll("select")) {
    query.append(String(dataset.kind), value);
  }
  if (field("by").value) {
    for (const id of ["by", "then-by"]) if (field(id).value) query.append("by", field(id).value);
    for (const id of ["every", "date-order"]) query.set(id, field(id).value);
  }
  return query;
}

/** @param {AbortSignal} signal */
async function showReport(signal) {
  clearResults("Labelling…");
  const query = reportQuery();
  const answer = await askJson(`page/report?${query}`, { body: file, signal });
  query.set("version", answer.version);
  reported = query;
  draw("report", answer.html);
  showNotes("notes", answer.notes.map(inPlainWords));
  byId("file-status").textContent = `Labelled ${counted(answer.rows, "row")}.`;
  byId("downloads").hidden = false;
  byId("download").focus({ preventScroll: true });
  if (!query.has("own")) byId("outcome").scrollIntoView();
  await refreshModel(answer.version);
}

/** @param {string} route @param {string} ending */
const download = (route, ending) =>
  withDownload(async (signal) => {
    try {
      const answer = await ask(`page/${route}?${reported}&as=${ending}`, { body: file, signal });
      await save(answer, `${stemOf(file.name)}.${route}.${ending}`);
    } catch (error) {
      if (!(error instanceof Refusal) || error.status !== 409) throw error;
      await withFile(showReport);
      byId("download-problem").textContent =
        "The model has changed, so the report was made again. Download once more to get its rows.";
    }
  });

/** @type {import("./reading.js").Purpose} */
export const reporting = {
  needs: () => model,
  offer: offerChoices,
  clear() {
    withDownload(() => {});
    byId("downloads").hidden = true;
    showNotes("notes", []);
    draw("report", "");
  },
  go: showReport,
};

byId("by").addEventListener("change", () => {
  byId("split").hidden = !field("by").value;
});
onClick("download", () => download("labelled", "csv"));
onClick("workbook", () => download("labelled", "xlsx"));
onClick("save-report", () => download("report", "html"));
