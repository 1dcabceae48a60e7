// Asking the server, and signing in to it.

import { byId, field, latestOnly, onSubmit } from "./parts.js";

const WRONG_TOKEN = "That token is not right.";

export class Refusal extends Error {
  /** @param {number} status @param {{ error?: string, sheets?: string[] }} answer */
  constructor(status, { error, sheets }) {
    super(error ?? `The server answered with status ${status}.`);
    this.status = status;
    this.sheets = sheets;
  }
}

function showSignIn() {
  sessionStorage.removeItem("token");
  byId("sign-in").hidden = false;
  byId("tools").hidden = true;
  byId("token").focus();
}

/** @typedef {{ body?: Blob | string, signal?: AbortSignal }} Asking */

/** @param {string} route @param {Asking} asking */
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
  throw new Refusal(response.status, await response.json().catch(() => ({})));
}

/** @param {string} route @param {Asking} [asking] */
export const askJson = async (route, asking) => (await ask(route, asking)).json();

/** For work without which nothing on the page can be used. */
export const withPage = latestOnly("model-problem");

export function showTools() {
  byId("sign-in").hidden = true;
  byId("tools").hidden = false;
}

/**
 * Runs `load` now, and again each time that a token is typed or comes in the address.
 * @param {import("./parts.js").Work} load
 */
export function start(load) {
  const signIn = (/** @type {string | null} */ token) =>
    withPage((signal) => {
      // A token is visible ASCII, and a browser would not even send anything else.
      if (/[^!-~]/.test(token ?? "")) {
        showSignIn();
        throw new Error(WRONG_TOKEN);
      }
      if (token) sessionStorage.setItem("token", token);
      return load(signal);
    });
  const byAddress = () => signIn(new URLSearchParams(location.hash.slice(1)).get("token"));
  onSubmit("token-form", () =>
    signIn(
      field("token")
        .value.trim()
        .replace(/.*#token=/, ""),
    ),
  );
  window.addEventListener("hashchange", byAddress);
  byAddress();
}
