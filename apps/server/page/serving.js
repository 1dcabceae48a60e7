// The page of `serve`. The server reads the files and draws the results; the page only carries
// things to and fro.

import "./row.js";
import { reporting } from "./file.js";
import { loadModel, model } from "./model.js";
import { byId, counted, showScreen } from "./parts.js";
import { chooseFor } from "./reading.js";
import { start } from "./server.js";

document.addEventListener("model", () => {
  const [labels, rows] = [counted(model.labels, "label"), counted(model.rows, "row")];
  byId("about").textContent = `This model has ${labels}, learned from ${rows}.`;
});

showScreen("serve");
chooseFor(reporting);
start(loadModel);
