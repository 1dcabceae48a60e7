// Asking the server, signing in to it, and what it says of its model.

import { byId, counted, latestOnly, onSubmit } from "./parts.js";

const WRONG_TOKEN = "That token is not right.";

/** What page/form answered. The document gets the event "model" each time that changes. */
export let model;

function showSignIn() {
  sessionStorage.removeItem("token");
  byId("sign-in").hidden = false;
  byId("tools").hidden = true;
  byId("token").focus();
}

/** An error that it throws has the `status` and the other members of the server's refusal. */
export async function ask(route, { body, signal } = {}) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(route, {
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
    throw new Error(token ? WRONG_TOKEN : "");
  }
  const { status } = response;
  const { error, ...more } = await response.json().catch(() => ({}));
  const message = error ?? `The server answered with status ${status}.`;
  throw Object.assign(new Error(message), { status, ...more });
}

async function loadModel(signal) {
  model = await (await ask("page/form", { signal })).json();
  const labels = counted(model.labels, "label");
  byId("about").textContent = `This model has ${labels}, learned from ${counted(model.rows, "row")}.`;
  byId("sign-in").hidden = true;
  byId("tools").hidden = false;
  document.dispatchEvent(new Event("model"));
}

const withModel = latestOnly("model-problem");

/** Loads what the server says of its model, unless that is known to be of this `version`. */
export async function refreshModel(version) {
  if (!version || version !== model.version) await withModel(loadModel);
}

onSubmit("token-form", () =>
  withModel(async (signal) => {
    const token = byId("token").value.trim();
    // A token is visible ASCII, and a browser would not even send anything else.
    if (/[^!-~]/.test(token)) throw new Error(WRONG_TOKEN);
    sessionStorage.setItem("token", token);
    await loadModel(signal);
  }),
);
