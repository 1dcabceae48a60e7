// The library's messages name the command's options. Here each becomes a choice to click.

const OPTION = /(?<=^|\s)--([a-z][a-z-]*)/g;

export const ENCODINGS = [
  ["Western European", "windows-1252"],
  ["Central European", "windows-1250"],
  ["Cyrillic", "windows-1251"],
  ["Greek", "windows-1253"],
  ["Turkish", "windows-1254"],
  ["Hebrew", "windows-1255"],
  ["Arabic", "windows-1256"],
  ["Thai", "windows-874"],
  ["Simplified Chinese", "gb18030"],
  ["Traditional Chinese", "big5"],
  ["Japanese", "shift_jis"],
  ["Korean", "cp949"],
  ["Unicode (UTF-16)", "utf-16le"],
];

/** For an option, what to ask, and each answer's words and value. */
const QUESTIONS = {
  encoding: ["In which kind of letters was it saved?", ...ENCODINGS],
  delimiter: ["What divides its columns?", ["Commas", ","], ["Semicolons", ";"], ["Tabs", "\t"]],
  header: ["What is its first row?", ["Headings", "true"], ["Data", "false"]],
  quote: ["", ["Take quotes as plain text", "none"]],
  "skip-bad-rows": ["", ["Leave out such rows", "true"]],
  "date-order": ["Which day is 3/4/2024?", ["3 April", "dmy"], ["March 4", "mdy"]],
};

/** `message` without its advice on options. In its first sentence, an option is put into words. */
export function inPlainWords(message) {
  const [first, ...rest] = message.split(/(?<=[.;]) /);
  const named = first.replace(OPTION, (_, name) => `the choice of ${name.replaceAll("-", " ")}`);
  return [named, ...rest.filter((part) => !part.match(OPTION))].join(" ").replace(/;$/, ".");
}

/** A `{ control, question, answers }` for each option in `message` that the page has a control for. */
export function questionsIn(message) {
  const rows = message.match(/--skip-rows (\d+)\./)?.[1];
  const questions = { ...QUESTIONS, ...(rows && { "skip-rows": ["", ["Pass over them", rows]] }) };
  const options = new Set([...message.matchAll(OPTION)].map(([, name]) => name));
  return Object.entries(questions)
    .filter(([control]) => options.has(control))
    .map(([control, [question, ...answers]]) => ({ control, question, answers }));
}
