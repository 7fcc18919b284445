// The page's WebRTC links. The core decides whom to link to; a worker cannot make the connections itself.
/** @import {Pair} from './channels.js' */
import { Channels } from './channels.js';
import { DATAGRAM, PIECE } from './protocol.js';

/** With no server to ask, a browser finds its addresses at once; some never say that they are done. */
const GATHER_MS = 300;

/**
 * @typedef {object} Listener
 * @property {(kind: number, link: number, data: ArrayBuffer) => void} data
 * @property {(link: number, news: object) => void} news
 * @property {(link: number, pair?: Pair) => void} handOver gives the worker a link's channels, or with none ends them; it throws if they cannot move
 */

export class Links {
  /** @type {Map<number, {connection: RTCPeerConnection, opened: boolean}>} */
  #all = new Map();
  /** The browser has offered one. Chromium does not on a network with no gateway. */
  hasAddress = false;
  /** Those that cannot move to the worker. */
  channels = new Channels({
    data: (kind, id, data) => this.listener.data(kind, id, data),
    opened: (id) => {
      this.noteOpened(id);
      this.listener.news(id, { opened: true });
    },
    broken: (id) => this.fail(id),
  });

  /** @param {Listener} listener */
  constructor(listener) {
    this.listener = listener;
  }

  /** Makes a link, and describes this end of it. @param {number} id @param {string} offer to answer, or "" to make one @param {boolean} [toOrigin] */
  async open(id, offer, toOrigin) {
    const connection = new RTCPeerConnection({ iceServers: [] });
    const channels = {
      [DATAGRAM]: connection.createDataChannel('', { negotiated: true, id: 0, ordered: false, maxRetransmits: 0 }),
      [PIECE]: connection.createDataChannel('', { negotiated: true, id: 1 }),
    };
    const link = { connection, opened: false };
    this.#all.set(id, link);
    try {
      this.listener.handOver(id, channels);
    } catch {
      this.channels.add(id, channels);
    }
    // One that has been open is kept, in case its other end is only asleep.
    connection.onconnectionstatechange = () => connection.connectionState === 'failed' && !link.opened && this.fail(id);
    const gathered = new Promise((resolve) => {
      connection.onicecandidate = ({ candidate }) => {
        this.hasAddress ||= !!candidate?.candidate;
        if (candidate) setTimeout(resolve, GATHER_MS);
        else resolve(undefined);
      };
    });
    if (offer) await connection.setRemoteDescription({ type: 'offer', sdp: offer });
    await connection.setLocalDescription();
    if (!toOrigin) await gathered;
    this.listener.news(id, { described: connection.localDescription?.sdp });
  }

  /** @param {number} id @param {string} answer */
  async accept(id, answer) {
    await this.#all.get(id)?.connection.setRemoteDescription({ type: 'answer', sdp: answer });
  }

  /** @param {number} id */
  noteOpened(id) {
    const link = this.#all.get(id);
    if (link) link.opened = true;
  }

  /** @param {number} id */
  fail(id) {
    if (this.#all.has(id)) this.listener.news(id, { closed: true });
    this.close(id);
  }

  /** @param {number} id */
  close(id) {
    const link = this.#all.get(id);
    this.#all.delete(id);
    this.channels.remove(id);
    this.listener.handOver(id);
    link?.connection.close();
  }

  closeAll() {
    for (const id of [...this.#all.keys()]) this.close(id);
  }
}
