// How good the model is, and whether more labelling will make it better.

import { byId, counted, element, grouped, named } from "./parts.js";
import { askJson } from "./server.js";
import { work } from "./work.js";

/**
 * @typedef {{ share: number, rows: number, low: number, high: number }} Proportion
 * @typedef {{ gain: number, changed: number, more_will_help: boolean }} Trend
 * @typedef {{ name: string, recall: Proportion, share: Proportion }} Tested
 */

/** @param {number} share */
const percent = (share) => `${Math.round(100 * share)}%`;
/** @param {Proportion} proportion */
const range = ({ low, high }) => `${percent(low)} to ${percent(high)}`;

/** @param {string} title @param {string} figure @param {string} words */
const tile = (title, figure, words) =>
  element(
    "div",
    {},
    element("dt", {}, title),
    element("dd", { className: "figure" }, figure),
    element("dd", {}, words),
  );

/** @param {Trend} trend */
function trendTile({ gain, changed, more_will_help: helps }) {
  const points = Math.round(100 * gain);
  const moved = `${points > 0 ? "rose" : "fell"} by ${counted(Math.abs(points), "point")}`;
  return tile(
    "Will more labels help?",
    helps ? "Probably" : "Hardly",
    `The later half of the labels changed the answer for ${percent(changed)} of the rows. On the tested rows, accuracy ${points === 0 ? "stayed the same" : moved}.`,
  );
}

/** @param {Proportion} proportion */
const proportionCell = (proportion) =>
  element("td", {}, `${percent(proportion.share)} `, element("small", {}, range(proportion)));

/** @param {import("./work.js").Label} label @param {Tested[]} tested */
function recallLine({ name, rows }, tested) {
  const own = tested.find((one) => one.name === name);
  const cells = own
    ? [proportionCell(own.share), proportionCell(own.recall)]
    : [element("td", { colSpan: 2 }, element("small", {}, "no tested row has it"))];
  const heading = element("th", { scope: "row" }, named(name));
  return element("tr", {}, heading, element("td", {}, grouped(rows)), ...cells);
}

/** @param {AbortSignal} signal */
export async function showProgress(signal) {
  byId("figures").replaceChildren();
  byId("recall-section").hidden = true;
  byId("basis").textContent = "Testing the model…";
  const answer = await askJson("page/progress", { signal });
  const { accuracy, baseline, trend, checks, checks_needed: needed } = answer;
  if (!accuracy) {
    byId("basis").textContent =
      checks < needed
        ? `The test needs ${needed} random rows, and has ${checks}. Go on labelling: one row in five is such a row.`
        : "The test needs a few rows of each of two labels. Search for words of a rare one.";
    return;
  }
  const tested = counted(accuracy.rows, "row");
  byId("basis").textContent = answer.is_on_file_labels
    ? `Tested on ${tested} whose labels came with the file. That holds for its other rows only if they are like these; 40 random rows of your own would tell.`
    : `Tested on ${tested} drawn at random, each by a model that had not learned from it.`;
  byId("figures").replaceChildren(
    tile(
      work.several ? "Its likeliest label is right" : "Accuracy",
      percent(accuracy.share),
      `The truth is between ${range(accuracy).replace("to", "and")}, 19 times in 20. Always giving the commonest label would get ${percent(baseline)}.`,
    ),
    trend ? trendTile(trend) : "",
  );
  const lines = work.labels.map((label) => recallLine(label, answer.recalls ?? []));
  byId("recalls").replaceChildren(...lines);
  byId("recall-section").hidden = false;
}
