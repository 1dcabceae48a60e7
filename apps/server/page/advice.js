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

/**
 * What to ask in place of an option. Each answer has its words, and the value for the `control`.
 * @typedef {{ control: string, question: string, answers: string[][], changesColumns?: boolean }} Question
 */

/** @type {Record<string, Question>} */
const QUESTIONS = {
  encoding: {
    control: "encoding",
    question: "In which kind of letters was it saved?",
    answers: ENCODINGS,
  },
  delimiter: {
    control: "delimiter",
    question: "What divides its columns?",
    answers: [
      ["Commas", ","],
      ["Semicolons", ";"],
      ["Tabs", "\t"],
    ],
    changesColumns: true,
  },
  header: {
    control: "header",
    question: "What is its first row?",
    answers: [
      ["Headings", "true"],
      ["Data", "false"],
    ],
    changesColumns: true,
  },
  quote: {
    control: "quote",
    question: "",
    answers: [["Take quotes as plain text", "none"]],
    changesColumns: true,
  },
  "skip-bad-rows": {
    control: "skip-bad-rows",
    question: "",
    answers: [["Leave out such rows", "true"]],
  },
  "date-order": {
    control: "date-order",
    question: "Which day is 3/4/2024?",
    answers: [
      ["3 April", "dmy"],
      ["March 4", "mdy"],
    ],
  },
  "whole-labels": {
    control: "label-form",
    question: "What does such a cell hold?",
    answers: [
      ["Several labels", "multi-label"],
      ["One label", "whole-labels"],
    ],
  },
};

/** `message` without its advice on options. In its first sentence, an option is put into words.
 * @param {string} message */
export function inPlainWords(message) {
  const [first, ...rest] = message.split(/(?<=[.;]) /);
  const named = first.replace(OPTION, (_, name) => `the choice of ${name.replaceAll("-", " ")}`);
  return [named, ...rest.filter((part) => !part.match(OPTION))].join(" ").replace(/;$/, ".");
}

/** A question for each option in `message` that the page has a control for. @param {string} message */
export function questionsIn(message) {
  const options = new Set([...message.matchAll(OPTION)].map(([, name]) => name));
  const questions = Object.keys(QUESTIONS)
    .filter((name) => options.has(name))
    .map((name) => QUESTIONS[name]);
  const rows = message.match(/--skip-rows (\d+)\./)?.[1];
  if (rows) {
    questions.push({
      control: "skip-rows",
      question: "",
      answers: [["Pass over them", rows]],
      changesColumns: true,
    });
  }
  const where = message.match(/--where (\w+=\w+)/)?.[1];
  if (where) {
    questions.push({ control: "where", question: "", answers: [["Leave out such rows", where]] });
  }
  return questions;
}

/** What `message` says may stand between the labels of a cell. @param {string} message */
export const separatorIn = (message) => message.match(/--label-separator ["'](.)["']/)?.[1];
