// Makes this page a peer: it starts the core in a worker, and does for it what a worker cannot.
/** @import {Problem} from '../types.js' */
/** @import {Envelope} from './protocol.js' */
import { askServer } from '../client/site.js';
import { eventsIn } from '../link.js';
import { Links } from './links.js';
import { CHANNELS, CONTROL, EVENTS, RULES } from './protocol.js';

const CALL_MS = 1500, RULES_MS = 30_000;
const NO_ADDRESS = 'this browser offers no address to link by, as when the Wi-Fi hands out no gateway; set one in the router, or use a hotspot';
const WORKER = '/peer/worker.js';
const policy = /** @type {any} */ (globalThis).trustedTypes?.createPolicy('worker', { createScriptURL: () => WORKER });

export const canBePeer = () => ['RTCPeerConnection', 'WebAssembly', 'Worker'].every((name) => name in globalThis);

/**
 * @typedef {object} Listener
 * @property {() => void} claiming the seat is moving to this page, so commands should too
 * @property {(event: any) => void} event one such as a server sends
 * @property {(problem: Problem) => void} ended
 */

export class Peer {
  /** What the core has cost so far. */
  load = { busy_ms: 0, memory_bytes: 0 };
  #worker = new Worker(policy?.createScriptURL(WORKER) ?? WORKER, { type: 'module' });
  #links = new Links({
    data: (kind, link, data) => this.#worker.postMessage([kind, link, data], [data]),
    news: (link, news) => this.#tell(news, link),
    handOver: (link, pair) => this.#worker.postMessage([CHANNELS, link, pair], Object.values(pair ?? {})),
  });
  #over = new AbortController();
  /** The core is answered in the order in which it asks. */
  #rules = Promise.resolve();

  /** @param {{guest: string, name: string, room: string, hand: string}} guest @param {Listener} listener */
  constructor(guest, listener) {
    this.listener = listener;
    this.#worker.onmessage = ({ data }) => this.#receive(data);
    this.#worker.onerror = () => this.#end({ code: 'failed', message: 'this browser cannot run the core' });
    this.#tell({ start: { ...guest, origin: location.origin } });
    const tellHidden = () => this.#tell({ hidden: document.hidden });
    document.addEventListener('visibilitychange', tellHidden, { signal: this.#over.signal });
    tellHidden();
  }

  /** @param {object} command */
  send(command) {
    this.#tell({ command });
  }

  /** Ends it at once. The room finds out as it does of any crash. */
  stop() {
    this.#over.abort();
    this.#worker.onmessage = null;
    this.#worker.terminate();
    this.#links.closeAll();
  }

  /** @param {object} news */
  #tell(news, link = 0) {
    this.#worker.postMessage([CONTROL, link, JSON.stringify(news)]);
  }

  /** @param {Problem} problem */
  #end(problem) {
    this.stop();
    const unlinked = ['unreachable', 'apart'].includes(problem.code) && !this.#links.hasAddress;
    this.listener.ended(unlinked ? { ...problem, message: NO_ADDRESS } : problem);
  }

  /** @param {Envelope} envelope */
  #receive([kind, link, data]) {
    if (typeof data !== 'string') return this.#links.channels.send(kind, link, data);
    if (kind === EVENTS) return eventsIn(data).forEach((event) => (event.event === 'left' ? this.#end(event) : this.listener.event(event)));
    const order = JSON.parse(data), fail = () => this.#links.fail(link);
    if (order.open !== undefined) this.#links.open(link, order.open, order.to_origin).catch(fail);
    else if (order.accept) this.#links.accept(link, order.accept).catch(fail);
    else if (order.close) this.#links.close(link);
    else if (order.opened) this.#links.noteOpened(link);
    else if (order.broken) fail();
    else if (order.call) this.#call(order.call).catch(() => {}); // The core calls again.
    else if (order.rules) this.#rules = this.#rules.then(() => this.#fetchRules(order.rules));
    else if (order.claiming) this.listener.claiming();
    else if (order.load) this.load = order.load;
  }

  /** Without them, the core asks the other peers. @param {string} digest */
  async #fetchRules(digest) {
    const none = new ArrayBuffer(0), stop = new AbortController(), silent = setTimeout(() => stop.abort(), CALL_MS);
    const rules = await askServer('/rules', { digest }, stop.signal).then((answer) => {
      clearTimeout(silent);
      setTimeout(() => stop.abort(), RULES_MS);
      return answer.ok ? answer.arrayBuffer() : none;
    }).catch(() => none);
    this.#worker.postMessage([RULES, 0, rules], [rules]);
  }

  /** @param {object} call */
  async #call(call) {
    const response = await fetch('/call', { method: 'POST', body: JSON.stringify(call), signal: AbortSignal.timeout(CALL_MS) });
    this.#tell({ reply: await response.json() });
  }
}
