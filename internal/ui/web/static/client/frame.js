// The page's side of a game's own client. That is someone else's code: it is told only what its seat may draw, and heard only for that seat's moves.
/** @import {Link} from '../link.js' */
/** @import {Player, RoomState, View} from '../types.js' */
/** @import {Description} from './site.js' */
import { byId, el, setText, toast } from '../dom.js';
import { mode } from '../modes.js';
import { colourOf } from '../room.js';
import { Exchanges } from './exchange.js';
import { askServer, frameOn, isCached, prefetch } from './site.js';
import { TouchControls } from './touch.js';

/** A batch of inputs leaves at most this often, and fits one request. */
const BATCH_MS = 8, BATCH_INPUTS = 16, BATCH_CHARS = 2400;
const MAX_WAITING = 64;
/** A client with this many messages unread is sent no more, and is taken to have hung. */
const MAX_UNREAD = 256;
/** A client that says more than this in a second is stopped. */
const FLOOD = 5000;
/** How often a page asks for a client that is not ready, or is being written. */
const ASK_EVERY_MS = 200;
const NOT_YET = 404;

/** @param {Player} player */
const forClient = ({ identity, seat, name, team = '', owner, bot, away }) => ({ id: identity, seat, name, team, owner, bot, away });

/** Says whether a game may take the keyboard. A button that was reached by Tab keeps it, unless a match is starting. @param {boolean} starting */
function keyboardIsFree(starting) {
  const holder = document.activeElement;
  if (holder?.matches('input, select, iframe') || document.querySelector('dialog[open]') || !getSelection()?.isCollapsed) return false;
  return starting || !holder?.matches(':focus-visible');
}

export class OwnClient {
  /** Of the package that is running or being fetched, or "". */
  #digest = '';
  /** Ends what is on the stage, and any loading. */
  #showing = new AbortController();
  /** @type {HTMLIFrameElement | undefined} */
  #frame;
  /** The latest client that was loaded, of the package with that digest. @type {Description & {digest: string, poster: string} | undefined} */
  site;
  /** The package whose client cannot be loaded. */
  #failed = '';
  #guestLink = '';
  #game = '';
  #reported = '';
  #touch = new TouchControls((touch) => this.#post({ touch }));
  /** The game in which this page last had a seat. */
  #played = '';
  /** @type {MessagePort | undefined} */
  #port;
  /** @type {Exchanges | undefined} */
  #exchanges;
  /** @type {{op: string, text: string}[]} */
  #waiting = [];
  #resting = false;
  #mayMove = false;
  #unread = 0;
  #heard = { count: 0, since: 0 };
  /** A game that stands still sends no new scene, so a client that starts late gets this one. @type {Record<string, unknown> | undefined} */
  #scene;

  /** @param {Link<RoomState>} link @param {{muted: boolean}} speaker @param {() => boolean} moveAway takes this page to another member's server, if there is one */
  constructor(link, speaker, moveAway) {
    this.link = link;
    this.speaker = speaker;
    this.moveAway = moveAway;
  }

