/** @import {Problem, Status, View} from './types.js' */
import { credentials } from './memory.js';

/** The server speaks eight times a second; this much silence means that it has gone. */
const SILENCE_MS = 250;
/** A new connection has longer, and longer still after each failure. */
const OPENING_MS = 900;
/** With nowhere else to go, a slow server is better than none. */
const LONE_SILENCE_MS = 4000;
const WATCH_MS = 30;
const RETRY_MS = 400;
/** How long every server must have failed before the page says that they are gone. */
const STRANDED_MS = 2500;
const NOT_CONNECTED = { code: 'closed', message: 'not connected; try again in a moment' };

/** @param {string} lines @returns {any[]} */
export const eventsIn = (lines) => lines.split('\n').filter(Boolean).map((line) => JSON.parse(line));

/**
 * @template State
 * @typedef {object} Listener
 * @property {(state: State) => void} state
 * @property {(status: Status) => void} [status]
 * @property {(event: any) => void} [other] any other event of a session
 * @property {(view: View) => void} [view]
 * @property {(up: boolean) => void} [connected]
 * @property {(pages: {title: string, path: string}[]) => void} [pages]
 * @property {() => void} [stranded] no server has answered for a while; they are still tried
 * @property {(problem: Problem) => void} problem
 * @property {(problem: Problem) => void} ended the server closed the stream; it is opened again shortly
 */

/**
 * A connection to one of the server's sources that mends itself, by way of other servers if it is given any.
 * @template State
 */
export class Link {
  /** Where it is connected, or trying to be. */
  origin = location.origin;
  /** @type {string[]} */
  spares = [];
  up = false;
  /** Messages come from elsewhere, so no server is needed. */
  parked = false;
  /** @type {WebSocket | undefined} */
  #socket;
  #heardAt = 0;
  #watchedAt = 0;
  #retryAt = 0;
  #failures = 0;
  #downAt = 0;
  lastRequest = 0;
  /** @type {Map<number, {resolve: (answer: any) => void, reject: (problem: Problem) => void}>} */
  #waiting = new Map();

  /** @param {string} source @param {Listener<State>} listener @param {unknown} [args] */
  constructor(source, listener, args) {
    this.source = source;
    this.listener = listener;
    this.args = args;
    this.connect();
    setInterval(() => this.#watch(), WATCH_MS);
    document.addEventListener('visibilitychange', () => {
      if (!this.parked && !document.hidden && performance.now() - this.#heardAt > OPENING_MS) this.connect();
    });
  }

  /** Starts afresh, with the credentials as they are now. */
  connect() {
    this.#drop();
    const socket = new WebSocket(`${this.origin.replace('http', 'ws')}/ws`);
    this.#socket = socket;
    this.#heardAt = performance.now();
    socket.onopen = () => socket.send(JSON.stringify({ ...credentials(), source: this.source, args: this.args }));
    socket.onclose = () => this.#fail();
    socket.onmessage = (event) => {
      this.#heardAt = performance.now();
      socket.send('{}');
      for (const told of eventsIn(event.data)) if (socket === this.#socket) this.receive(told);
    };
  }

  /** Sends a command. A refusal goes to the listener. @param {string} command @param {object} [args] */
  send(command, args, id = 0) {
    if (this.up) this.transmit({ ...args, op: command, ask: id });
    else if (!id && command !== 'key') this.listener.problem(NOT_CONNECTED); // A new connection lets go of every key.
    return this.up;
  }

  /** Sends a move, returns whether it was taken, and tells the player if not. To send it later would play it in another position. @param {string} command @param {object} args */
  move(command, args) {
    const message = this.up ? 'The connection was lost, so your last move may not have been played' : 'Your move was not played: this page is reconnecting';
    return this.ask(command, args).then(() => true, (problem) => {
      this.listener.problem(problem.code === 'closed' ? { ...problem, message } : problem);
      return false;
    });
  }

  /** @param {object} request */
  transmit(request) {
    this.#socket?.send(JSON.stringify(request));
  }

  /** Lets the server go. The next state counts as a new connection. @param {number} lastAsked the last request that went to it */
  park(lastAsked) {
    this.parked = true;
    this.#hangUp();
    this.#abandon(lastAsked);
    this.up = false;
  }

  /** Sends a command, and waits for its answer. @param {string} command @param {object} [args] @returns {Promise<any>} */
  ask(command, args) {
    return new Promise((resolve, reject) => {
      if (this.send(command, args, ++this.lastRequest)) this.#waiting.set(this.lastRequest, { resolve, reject });
      else reject(NOT_CONNECTED);
    });
  }

  /** @param {any} event */
  receive(event) {
    const kind = event.event, asker = (kind === 'answer' || kind === 'error') && this.#waiting.get(event.ask);
    if (asker) this.#waiting.delete(event.ask);
    if ((kind === 'state' || kind === 'status') && !this.up) {
      this.up = true;
      this.#failures = 0;
      this.listener.connected?.(true);
    }
    switch (kind) {
      case 'left':
        this.#fail(event.code === 'no_room');
        return this.listener.ended(event);
      case 'pages': return this.listener.pages?.(event.pages ?? []);
      case 'screen': return this.listener.view?.(event);
      case 'state': return this.listener.state(event);
      case 'status': return this.listener.status?.(event);
      case 'answer': return asker && asker.resolve(event.answer);
      case 'error': return event.code === 'lagged' || (asker ? asker.reject : this.listener.problem)(event);
      default: return this.listener.other?.(event);
    }
  }

  #hangUp() {
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onclose: null, onmessage: null }).close();
    this.#socket = undefined;
  }

  /** Fails the requests that will get no answer. @param {number} last */
  #abandon(last) {
    for (const [id, asker] of this.#waiting) {
      if (id <= last && this.#waiting.delete(id)) asker.reject({ code: 'closed', message: 'the connection was lost' });
    }
  }

  #drop() {
    this.#hangUp();
    this.#abandon(this.lastRequest);
    if (this.up) {
      this.#downAt = performance.now();
      this.listener.connected?.(false);
    }
    this.up = false;
  }

  #fail(moveOn = true) {
    this.#drop();
    const others = this.spares.filter((origin) => origin !== this.origin);
    if (moveOn && others.length) {
      this.spares = [...others.slice(1), this.origin];
      this.origin = others[0];
    }
    if (moveOn && this.#failures > others.length && performance.now() - this.#downAt > STRANDED_MS) this.listener.stranded?.();
    if (moveOn && this.#failures++ < others.length) this.connect();
    else this.#retryAt = performance.now() + (moveOn ? RETRY_MS : 5 * RETRY_MS);
  }

  #watch() {
    if (this.parked) return;
    const now = performance.now();
    // After a stall of the page's own, messages may be waiting behind this timer.
    const stalled = now - this.#watchedAt > 3 * WATCH_MS;
    this.#watchedAt = now;
    const alone = this.spares.every((origin) => origin === this.origin);
    const patience = alone ? LONE_SILENCE_MS : this.up ? SILENCE_MS : OPENING_MS * (1 + this.#failures / 4);
    if (!this.#socket) {
      if (now >= this.#retryAt) this.connect();
    } else if (!stalled && now - this.#heardAt > patience) {
      this.#fail();
    }
  }
}
