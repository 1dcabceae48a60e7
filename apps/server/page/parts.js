// Small parts that the page is built from.

export const byId = (id) => document.getElementById(id);

/** Strings among `children` become text, never markup. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const button = (text, onclick) => element("button", { type: "button", onclick }, text);

// The one way in for markup, which is always the server's, with users' text escaped.
const policy = window.trustedTypes?.createPolicy("drawing", { createHTML: (html) => html });
export function draw(id, html) {
  byId(id).innerHTML = policy ? policy.createHTML(html) : html;
}

export function showNotes(id, notes) {
  byId(id).replaceChildren(...notes.map((note) => element("p", { className: "caution" }, note)));
}

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function onSubmit(id, action) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

/**
 * Makes a runner of work whose errors `show` puts into the element `problemId`. New work cancels
 * the old.
 */
export function latestOnly(problemId, show = (error) => [error.message]) {
  let controller;
  return async (work) => {
    controller?.abort();
    const { signal } = (controller = new AbortController());
    byId(problemId).replaceChildren();
    try {
      await work(signal);
    } catch (error) {
      if (signal.aborted) return;
      byId(problemId).replaceChildren(...show(error, work).filter(Boolean));
      byId(problemId).scrollIntoView({ block: "nearest" });
    }
  };
}