  /** @param {RoomState} state */
  showState({ client: digest = '', status, guest_link: guestLink }) {
    // While a page moves to its own core, that may still be fetching the package.
    const fetching = !digest && !!status?.fetching?.total;
    const changed = digest !== this.#digest && !fetching;
    if (changed) this.#start(digest);
    if (!status) return;
    if (status.game !== this.#game) setText('client-problem', '');
    this.#game = status.game;
    if (guestLink !== this.#guestLink && this.#frame) this.#ask().catch(() => {}); // The old link's pass has lapsed.
    this.#guestLink = guestLink;
    const seat = status.players.find(({ id }) => id === status.you)?.seat ?? -1, mayMove = seat >= 0 && status.playing;
    if (mayMove && (!this.#mayMove || document.hasFocus()) && keyboardIsFree(!this.#mayMove)) this.#frame?.focus();
    if (!mayMove && this.#mayMove) this.#frame?.blur();
    this.#mayMove = mayMove;
    // A new version of the game that was being played goes on with the same players.
    if (changed && digest && seat >= 0 && !status.playing && status.game === this.#played) this.link.send('ready');
    if (status.playing && digest) this.#played = mayMove ? status.game : '';
    const players = status.players.filter((player) => player.seat >= 0)
      .map((player) => ({ ...forClient(player), colour: colourOf(player, status) }));
    this.#post({ room: { seat, players, playing: status.playing, paused: status.paused, muted: this.speaker.muted, mode: mode(), analogue: this.site?.analogue ?? [], options: status.options } });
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

  /** Ends any client, and puts a notice on the stage, or else the plain view. @param {string} [words] */
  #show(words) {
    this.#hangUp();
    this.#frame = undefined;
    this.#showing.abort();
    this.#showing = new AbortController();
    const notice = Object.assign(el('p', 'dim', words), { id: 'client' }), { signal } = this.#showing;
    signal.addEventListener('abort', () => notice.remove());
    if (words) byId('board').after(notice);
    byId('board').hidden = !!words;
    return { notice, signal };
  }

  #hangUp() {
    if (this.#port) Object.assign(this.#port, { onmessage: null }).close();
    this.#port = undefined;
    if (this.#exchanges) this.#exchanges.stopped = true;
    this.#touch.offer({});
  }

  /** Returns the server's word on the client, or nothing if it has none yet. @param {object} [news] @returns {Promise<Description | undefined>} */
  async #ask(news) {
    const answer = await askServer('/site', { digest: this.#digest, has: this.#frame ? this.site?.version : '', ...news });
    if (answer.status === NOT_YET) return undefined;
    if (!answer.ok) throw new Error(await answer.text());
    return answer.json();
  }

  /** @param {string} digest */
  async #start(digest) {
    this.#digest = digest;
    if (digest && digest === this.#failed) return void this.link.send('plain', { digest }); // A new session has forgotten.
    const { notice, signal } = this.#show(digest && 'Loading the game…');
    if (!digest) return;
    let wanted;
    try {
      wanted = await this.#describe(signal);
      if (!wanted || signal.aborted) return;
      const picture = await prefetch(wanted, signal, (percent) => (notice.textContent = `Loading the game… ${percent}%`));
      this.site = { ...wanted, digest, poster: picture && URL.createObjectURL(picture) };
    } catch (error) {
      if (signal.aborted) return;
      const { site } = this, now = await this.#ask().catch(() => null);
      if (signal.aborted) return;
      if (now !== null && now?.version !== wanted?.version) return void this.#start(digest); // It changed while it was being loaded.
      if (now !== null || site?.digest !== digest || !isCached(site)) return this.#giveUp(now === null, /** @type {Error} */ (error).message);
    }
    if (this.site && !signal.aborted) this.#run(this.site);
  }

  /** The server may still be fetching the package. @param {AbortSignal} signal */
  async #describe(signal) {
    let site;
    while (!signal.aborted && !(site = await this.#ask())) await new Promise((resolve) => setTimeout(resolve, ASK_EVERY_MS));
    return site;
  }

  /** @param {boolean} serverIsGone @param {string} why */
  #giveUp(serverIsGone, why) {
    if (serverIsGone && this.moveAway()) return;
    this.#failed = this.#digest;
    setText('client-problem', `The game's own screen cannot be loaded: ${serverIsGone ? 'no computer in the room serves pages' : why}. This is its plain view.`);
    this.link.send('plain', { digest: this.#digest });
    this.#digest = '';
    this.#show();
  }

  /** @param {Description} site */
  #run(site) {
    const { notice, signal } = this.#show('Starting the game…');
    this.#frame = Object.assign(frameOn(site, `/?${site.version.slice(0, 16)}`, signal, (port) => this.#connect(port)), { id: 'client' });
    notice.replaceWith(this.#frame);
    this.#heard.count = 0; // A mended client does not answer for the last one's flood.
    setText('client-problem', site.problem);
    if (site.dev) this.#follow(signal);
  }

  /** Shows each version of a client that is being written, and what is wrong with it. @param {AbortSignal} signal */
  async #follow(signal) {
    while (!signal.aborted) {
      await new Promise((resolve) => setTimeout(resolve, ASK_EVERY_MS));
      const site = await this.#ask().catch(() => undefined);
      if (!site || signal.aborted) continue;
      setText('client-problem', site.problem);
      if (site.version !== this.site?.version) this.#start(this.#digest);
    }
  }

  /** @param {MessagePort} port */
  #connect(port) {
    this.#hangUp();
    this.#port = port;
    port.onmessage = ({ data }) => this.#hear(data);
    this.#exchanges = new Exchanges(this.link, (objects) => port.postMessage({ objects }));
    this.#unread = 0;
    this.#mayMove = false; // The next state gives it the keyboard.
    if (this.#scene?.digest === this.#digest) this.#post({ scene: this.#scene });
  }

  /** @param {unknown} text an input as JSON, "" for a message that has been read, calls on objects, or the controls that it wants */
  #hear(text) {
    const now = performance.now();
    if (now - this.#heard.since > 1000) this.#heard = { count: 0, since: now };
    if (++this.#heard.count > FLOOD) return this.#silence();
    if (text === '') this.#unread = Math.max(this.#unread - 1, 0);
    else if (this.#mayMove && typeof text === 'string' && text.length <= BATCH_CHARS) this.#queue(text);
    else if (text && typeof text === 'object' && 'calls' in text) this.#exchanges?.pass(text);
    else if (text && typeof text === 'object' && 'threw' in text && 'stack' in text) this.#report(text.threw, text.stack);
    else if (text && typeof text === 'object') this.#touch.offer(text);
  }

  #silence() {
    const { signal } = this.#show("The game's client sent too much too fast, and was stopped. Reload to try again.");
    if (this.site?.dev) this.#follow(signal);
  }

  /** Only the first, since one throw may come with every frame. @param {unknown} threw @param {unknown} stack */
  #report(threw, stack) {
    if (!this.site?.dev || this.#reported === this.site.version) return;
    this.#reported = this.site.version;
    this.#ask({ threw: String(threw).slice(0, 300), stack: String(stack).slice(0, 1500) }).catch(() => {});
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
    if (this.site?.analogue.includes(op) && this.#waiting.at(-1)?.op === op) this.#waiting.pop();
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
