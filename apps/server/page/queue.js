// The row on show and those that wait behind it. The next row appears at once, while the answer to
// the last is saved and the model learns from it.

import { askJson } from "./server.js";
import { change, work } from "./work.js";

/**
 * A row as page/rows gives it: with the model's `guess` drawn in `html`, or else as plain `text`.
 * @typedef {{ row: number, is_check: boolean, html?: string, text?: string, guess?: number[], labels?: number[] }} Offer
 * @typedef {{ id: string, offer: Offer, labels: number[] | null }} Answer
 * @typedef {{ row: number, suggested?: string }} Listed
 */

const ROWS_AHEAD = 6;

export class Queue {
  /** The first is on show. @type {Offer[]} */
  offers = [];
  /** The rows to go through, if they are not the server's to choose. @type {Listed[] | null} */
  list = null;
  /** @type {Answer[]} */
  unsaved = [];
  /** The answers of this tab, the latest last. @type {Answer[]} */
  saved = [];
  /** Whether the offers were made without the latest answer. */
  isStale = true;
  /** The rows that this tab has answered since `restart`. @type {Set<number>} */
  #done = new Set();
  #changes = Promise.resolve();
  #isAsking = false;
  #round = 0;

  /** @param {() => void} show @param {(error: unknown) => void} fail */
  constructor(show, fail) {
    this.show = show;
    this.fail = fail;
  }

  waiting = () => this.list?.filter(({ row }) => !this.#done.has(row));

  /** @param {Listed[] | null} list */
  restart(list) {
    this.list = list;
    this.offers = [];
    this.#done = new Set(this.unsaved.map(({ offer }) => offer.row));
    this.#refresh();
  }

  /** @param {number[] | null} labels Null skips the row. */
  answer(labels) {
    const offer = this.offers.shift();
    if (!offer) return;
    const answer = { id: crypto.getRandomValues(new Uint32Array(3)).join("-"), offer, labels };
    this.#done.add(offer.row);
    this.unsaved.push(answer);
    this.#inTurn(async () => {
      if (!this.unsaved.includes(answer)) return;
      await change("answer", { id: answer.id, row: offer.row, labels });
      this.unsaved.shift();
      this.saved.push(answer);
    });
  }

  /** Takes back this tab's latest answer or, after a reload, the latest of all. */
  undo() {
    this.#inTurn(async () => {
      const own = this.saved.at(-1);
      const latest = own ? { id: own.id, row: own.offer.row } : work.latest;
      if (!latest) return;
      await change("undo", { id: latest.id });
      this.saved = this.saved.filter((other) => other !== own);
      this.#putBack([own?.offer ?? (await askJson(`page/rows?row=${latest.row}`)).rows[0]]);
    });
  }

  /** Done when every change so far is saved or has failed. */
  settled = () => this.#changes;

  /** @param {Offer[]} offers */
  #putBack(offers) {
    for (const { row } of offers) this.#done.delete(row);
    const others = this.offers.filter((one) => !offers.some(({ row }) => row === one.row));
    this.offers = [...offers, ...others];
  }

  /** If `send` fails, each row whose answer is not saved is shown again. @param {() => Promise<void>} send */
  #inTurn(send) {
    this.isStale = true;
    this.show();
    this.#changes = this.#changes.then(send).then(
      () => void this.#refresh(),
      (error) => {
        this.#putBack(this.unsaved.splice(0).map(({ offer }) => offer));
        this.fail(error);
        this.show();
      },
    );
  }

  async #refresh() {
    this.isStale = true;
    this.#round += 1;
    this.show();
    if (this.#isAsking) return;
    this.#isAsking = true;
    try {
      for (let asked = 0; asked !== this.#round; ) {
        asked = this.#round;
        const list = this.list;
        const fresh = await this.#ask();
        if (list === this.list) this.#merge(fresh);
        this.isStale = asked !== this.#round || this.unsaved.length > 0;
        this.show();
      }
    } catch (error) {
      this.fail(error);
    } finally {
      this.#isAsking = false;
    }
  }

  /** @returns {Promise<Offer[]>} */
  async #ask() {
    const named = this.waiting()?.slice(0, ROWS_AHEAD) ?? this.offers.slice(0, 1);
    const query = new URLSearchParams(named.map(({ row }) => ["row", String(row)]));
    if (!this.list) query.set("more", String(ROWS_AHEAD));
    const answer = await askJson(`page/rows?${query}`);
    if (answer.file !== work.file)
      throw new Error("Another file is being labelled now. Reload the page.");
    return answer.rows;
  }

  /** The row on show stays, with its new guess unless it is a check. @param {Offer[]} fresh */
  #merge(fresh) {
    const [shown] = this.offers;
    const others = fresh.filter(({ row }) => row !== shown?.row && !this.#done.has(row));
    const renewed = shown?.is_check
      ? shown
      : (fresh.find(({ row }) => row === shown?.row) ?? shown);
    this.offers = renewed ? [renewed, ...others] : others;
  }
}
