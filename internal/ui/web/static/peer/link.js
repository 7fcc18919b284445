/** @import {Game, Problem, RoomState} from '../types.js' */
import { askServer } from '../client/site.js';
import { Link } from '../link.js';
import { handKey, tab } from '../memory.js';
import { Peer, canBePeer } from './peer.js';

/** How long a page stays a guest after it has failed to be a peer. It doubles each time. */
const RETRY_MS = 60_000;
/** A module may have to be compiled. */
const MENU_MS = 30_000;
/** Endings after which the page has no seat to fall back on. */
const UNSEATED = ['lost', 'removed', 'left'];

/**
 * A guest's link to its room. It plays through its server until its own core has the seat, and again if that fails.
 * @extends {Link<RoomState>}
 */
export class PeerLink extends Link {
  /** @type {Peer | undefined} */
  peer;
  /** Why this page is not a peer, if it has tried. */
  obstacle = canBePeer() ? '' : 'this browser is too old to be a peer';
  #commandsPeer = false;
  #lastForServer = 0;
  #retryAt = 0;
  #patience = RETRY_MS;
  /** What the server offered, and those of them that the core lacks. @type {Game[]} */
  #serversGames = [];
  /** @type {Game[]} */
  #borrowed = [];

  /** Returns the games that this page can choose: a peer's own, and its laptop's for as long as that serves. @param {RoomState} state */
  menu({ peer, games, serving }) {
    if (!peer) this.#serversGames = games;
    this.#borrowed = serving.includes(location.origin) ? this.#serversGames.filter(({ name }) => !games.some((game) => game.name === name)) : [];
    return [...games, ...this.#borrowed];
  }

  /** @override @param {string} command @param {Record<string, any>} [args] */
  async ask(command, args) {
    if (!this.#borrowed.some(({ name }) => name === args?.game)) return super.ask(command, args);
    const { answer, error } = await askServer('/menu', { ...args, op: command }, AbortSignal.timeout(MENU_MS)).then((reply) => reply.json())
      .catch(() => ({ error: { code: 'closed', message: 'the laptop that has that game does not answer' } }));
    return error ? Promise.reject(error) : answer;
  }

  /** Starts the core, if a page in this state should have one. @param {RoomState} state */
  considerPeer({ role, status, room_id: room }) {
    const mayRetry = !this.obstacle || (canBePeer() && !status?.playing && performance.now() > this.#retryAt);
    if (this.peer || role !== 'guest' || !status?.you || !room || this.origin !== location.origin || !mayRetry) return;
    try {
      this.peer = new Peer({ guest: tab.get('guest'), name: tab.get('name'), room, hand: handKey() }, {
        claiming: () => {
          this.#commandsPeer = true;
          this.#lastForServer = this.lastRequest;
        },
        event: (event) => this.#hear(event),
        ended: (problem) => this.#fallBack(problem),
      });
    } catch {
      this.#fallBack({ code: 'failed', message: 'this browser cannot run the core' });
    }
  }

  /** Fetches the core while the player is still typing a name. */
  preload() {
    if (canBePeer()) fetch('/core.wasm').then((core) => core.blob()).catch(() => {});
  }

  /** Goes back to the server, with the credentials as they are now. */
  restart() {
    this.peer?.stop();
    this.peer = undefined;
    this.#commandsPeer = this.parked = false;
    this.connect();
  }

  /** @override @param {object} request */
  transmit(request) {
    if (this.#commandsPeer) this.peer?.send(request);
    else super.transmit(request);
  }

  /** To call the server again while the core claims the seat would take it back. @override */
  connect() {
    if (this.peer && this.#commandsPeer) this.park(this.#lastForServer);
    else super.connect();
  }

  /** A slow core may have the seat for a while before it speaks, and the server calls that lost. @override @param {any} event */
  receive(event) {
    if (event.event === 'left' && event.code === 'lost' && this.#commandsPeer) return this.park(this.#lastForServer);
    return super.receive(event);
  }

  /** @param {any} event */
  #hear(event) {
    this.obstacle = '';
    if (!this.parked) this.park(this.#lastForServer);
    this.receive(event);
  }

  /** @param {Problem} problem */
  #fallBack(problem) {
    this.peer = undefined;
    if (UNSEATED.includes(problem.code)) return this.listener.ended(problem);
    this.obstacle = problem.message;
    this.#retryAt = performance.now() + this.#patience;
    this.#patience *= 2;
    if (this.#commandsPeer) this.restart();
  }
}
