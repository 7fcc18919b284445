// The page's side of a game's own client. That is someone else's code: it is told only what its seat may draw, and heard only for that seat's moves.
/** @import {Link} from '../link.js' */
/** @import {Player, Problem, RoomState, View} from '../types.js' */
import { byId, el, toast } from '../dom.js';
import { mode } from '../modes.js';
import { colourOf } from '../room.js';
import { Exchanges } from './exchange.js';
import { Sandbox } from './sandbox.js';
import { TouchControls } from './touch.js';

/** A batch of inputs leaves at most this often, and fits one request. */
const BATCH_MS = 8, BATCH_INPUTS = 16, BATCH_CHARS = 2400;
const MAX_WAITING = 64;
/** A client with this many messages unread is sent no more, and is taken to have hung. */
const MAX_UNREAD = 256;
/** A client that says more than this in a second is stopped. */
const FLOOD = 5000;

/** @typedef {{path: string, offset: number, size: number, deflated: boolean}} Entry */

/** @param {Player} player */
const forClient = ({ identity, seat, name, team = '', owner, bot, away }) => ({ id: identity, seat, name, team, owner, bot, away });

export class OwnClient {
  /** Of the package that is running or being fetched, or "". */
  #digest = '';
  /** What stands in for a client that is not running. @type {HTMLElement | undefined} */
  #notice;
  /** @type {Sandbox | undefined} */
  #sandbox;
  #touch = new TouchControls((touch) => this.#post({ touch }));
  /** The game in which this page last had a seat. */
  #played = '';
  /** @type {MessagePort | undefined} */
  #port;
  /** @type {Exchanges | undefined} */
  #exchanges;
  /** @type {string[]} */
  #analogue = [];
  /** @type {{op: string, text: string}[]} */
  #waiting = [];
  #resting = false;
  #mayMove = false;
  #unread = 0;
  #heard = { count: 0, since: 0 };
  /** A game that stands still sends no new scene, so a client that starts late gets this one. @type {Record<string, unknown> | undefined} */
  #scene;

  /** @param {Link<RoomState>} link @param {{muted: boolean}} speaker */
  constructor(link, speaker) {
    this.link = link;
    this.speaker = speaker;
  }

