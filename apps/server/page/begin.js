// Taking in the file that is to be labelled.

import { separatorIn } from "./advice.js";
import { byId, element, field, named } from "./parts.js";
import { clearResults, columnOptions, columns, file, fileQuery } from "./reading.js";
import { loadWork, work } from "./work.js";

const isOnePerLabel = () => field("label-form").value === "columns";

function showLabelChoices() {
  byId("label-columns").hidden = !isOnePerLabel();
  byId("separator-choice").hidden = field("label-form").value !== "multi-label";
  field("label-column").disabled = isOnePerLabel();
}

/** @param {string} [labelColumn] */
function offerChoices(labelColumn) {
  byId("more-text").replaceChildren(...columnOptions("no other column"));
  byId("label-column").replaceChildren(...columnOptions("it has none yet"));
  field("label-column").value = labelColumn ?? "";
  field("label-form").value = "";
  byId("label-columns").replaceChildren(
    ...columns.map(({ name }) =>
      element("label", {}, element("input", { type: "checkbox", value: name }), named(name)),
    ),
  );
  showLabelChoices();
}

async function takeIn() {
  clearResults("Reading…");
  const query = fileQuery([field("more-text").value].filter(Boolean));
  const [column, form] = [field("label-column").value, field("label-form").value];
  if (isOnePerLabel()) {
    for (const box of byId("label-columns").querySelectorAll("input")) {
      if (box.checked) query.append("labels", box.value);
    }
  } else if (column) {
    query.set("label-column", column);
  }
  if (form && !isOnePerLabel()) query.set(form, "true");
  if (form === "multi-label") query.set("label-separator", field("separator").value || "|");
  await loadWork(`begin?${query}`, { body: file }).catch((error) => {
    field("separator").value = separatorIn(error.message) ?? field("separator").value;
    throw error;
  });
}

/** @type {import("./reading.js").Purpose} */
export const beginning = {
  needs: () => ({ text: ["text"], max_bytes: work.max_bytes }),
  offer: offerChoices,
  clear() {},
  go: takeIn,
};

byId("label-form").addEventListener("change", showLabelChoices);
