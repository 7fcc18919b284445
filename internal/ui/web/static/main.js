/** @import {Problem, RoomState} from './types.js' */
import { OwnClient } from './client/frame.js';
import { Door } from './door.js';
import { belongsToFocus, byId, el, inputById, limitBytes, onSubmit, setText, show, toast } from './dom.js';
import { offerGames, showLobby } from './lobby.js';
import { tab } from './memory.js';
import { mode, offerModes } from './modes.js';
import { PeerLink } from './peer/link.js';
import { Awake, stopPulls } from './phone.js';
import { Play } from './play.js';
import { RoomPanel, meIn, plays } from './room.js';

/** How long a player's hands must rest before the page may be reloaded under them. */
const IDLE_MS = 8000;
/** Refusals after which a guest is a visitor again. */
const UNSEATED = ['lost', 'removed', 'full', 'password', 'garbled', 'room_closed', 'left', 'turned_away'];
const MOVE_APART_MS = 2000;
const MAX_CHAT_BYTES = 500;
/** Long enough to connect again, and see whether a line was said. */
const CHAT_DOUBT_MS = 3000;

/** @type {RoomState | undefined} */
let state;
let rehoming = false;
/** When this page, as a peer, may next try to move to another laptop. */
let moveAt = 0;
let touchedAt = 0;
const awake = new Awake();

export const link = new PeerLink('room', {
  state: showState,
  status: (status) => showState({ ...status.page, status }),
  other: (event) => (event.event === 'refusal' ? toast(event.message, 'bad') : client.hear(event)),
  view(view) {
    client.showView(view);
    play.show(view.scene ? { ...view, cues: [] } : view); // A game's own client makes its own sounds.
  },
  problem({ message }) {
    toast(message, 'bad');
    client.drop(message);
  },
  ended,
  stranded: () => showOnly(state?.lobby?.problem?.message ?? 'The room has closed, or cannot be reached.'),
  connected(up) {
    document.body.classList.toggle('offline', !up);
    if (up) play.resume();
    else client.drop('the connection was lost');
  },
  pages: (pages) => show(byId('pages'), pages, () => pages.map(({ title, path }) => Object.assign(el('a', '', title), { href: path }))),
});
export const play = new Play(link);
const client = new OwnClient(link, play.speaker, moveAway);
const room = new RoomPanel(link);
const door = new Door(() => link.restart());

/** @param {RoomState} next */
function showState(next) {
  const { status, lobby, role } = next, me = status && meIn(status);
  if (!status || (!status.playing && !status.outcome)) play.clear();
  state = Object.assign(next, { games: link.menu(next) });
  client.showState(next);
  link.spares = role === 'owner' ? [] : next.serving; // The token goes to no other peer.
  Object.assign(document.body.dataset, { role, screen: status ? 'room' : lobby ? 'lobby' : 'wait', seated: String(!!me && me.seat >= 0), playing: String(!!status?.playing) });
  awake.keep(!!status && (mode() === 'screen' || (!!me && (status.playing || status.sofa))));
  offerGames(next.games);
  if (lobby) showLobby(link, lobby, next.games);
  if (!status) {
    setText('title', '');
    setText('wait', 'This peer is in no room yet.');
    return;
  }
  link.considerPeer(next);
  room.about = client.site?.digest === next.client ? client.site : undefined;
  room.show(next, status, link.obstacle);
  play.showFor(mode() === 'screen', role !== 'visitor');
  play.stage.overview = !me || me.seat < 0;
  play.onIdleAction = status.playing ? undefined : () => plays(me) && room.resultWasSeen && link.send('ready');
  door.show(next, status);
  showSound();
  if (!link.peer && link.origin !== location.origin && isCalm(status.playing)) rehome(link.origin);
  // To move ends a core, and costs the room its vote for a while.
  if (!next.peer || status.playing || status.cut_off || next.serving.includes(location.origin) || !isCalm(false)) moveAt = performance.now() + MOVE_APART_MS * (1 + turnToMove());
  else if (performance.now() > moveAt) moveIfReached(next.serving);
}

/** @param {boolean} playing */
function isCalm(playing) {
  const { held, usedAt } = play.controls, busy = document.activeElement instanceof HTMLInputElement || document.querySelector('dialog[open]');
  if ((playing && (state?.client || play.view?.pick || play.view?.form)) || held.length || busy) return false;
  return document.hidden || performance.now() - Math.max(usedAt, touchedAt) > (playing ? IDLE_MS : IDLE_MS / 4);
}

/** Pages that are peers move in turn, since each loses its vote. */
const turnToMove = () => Math.max(state?.status?.peers.filter(({ browser, role }) => browser && role !== 'away').findIndex(({ self }) => self) ?? 0, 0);

/** A member may be on another network, where this page would be lost. @param {string[]} origins */
function moveIfReached(origins) {
  moveAt = performance.now() + IDLE_MS;
  for (const origin of origins) {
    const probe = new WebSocket(`${origin.replace('http', 'ws')}/ws`);
    probe.onopen = () => !state?.status?.playing && rehome(origin);
    setTimeout(() => probe.close(), MOVE_APART_MS);
  }
}