  /** @param {RoomState} state */
  showState({ client: digest = '', status, peer }) {
    // While a page moves to its own core, that may still be fetching the package.
    const fetching = !digest && !!status?.fetching?.total;
    const changed = digest !== this.#digest && !fetching;
    if (changed) this.#start(digest);
    if (!status) return;
    // Another machine may choose a package after this page's server has gone.
    if (peer && status.peers.filter(({ browser }) => !browser).length > 1) this.#sandbox ??= new Sandbox();
    const seat = status.players.find(({ id }) => id === status.you)?.seat ?? -1, mayMove = seat >= 0 && status.playing;
    if (mayMove && !this.#mayMove && !(document.activeElement instanceof HTMLInputElement)) this.#sandbox?.frame.focus();
    if (!mayMove && this.#mayMove) this.#sandbox?.frame.blur();
    this.#mayMove = mayMove;
    // A new version of the game that was being played goes on with the same players.
    if (changed && digest && seat >= 0 && !status.playing && status.game === this.#played) this.link.send('ready');
    if (status.playing && digest) this.#played = mayMove ? status.game : '';
    const players = status.players.filter((player) => player.seat >= 0)
      .map((player) => ({ ...forClient(player), colour: colourOf(player, status) }));
    this.#post({ room: { seat, players, playing: status.playing, paused: status.paused, muted: this.speaker.muted, mode: mode(), analogue: this.#analogue } });
  }

  /** Tells the client that its moves may be lost. @param {string} reason */
  drop(reason) {
    this.#post({ dropped: reason });
  }

  /** Passes on the game's messages and results. @param {{event: string} & Record<string, any>} told */
  hear({ event, ...fields }) {
    if (event === 'game') this.#post({ message: fields });
    const { outcome, places, scores } = fields;
    if (event === 'match_ended') this.#post({ result: { outcome, places: places.length ? places : null, scores: scores.length ? scores : null } });
  }

  /** @param {View} view */
  showView({ scene, run, cues }) {
    this.#scene = scene && { ...scene, run, cues };
    if (scene?.digest === this.#digest) this.#post({ scene: this.#scene });
  }

  /** @param {object} message */
  #post(message) {
    if (!this.#port || this.#unread >= MAX_UNREAD) return;
    this.#unread++;
    this.#port.postMessage(message);
  }

  /** Ends any client, and puts something else on the stage. @param {HTMLElement} [element] */
  #show(element) {
    if (this.#port) this.#stop();
    this.#notice?.remove();
    this.#notice = element;
    if (element) byId('board').after(Object.assign(element, { id: 'client' }));
    byId('board').hidden = !!element;
  }

  #stop() {
    if (this.#port) Object.assign(this.#port, { onmessage: null }).close();
    this.#port = undefined;
    if (this.#exchanges) this.#exchanges.stopped = true;
    this.#touch.offer({});
    this.#sandbox?.stop();
    if (this.#unread >= MAX_UNREAD) { // A client that hangs takes the sandbox with it.
      this.#sandbox?.frame.remove();
      this.#sandbox = undefined;
    }
  }

  /** @param {string} digest */
  async #start(digest) {
    this.#digest = digest;
    if (!digest) return this.#show();
    const progress = el('p', 'dim', 'Loading the game…');
    this.#show(progress);
    const sandbox = this.#sandbox ??= new Sandbox();
    try {
      const files = await this.#fetch(digest, progress);
      await sandbox.loaded;
      if (this.#notice === progress) this.#run(sandbox, files);
    } catch (error) {
      const { code, message } = /** @type {Problem} */ (error);
      if (this.#notice !== progress) return;
      if (code === 'closed') this.#digest = ''; // The next state tries again.
      else progress.textContent = `The game's client cannot be loaded: ${message}`;
    }
  }

  /** @param {string} digest @param {HTMLElement} progress */
  async #fetch(digest, progress) {
    /** @type {{files: Entry[], chunk_bytes: number, analogue: string[]}} */
    const { files, chunk_bytes: chunkBytes, analogue } = await this.link.ask('files', { digest });
    this.#analogue = analogue;
    /** @type {Uint8Array<ArrayBuffer>[]} */
    const chunks = [];
    /** @type {Map<string, ArrayBuffer>} */
    const contents = new Map();
    const total = files.reduce((sum, { size }) => sum + size, 1);
    let have = 0;
    for (const { path, offset, size, deflated } of files) {
      const parts = [];
      for (let at = offset; at < offset + size && this.#notice === progress;) {
        const chunk = Math.floor(at / chunkBytes), start = chunk * chunkBytes;
        chunks[chunk] ??= Uint8Array.from(atob(await this.link.ask('chunk', { digest, chunk })), (c) => c.charCodeAt(0));
        const part = chunks[chunk].subarray(at - start, offset + size - start);
        parts.push(part);
        at = start + chunkBytes;
        have += part.length;
        progress.textContent = `Loading the game… ${Math.floor(100 * have / total)}%`;
      }
      const stream = new Blob(parts).stream();
      contents.set(path, await new Response(deflated ? stream.pipeThrough(new DecompressionStream('deflate-raw')) : stream).arrayBuffer());
    }
    return contents;
  }

  /** @param {Sandbox} sandbox @param {Map<string, ArrayBuffer>} files */
  #run(sandbox, files) {
    this.#notice?.remove();
    this.#notice = undefined;
    this.#port = sandbox.run(files);
    this.#port.onmessage = ({ data }) => this.#hear(data);
    this.#exchanges = new Exchanges(this.link, (objects) => this.#port?.postMessage({ objects }));
    this.#unread = 0;
    this.#mayMove = false; // The next state gives it the keyboard.
    if (this.#scene?.digest === this.#digest) this.#post({ scene: this.#scene });
  }

  /** @param {unknown} text an input as JSON, "" for a message that has been read, calls on objects, or the controls that it wants */
  #hear(text) {
    const now = performance.now();
    if (now - this.#heard.since > 1000) this.#heard = { count: 0, since: now };
    if (++this.#heard.count > FLOOD) return this.#show(el('p', 'dim', "The game's client sent too much too fast, and was stopped. Reload to try again."));
    if (text === '') this.#unread = Math.max(this.#unread - 1, 0);
    else if (this.#mayMove && typeof text === 'string' && text.length <= BATCH_CHARS) this.#queue(text);
    else if (text && typeof text === 'object' && 'calls' in text) this.#exchanges?.pass(text);
    else if (text && typeof text === 'object') this.#touch.offer(text);
  }

  /** @param {string} given */
  #queue(given) {
    let op, text;
    try {
      const packet = JSON.parse(given);
      [op, text] = [String(packet.op), JSON.stringify(packet)];
    } catch {
      return;
    }
    if (text.length > BATCH_CHARS) return;
    if (this.#analogue.includes(op) && this.#waiting.at(-1)?.op === op) this.#waiting.pop();
    if (this.#waiting.length < MAX_WAITING) this.#waiting.push({ op, text });
    else toast("An input was dropped: the game's client sends too many.", 'bad');
    if (!this.#resting) this.#flush();
  }

  #flush() {
    let space = BATCH_CHARS;
    const inputs = [];
    while (inputs.length < BATCH_INPUTS && this.#waiting.length && this.#waiting[0].text.length <= space) {
      const [{ text }] = this.#waiting.splice(0, 1);
      space -= text.length;
      inputs.push(JSON.parse(text));
    }
    this.#resting = inputs.length > 0;
    if (!this.#resting) return;
    this.link.move('move', { inputs });
    setTimeout(() => this.#flush(), BATCH_MS);
  }
}
