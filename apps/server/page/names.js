// Naming, renaming, joining and removing labels.

import { button, byId, counted, element, field, latestOnly, onClick, onSubmit } from "./parts.js";
import { change, work } from "./work.js";

const withNames = latestOnly("names-problem");

/** @param {object} what @param {string} [done] What to say once it is saved. */
const edit = (what, done = "") =>
  withNames(async () => {
    byId("names-status").textContent = "";
    try {
      await change("labels", what);
      byId("names-status").textContent = done;
    } finally {
      showNames();
    }
  });

/** @param {import("./work.js").Label} label */
function line({ id, name, rows }) {
  const input = element("input", { value: name, dir: "auto", ariaLabel: `The name of ${name}` });
  input.setAttribute("list", "known-names");
  input.onchange = async () => {
    const [typed, before] = [input.value.trim(), work.labels.length];
    if (!typed) return showNames();
    await edit({ rename: id, name: typed }, `“${name}” is now “${typed}”.`);
    if (work.labels.length < before) {
      byId("names-status").textContent = `“${name}” is joined with “${typed}”.`;
    }
  };
  const remove = button("Remove", () => edit({ rename: id, name: "" }, `“${name}” is removed.`));
  remove.ariaLabel = `Remove ${name}`;
  return element("li", {}, input, element("span", {}, counted(rows, "row")), remove);
}

export function showNames() {
  const controls = () => [...byId("names").querySelectorAll("input, button")];
  const focused = document.activeElement ? controls().indexOf(document.activeElement) : -1;
  byId("names").replaceChildren(...work.labels.map(line));
  /** @type {HTMLElement | undefined} */ (controls()[focused])?.focus();
  byId("known-names").replaceChildren(...work.labels.map(({ name }) => new Option(name)));
  byId("names-guide").hidden = work.labels.length === 0;
  byId("undo-rename").hidden = !work.can_undo_rename;
  byId("go-label").hidden = work.labels.length === 0;
  field("several").checked = work.several;
}

onSubmit("add-names", async () => {
  const names = field("new-names").value.split("\n");
  await edit({ add: names.filter((name) => name.trim()) });
  if (!byId("names-problem").textContent) field("new-names").value = "";
});
byId("several").addEventListener("change", () => edit({ several: field("several").checked }));
onClick("undo-rename", () => edit({ undo: true }, "The change is undone."));
