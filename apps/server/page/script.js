// The server reads the files and draws the results; this script only carries things to and fro.

const byId = (id) => document.getElementById(id);

/** Strings among `children` become text, never markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// The one way in for markup, which is always the server's, with users' text escaped.
const policy = window.trustedTypes?.createPolicy("drawing", { createHTML: (html) => html });
function draw(id, html) {
  byId(id).innerHTML = policy ? policy.createHTML(html) : html;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function onSubmit(id, action) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

async function ask(route, { body, signal } = {}) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(`page/${route}`, {
    method: body === undefined ? "GET" : "POST",
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    body,
    signal,
  }).catch(() => {
    const changed = body instanceof File ? ", or the file has changed: choose it again" : "";
    throw new Error(`The server does not answer${changed}.`);
  });
  if (response.ok) return response;
  if (response.status === 401) {
    showSignIn();
    throw new Error(token ? "That token is not right." : "");
  }
  const answer = await response.json().catch(() => ({}));
  throw new Error(answer.error ?? `The server answered with status ${response.status}.`);
}

/** Makes a runner of work that shows its errors at `problemId`. New work cancels the old. */
function latestOnly(problemId, onFailure = () => {}) {
  let controller;
  return async (work) => {
    controller?.abort();
    const { signal } = (controller = new AbortController());
    byId(problemId).textContent = "";
    try {
      await work(signal);
    } catch (error) {
      if (signal.aborted) return;
      byId(problemId).textContent = error.message;
      onFailure();
    }
  };
}

// The model

let model;
const withModel = latestOnly("model-problem");

function showSignIn() {
  sessionStorage.removeItem("token");
  byId("sign-in").hidden = false;
  byId("tools").hidden = true;
  byId("token").focus();
}

function field(name, kind) {
  const control =
    kind === "text"
      ? element("textarea", { rows: 3, dir: "auto", placeholder: "Type or paste a text" })
      : element("input", kind === "numeric" ? { type: "number", step: "any" } : { dir: "auto" });
  control.dataset.column = name;
  return element("label", {}, name, control);
}

async function loadModel(signal) {
  model = await (await ask("form", { signal })).json();
  byId("about").textContent =
    `This model has ${counted(model.labels, "label")}, learned from ${counted(model.rows, "row")}.`;
  const kinds = ["text", "numeric", "category"];
  byId("row").replaceChildren(...kinds.flatMap((kind) => model[kind].map((n) => field(n, kind))));
  byId("sign-in").hidden = true;
  byId("tools").hidden = false;
  byId("row").querySelector("[data-column]").focus();
}

onSubmit("token-form", () => {
  sessionStorage.setItem("token", byId("token").value.trim());
  withModel(loadModel);
});
withModel(loadModel);

// One row

const withRow = latestOnly("row-problem", () => draw("explanation", ""));

function cellOf(control) {
  if (control.value.trim() === "") return null;
  return control.type === "number" ? control.valueAsNumber : control.value;
}

async function explainRow(signal) {
  const controls = [...byId("row").querySelectorAll("[data-column]")];
  const cells = controls.map((control) => [control.dataset.column, cellOf(control)]);
  let html = "";
  if (cells.some(([, cell]) => cell !== null)) {
    const body = JSON.stringify({ row: Object.fromEntries(cells) });
    ({ html } = await (await ask("explain", { body, signal })).json());
  }
  draw("explanation", html);
  byId("row-status").textContent = byId("explanation").querySelector(".verdict")?.textContent;
}

let typingPause;
byId("row").addEventListener("input", () => {
  clearTimeout(typingPause);
  typingPause = setTimeout(() => withRow(explainRow), 40);
});
onSubmit("row", () => withRow(explainRow));

// A file

let file;
let reportedQuery; // What the report on show was made with; the download is made with the same.
const withFile = latestOnly("file-problem", () => {
  byId("file-status").textContent = "";
  byId("reading").open = true;
});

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
  byId("file-status").textContent = status;
  byId("download").hidden = true;
  byId("notes").replaceChildren();
  draw("report", "");
}

function columnChoice({ name, samples, is_text: checked }) {
  const type = model.text.length > 1 ? "checkbox" : "radio";
  const required = type === "radio" && model.text.length > 0;
  return element(
    "label",
    {},
    element("input", { type, name: "text", value: name, checked, required }),
    element("b", { dir: "auto" }, name),
    element("span", { dir: "auto" }, samples.join("  ·  ")),
  );
}

async function showColumns(signal) {
  byId("choice").hidden = true;
  clearResults("Reading…");
  if (file.size > model.max_bytes) {
    throw new Error(`The file is over ${model.max_bytes / 1e6} MB. Compress it or split it.`);
  }
  const { columns } = await (await ask(`columns?${readingQuery()}`, { body: file, signal })).json();
  byId("columns").replaceChildren(...columns.map(columnChoice));
  byId("text-choice").hidden = model.text.length === 0;
  for (const id of ["by", "then-by"]) {
    byId(id).replaceChildren(
      new Option("nothing", ""),
      ...columns.map(({ name }) => new Option(name, name)),
    );
  }
  byId("split").hidden = true;
  byId("choice").hidden = false;
  byId("file-status").textContent = "";
  (byId("columns").querySelector(":checked") ?? byId("columns").querySelector("input"))?.focus();
}

/** Rethrows `error`, with a pointer to the page's own choice in place of the command's option. */
function askForDateOrder(error) {
  const advice = /Give --date-order .*/;
  if (!advice.test(error.message)) throw error;
  byId("date-order").focus();
  throw new Error(error.message.replace(advice, "Choose above what 3/4/2024 is."));
}

async function showReport(signal) {
  clearResults("Labelling…");
  const query = readingQuery();
  const texts = new FormData(byId("choice")).getAll("text");
  if (model.text.length > 0 && texts.length > 0) query.set("text-column", texts.join("\n"));
  if (byId("by").value) {
    query.set("by", [byId("by").value, byId("then-by").value].filter(Boolean).join("\n"));
    for (const id of ["every", "date-order"]) query.set(id, byId(id).value);
  }
  const answer = await ask(`report?${query}`, { body: file, signal }).catch(askForDateOrder);
  const { rows, notes, html } = await answer.json();
  reportedQuery = query;
  draw("report", html);
  byId("notes").replaceChildren(...notes.map((n) => element("p", { className: "caution" }, n)));
  byId("file-status").textContent = `Labelled ${counted(rows, "row")}.`;
  byId("download").hidden = false;
  byId("download").focus({ preventScroll: true });
  byId("download").parentElement.scrollIntoView();
}

async function download(signal) {
  const labelled = await (await ask(`labelled?${reportedQuery}`, { body: file, signal })).blob();
  const href = URL.createObjectURL(labelled);
  const stem = file.name.replace(/(\.\w+)?(\.(gz|zst|xz|zip))?$/i, "");
  element("a", { href, download: `${stem}.labelled.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function takeFile(chosen) {
  if (!chosen || !model) return;
  file = chosen;
  byId("file-name").textContent = file.name;
  byId("file").value = ""; // So that the same file, once corrected, can be chosen again.
  byId("reading-form").reset();
  Object.assign(byId("reading"), { hidden: false, open: false });
  withFile(showColumns);
}

byId("file").addEventListener("change", (event) => takeFile(event.target.files[0]));
byId("by").addEventListener("change", () => (byId("split").hidden = !byId("by").value));
onSubmit("reading-form", () => withFile(showColumns));
onSubmit("choice", () => withFile(showReport));
byId("download").addEventListener("click", () => withFile(download));

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") takeFile(event.dataTransfer.files[0]);
  });
}