/** The connection moved at once. The address follows at a quiet moment, so that a reload works too. @param {string} origin */
function rehome(origin) {
  if (rehoming) return;
  rehoming = true;
  location.replace(`${origin}/#${new URLSearchParams({ guest: tab.get('guest'), name: tab.get('name'), key: tab.get('key'), room: tab.get('room'), mode: tab.get('mode'), hand: tab.get('hand') })}`);
}

/** Goes to a member who can serve a game's client. */
function moveAway() {
  const origin = state?.serving.find((other) => other !== location.origin);
  if (origin) setTimeout(rehome, turnToMove() * MOVE_APART_MS, origin);
  return !!origin;
}

/** @param {Problem} problem */
function ended({ code, message }) {
  const secret = code === 'token' ? 'token' : UNSEATED.includes(code) ? 'guest' : '';
  if (secret && tab.get(secret)) {
    toast(message, code === 'left' ? '' : 'bad');
    tab.set(secret, '');
    link.restart();
  } else if (code !== 'no_room') {
    showOnly(message);
  } else if (link.spares.every((origin) => origin === link.origin)) {
    showOnly('The room has closed.');
  }
}

/** @param {string} message */
function showOnly(message) {
  document.body.dataset.screen = 'wait';
  document.body.classList.remove('offline');
  setText('wait', message);
}

/** A line that fails goes back in the box, before whatever has been typed since. @param {string} text */
function say(text) {
  const copies = () => state?.status?.chat.filter((line) => line.text === text && line.tick > tick).length, tick = state?.status?.tick ?? 0, sent = link.up;
  link.ask('chat', { text }).catch(async (problem) => {
    // A connection may be lost with only the answer on its way, so the room is asked.
    if (sent && problem.code === 'closed') await new Promise((resolve) => setTimeout(resolve, CHAT_DOUBT_MS));
    if (sent && problem.code === 'closed' && copies()) return;
    inputById('line').value = `${text} ${inputById('line').value}`.trim();
    link.listener.problem(problem);
  });
}

function showSound() {
  setText('sound', play.speaker.muted ? 'Sound off' : play.speaker.blocked && mode() === 'screen' ? 'Click for sound' : 'Sound on');
}

inputById('name').addEventListener('focus', () => link.preload(), { once: true });
inputById('own-name').value = tab.get('own-name');
inputById('own-name').oninput = () => tab.set('own-name', inputById('own-name').value);
inputById('line').oninput = () => limitBytes(inputById('line'), MAX_CHAT_BYTES);
onSubmit('say', () => {
  const input = inputById('line'), text = input.value;
  input.value = '';
  if (text.trim()) say(text);
  // With a keyboard the line keeps the focus, or the next would be played as keys.
  if (matchMedia('(pointer: coarse)').matches) input.blur();
  else input.focus();
});
inputById('line').onfocus = inputById('line').onblur = ({ type }) => {
  inputById('line').placeholder = type === 'focus' && matchMedia('(pointer: fine)').matches ? 'Esc returns to the game' : 'Say something';
};
inputById('line').onkeydown = ({ key }) => {
  if (key.startsWith('Arrow') && !inputById('line').value) inputById('line').blur();
};
byId('open-invite').onclick = () => state && room.invite(state).catch(link.listener.problem);
byId('menu').onclick = () => room.toggleMenu();
byId('sound').onclick = () => {
  if (!play.speaker.blocked || mode() !== 'screen') play.speaker.toggle();
  byId('sound').blur();
  showSound();
};
showSound();
offerModes((next) => {
  const { status, role } = state ?? {}, seated = !!status?.playing && (meIn(status)?.seat ?? -1) >= 0;
  if (next === 'screen' && seated && !confirm('Give up your seat in this match, to be the screen?')) return false;
  if (role === 'visitor') queueMicrotask(() => link.connect()); // Its server must be told to send the game's client.
  else if (next === 'screen' || mode() === 'screen') link.send('show_screen', { on: next === 'screen' });
  return true;
});
stopPulls();
addEventListener('pointerdown', () => (touchedAt = performance.now()), true);
for (const close of document.querySelectorAll('.close')) close.addEventListener('click', () => close.closest('dialog')?.close());

addEventListener('leave', () => link.ask('leave').then(() => {
  if (!link.parked) door.leave(); // A core ends once it has handed over.
}, () => {})); // A peer with no lobby ends with its room.

addEventListener('beforeunload', (event) => {
  if (!rehoming && link.parked && state?.peer && !state.serving.includes(location.origin)) event.preventDefault(); // Nobody could serve it again.
});

Object.assign(window, {
  understudy: { status: () => state?.status && { ...state.status, peer: !!state.peer, hash: state.hash, obstacle: link.obstacle, ...link.peer?.load } },
});

addEventListener('keydown', (event) => {
  if (event.target instanceof HTMLInputElement && event.key === 'Escape') event.target.blur();
  if (event.defaultPrevented || belongsToFocus(event) || event.ctrlKey || event.metaKey || event.altKey || !state?.status?.you) return;
  if (event.key === 'p') link.send(state.status.paused ? 'resume' : 'pause');
  if (event.key === 'r') link.send('ready');
  if (event.key === 't') {
    event.preventDefault();
    byId('line').focus();
  }
});
