// The page's WebRTC links. The core decides whom to link to; a worker cannot make the connections itself.
import { DATAGRAM, PIECE } from './protocol.js';

/** Past these backlogs a datagram would be stale, or the other end is not reading. */
const BACKLOG = { [DATAGRAM]: 32 << 10, [PIECE]: 4 << 20 };
/** With no server to ask, a browser finds its addresses at once; some never say that they are done. */
const GATHER_MS = 300;

/**
 * @typedef {object} Listener
 * @property {(kind: number, link: number, data: ArrayBuffer) => void} data
 * @property {(link: number, news: object) => void} news
 */

export class Links {
  /** @type {Map<number, {connection: RTCPeerConnection, channels: Record<number, RTCDataChannel>}>} */
  #all = new Map();

  /** @param {Listener} listener */
  constructor(listener) {
    this.listener = listener;
  }

  /** Makes a link, and describes this end of it. @param {number} id @param {string} offer to answer, or "" to make one */
  async open(id, offer) {
    const connection = new RTCPeerConnection({ iceServers: [] });
    const channels = {
      [DATAGRAM]: connection.createDataChannel('', { negotiated: true, id: 0, ordered: false, maxRetransmits: 0 }),
      [PIECE]: connection.createDataChannel('', { negotiated: true, id: 1 }),
    };
    this.#all.set(id, { connection, channels });
    for (const kind of [DATAGRAM, PIECE]) {
      const channel = channels[/** @type {1 | 2} */ (kind)];
      channel.binaryType = 'arraybuffer';
      channel.onmessage = ({ data }) => data instanceof ArrayBuffer && this.listener.data(kind, id, data);
    }
    channels[PIECE].onopen = () => this.listener.news(id, { opened: true });
    channels[PIECE].onclose = () => this.fail(id);
    // One that has been open is kept, in case its other end is only asleep.
    connection.onconnectionstatechange = () => connection.connectionState === 'failed' && channels[PIECE].readyState !== 'open' && this.fail(id);
    const gathered = new Promise((resolve) => {
      connection.onicecandidate = ({ candidate }) => (candidate ? setTimeout(resolve, GATHER_MS) : resolve(undefined));
    });
    if (offer) await connection.setRemoteDescription({ type: 'offer', sdp: offer });
    await connection.setLocalDescription();
    await gathered;
    this.listener.news(id, { described: connection.localDescription?.sdp });
  }

  /** @param {number} id @param {string} answer */
  async accept(id, answer) {
    await this.#all.get(id)?.connection.setRemoteDescription({ type: 'answer', sdp: answer });
  }

  /** Drops what it cannot send, as a network would. @param {number} kind @param {number} id @param {ArrayBuffer} data */
  send(kind, id, data) {
    const channel = this.#all.get(id)?.channels[kind];
    if (channel?.readyState !== 'open') return;
    if (channel.bufferedAmount < BACKLOG[/** @type {1 | 2} */ (kind)]) channel.send(data);
    else if (kind === PIECE) this.fail(id); // A packet with a piece missing would be read wrongly.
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
    link?.connection.close();
  }

  closeAll() {
    for (const id of [...this.#all.keys()]) this.close(id);
  }
}
