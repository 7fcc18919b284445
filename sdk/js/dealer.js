// Keeps the secrets of a game's own tests, in the open.
/** @import {Fields} from './types/rules.js' */
/** @import {Input} from './match.js' */
/** @import {Order} from './secrets.js' */
import { chanceFrom, draw, seeded } from './chance.js';
import { FORGET, PICK, REVEAL, SHOW, SHUFFLE, WRAP } from './secrets.js';

const EVERYONE = -1;

export class PlainDealer {
  /** @type {Map<number, {value: number | string, shown: number[]}>} */
  #cards = new Map();
  #made = 0;
  #sealed = 0;
  /** What has been revealed, for the next step. @type {Input[]} */
  answers = [];

  /** @param {string} seed */
  constructor(seed) {
    const words = seeded(`dealer ${seed}`);
    this.chance = chanceFrom(() => draw(words));
  }

  /** @param {number} seat @param {number} secret */
  read(seat, secret) {
    const card = this.#cards.get(secret);
    return card?.shown.some((to) => to === seat || to === EVERYONE) ? card.value : undefined;
  }

  /** Returns the secret of an action: 0 if it has none, and undefined if its player does not hold that. @param {number} seat @param {Fields} kinds @param {Record<string, any>} fields */
  secretOf(seat, kinds, fields) {
    const [name, kind] = Object.entries(kinds).find(([, kind]) => /^(sealed .*|held)$/.test(String(kind))) ?? [''];
    if (kind === 'held') return [...this.#cards].findLast(([, { value, shown }]) => value === fields[name] && shown.includes(seat))?.[0];
    if (kind) this.#cards.set(--this.#sealed, { value: fields[name], shown: [] });
    return kind ? this.#sealed : 0;
  }

  /** @param {Order} order */
  obey({ kind, of, numbers }) {
    if (kind === FORGET) return of.forEach((secret) => this.#cards.delete(secret));
    const cards = of.map((secret) => this.#cards.get(secret) ?? fail('a secret was forgotten, or never made')), values = cards.map(({ value }) => value);
    const add = (/** @type {number | string} */ value) => this.#cards.set(++this.#made, { value, shown: [] });
    if (kind === WRAP) numbers.forEach(add);
    if (kind === PICK) add(values.slice(1)[Number(values[0])] ?? -1);
    if (kind === SHUFFLE) this.chance.shuffle(Array.from({ length: of.length / numbers[0] }, () => values.splice(0, numbers[0]))).flat().forEach(add);
    if (kind === SHOW || kind === REVEAL) for (const { shown } of cards) shown.push(...(kind === SHOW ? numbers : [EVERYONE]));
    if (kind === REVEAL) this.answers.push([EVERYONE, 'revealed', values]);
  }
}

/** @param {string} why @returns {never} */
function fail(why) {
  throw new Error(why);
}
