// Small parts that the page is built from.

/** @typedef {(signal: AbortSignal) => unknown} Work */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** An input, a select or a text area. @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ (byId(id));
/** @param {string} id */
export const form = (id) => /** @type {HTMLFormElement} */ (byId(id));

/**
 * Strings among `children` become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/** @param {Node | string} content @param {() => unknown} onclick */
export const button = (content, onclick) => element("button", { type: "button", onclick }, content);

/** A user's words, which may run from right to left. @param {string} text */
export const named = (text) => element("bdi", {}, text);

// The one way in for markup, which is always the server's, with users' text escaped.
const policy = Reflect.get(window, "trustedTypes")?.createPolicy("drawing", { createHTML: String });

/** @param {string} id @param {string} html */
export function draw(id, html) {
  byId(id).innerHTML = policy ? policy.createHTML(html) : html;
}

/** @param {string} id @param {string[]} notes */
export function showNotes(id, notes) {
  byId(id).replaceChildren(...notes.map((note) => element("p", { className: "caution" }, note)));
}

export let screen = "";

/** Shows just the parts whose `data-screens` lists `name`. @param {string} name */
export function showScreen(name) {
  screen = name;
  for (const part of document.querySelectorAll("[data-screens]")) {
    const isShown = part.getAttribute("data-screens")?.split(" ").includes(name);
    part.toggleAttribute("hidden", !isShown);
  }
}

/** @param {number} count */
export const grouped = (count) => count.toLocaleString("en");
/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} id @param {() => unknown} action */
export function onSubmit(id, action) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

/** @param {string} id @param {() => unknown} action */
export const onClick = (id, action) => byId(id).addEventListener("click", action);

/** Hands `answer` to the browser to save. @param {Response} answer @param {string} name */
export async function save(answer, name) {
  const href = URL.createObjectURL(await answer.blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A file's name without its endings. @param {string} name */
export const stemOf = (name) => name.replace(/(\.\w+)?(\.(gz|zst|xz|bz2|zip))?$/i, "");

/**
 * Makes a runner of work whose errors `show` puts into the element `problemId`. New work cancels
 * the old.
 * @param {string} problemId
 * @param {(error: Error, work: Work) => (Node | string)[]} show
 */
export function latestOnly(problemId, show = (error) => [error.message]) {
  let controller = new AbortController();
  return async (/** @type {Work} */ work) => {
    controller.abort();
    controller = new AbortController();
    const { signal } = controller;
    byId(problemId).replaceChildren();
    try {
      await work(signal);
    } catch (error) {
      if (signal.aborted) return;
      byId(problemId).replaceChildren(...show(/** @type {Error} */ (error), work).filter(Boolean));
      byId(problemId).scrollIntoView({ block: "nearest" });
    }
  };
}
