// The server reads the files and draws the results; the page only carries things to and fro.

import "./file.js";
import "./row.js";
import { refreshModel } from "./server.js";

refreshModel();
