// The page's side of a client's live objects. It passes on one exchange at a time, and starts none itself.
/** @import {Link} from '../link.js' */
/** @import {RoomState} from '../types.js' */
import { mode } from '../modes.js';

/** These are a little over what world.js sends. */
const MAX_CALLS = 1024, MAX_CHARS = 128_000;
/** The rest after an exchange, which keeps the page within what its server allows. */
const REST_MS = 14, CHARS_PER_MS = 4000;

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Exchanges {
  /** The client has yet to hear of the whole world, or has missed some news. */
  #fresh = true;
  #busy = false;
  #restUntil = 0;
  stopped = false;

  /** @param {Link<RoomState>} link @param {(answer: object) => void} answered */
  constructor(link, answered) {
    this.link = link;
    this.answered = answered;
  }

  /** Takes what a client sent, which may be anything at all. @param {{calls?: unknown, idle?: unknown}} request */
  async pass({ calls, idle }) {
    if (this.#busy) return;
    this.#busy = true;
    let answer;
    try {
      const inputs = JSON.parse(typeof calls === 'string' && calls.length <= MAX_CHARS ? calls : 'null'), chars = JSON.stringify(inputs).length;
      if (!Array.isArray(inputs) || inputs.length > MAX_CALLS || chars > MAX_CHARS) throw new RangeError('these calls are too large');
      if (performance.now() < this.#restUntil) await sleep(this.#restUntil - performance.now());
      // Timers still run in a hidden page, but too seldom to simulate anything.
      while (!this.stopped && (document.hidden || !this.link.up)) await sleep(REST_MS);
      if (this.stopped) return;
      this.#restUntil = performance.now() + Math.max(REST_MS, chars / CHARS_PER_MS);
      answer = await this.link.ask('objects', { inputs, idle: idle === true, fresh: this.#fresh, visitor: mode() === 'screen' });
    } catch (error) {
      const { code = 'garbled', message } = /** @type {{code?: string, message: string}} */ (error);
      answer = { failed: { code, message } };
    }
    this.#fresh = 'failed' in answer;
    this.#busy = false;
    if (!this.stopped) this.answered(answer);
  }
}
