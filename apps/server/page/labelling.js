// The page of `label`: its screens, and moving between them.

import "./row.js";
import { inPlainWords } from "./advice.js";
import { beginning } from "./begin.js";
import { openCard, queue } from "./card.js";
import { reporting } from "./file.js";
import { loadModel } from "./model.js";
import { showNames } from "./names.js";
import {
  byId,
  counted,
  grouped,
  latestOnly,
  named,
  onClick,
  save,
  showNotes,
  showScreen,
  stemOf,
} from "./parts.js";
import { showProgress } from "./progress.js";
import { chooseFor, takeOwnRows } from "./reading.js";
import { ask, askJson, showTools, start } from "./server.js";
import { change, loadWork, work } from "./work.js";

/** @type {import("./queue.js").Listed[]} */
let doubts = [];

/** @param {AbortSignal} signal */
async function showDoubts(signal) {
  doubts = (await askJson("page/doubts", { signal })).rows;
  byId("doubt-count").textContent = doubts.length
    ? `The other rows speak against ${counted(doubts.length, "label")}. Some may be slips.`
    : "No label is left that looks wrong.";
  byId("review").hidden = doubts.length === 0;
  byId("doubt-section").hidden = false;
}

/** Shows the screen `name` once there is a model for it. @param {string} name @param {AbortSignal} signal */
async function openWithModel(name, signal) {
  showScreen("waiting");
  try {
    await loadModel(signal);
  } finally {
    if (!signal.aborted) showScreen("");
  }
  showScreen(name);
}

/** @type {Record<string, import("./parts.js").Work>} */
const SCREENS = {
  begin: () => chooseFor(beginning),
  names() {
    showNames();
    if (work.labels.length === 0) byId("new-names").focus();
  },
  label: () => openCard(),
  review: () => openCard(doubts, "Labels that look wrong: confirm or change each."),
  async check(signal) {
    byId("doubt-section").hidden = true;
    await Promise.all([showProgress(signal), showDoubts(signal)]);
  },
  async report(signal) {
    await openWithModel("report", signal);
    await takeOwnRows(work.name);
  },
  use: (signal) => openWithModel("use", signal),
};

const withScreen = latestOnly("screen-problem", (error) => [inPlainWords(error.message)]);

/** @param {string} name */
const open = (name) =>
  withScreen(async (signal) => {
    const screen = name === "review" ? "label" : name;
    await queue.settled();
    await loadWork("state", { signal });
    for (const tab of byId("tabs").querySelectorAll("button")) {
      tab.ariaCurrent = tab.dataset.opens === screen ? "page" : null;
    }
    chooseFor(reporting);
    showScreen(screen);
    await SCREENS[name](signal);
  });

function firstScreen() {
  if (work.rows === 0) return "begin";
  if (work.labels.length === 0) return "names";
  return work.labelled === work.rows ? "check" : "label";
}

/** @type {string | undefined} */
let shownFile;

document.addEventListener("work", () => {
  const skipped = work.skipped ? `, ${grouped(work.skipped)} skipped` : "";
  const count = `: ${grouped(work.labelled)} of ${counted(work.rows, "row")} labelled${skipped}`;
  byId("about").replaceChildren(
    ...(work.rows ? [named(work.name), count] : ["From a spreadsheet to a checked model."]),
  );
  byId("tabs").hidden = work.rows === 0;
  for (const place of document.querySelectorAll(".folder")) place.textContent = work.folder;
  if (work.notes) showNotes("work-notes", work.notes.map(inPlainWords));
  if (work.file === shownFile) return;
  shownFile = work.file;
  queue.saved = [];
  open(firstScreen());
});

for (const opener of document.querySelectorAll("[data-opens]")) {
  opener.addEventListener("click", () => {
    showNotes("work-notes", []);
    open(String(opener.getAttribute("data-opens")));
  });
}

const withModelFile = latestOnly("model-file-problem", (error) => [inPlainWords(error.message)]);
for (const [form, ending] of [
  ["full", "bsm"],
  ["compact", "compact.bsm"],
]) {
  onClick(`${form}-model`, () =>
    withModelFile(async (signal) =>
      save(await ask(`page/model?as=${form}`, { signal }), `${stemOf(work.name)}.${ending}`),
    ),
  );
}
onClick("set-aside", () => withScreen(() => change("set-aside", {})));

start((signal) => {
  shownFile = undefined;
  return loadWork("state", { signal }).then(showTools);
});
