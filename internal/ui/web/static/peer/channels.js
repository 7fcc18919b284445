// The data channels of the page's links. They live in the worker if the browser lets them move there,
// so that the room still hears from a page that a game's client has stalled.
import { DATAGRAM, PIECE } from './protocol.js';

/** Past these backlogs a datagram would be stale, or the other end is not reading. @type {Record<number, number>} */
const BACKLOG = { [DATAGRAM]: 32 << 10, [PIECE]: 4 << 20 };

/**
 * @typedef {Record<number, RTCDataChannel>} Pair a link's channels, by kind
 * @typedef {object} Listener
 * @property {(kind: number, link: number, data: ArrayBuffer) => void} data
 * @property {(link: number) => void} opened
 * @property {(link: number) => void} broken
 */

export class Channels {
  /** @type {Map<number, Pair>} */
  #all = new Map();

  /** @param {Listener} listener */
  constructor(listener) {
    this.listener = listener;
  }

  /** @param {number} link @param {Pair} pair */
  add(link, pair) {
    this.#all.set(link, pair);
    for (const kind of [DATAGRAM, PIECE]) {
      pair[kind].binaryType = 'arraybuffer';
      pair[kind].onmessage = ({ data }) => data instanceof ArrayBuffer && this.listener.data(kind, link, data);
    }
    pair[PIECE].onopen = () => this.listener.opened(link);
    pair[PIECE].onclose = () => this.#break(link);
    if (pair[PIECE].readyState === 'open') this.listener.opened(link); // It opened on its way to a busy worker.
  }

  /** @param {number} link */
  has(link) {
    return this.#all.has(link);
  }

  /** Drops what it cannot send, as a network would. @param {number} kind @param {number} link @param {ArrayBuffer} data */
  send(kind, link, data) {
    const channel = this.#all.get(link)?.[kind];
    if (channel?.readyState !== 'open') return;
    try {
      if (channel.bufferedAmount < BACKLOG[kind]) return channel.send(data);
    } catch {
      // Its connection is closing, and the news has yet to come.
    }
    if (kind === PIECE) this.#break(link); // A packet with a piece missing would be read wrongly.
  }

  /** @param {number} link */
  remove(link) {
    for (const channel of Object.values(this.#all.get(link) ?? {})) Object.assign(channel, { onmessage: null, onopen: null, onclose: null });
    this.#all.delete(link);
  }

  /** @param {number} link */
  #break(link) {
    this.remove(link);
    this.listener.broken(link);
  }
}
