/** @import {Problem, RoomState} from './types.js' */
import { byId, el, inputById, onSubmit, setText, show, toast } from './dom.js';
import { Link } from './link.js';
import { offerGames, showLobby } from './lobby.js';
import { device, tab } from './memory.js';
import { Play } from './play.js';
import { RoomPanel, meIn } from './room.js';

/** How long a player's hands must rest before the page may be reloaded under them. */
const IDLE_MS = 8000;
/** Refusals after which a guest is a visitor again. */
const UNSEATED = ['lost', 'removed', 'full', 'password', 'garbled'];

/** @type {RoomState | undefined} */
let state;
let rehoming = false;

/** @type {Link<RoomState>} */
export const link = new Link('room', {
  state: showState,
  view: (view) => play.show(view),
  problem: ({ message }) => toast(message, 'bad'),
  ended,
  connected(up) {
    document.body.classList.toggle('offline', !up);
    if (up) play.resume();
  },
  pages: (pages) => show(byId('pages'), pages, () => pages.map(({ title, path }) => Object.assign(el('a', '', title), { href: path }))),
});
export const play = new Play(link);
const room = new RoomPanel(link);

/** @param {RoomState} next */
function showState(next) {
  const { status, lobby, role } = next, me = status && meIn(status);
  if (!status || (!status.playing && !status.outcome)) play.clear();
  state = next;
  link.spares = role === 'owner' ? [] : next.serving; // The token goes to no other peer.
  Object.assign(document.body.dataset, { role, screen: status ? 'room' : lobby ? 'lobby' : 'wait', seated: String(!!me && me.seat >= 0), playing: String(!!status?.playing) });
  if (next.notice) toast(next.notice, 'bad');
  offerGames(next.games);
  if (lobby) showLobby(link, lobby, next.games);
  if (!status) {
    setText('title', '');
    setText('wait', 'This peer is in no room yet.');
    return;
  }
  room.show(next, status);
  play.stage.overview = !me || me.seat < 0;
  play.onIdleAction = status.playing ? undefined : () => me && me.seat >= 0 && link.send('ready');
  byId('resume').hidden = !status.players.some((player) => player.guest && player.name === device.get('seated-as'));
  if (role === 'guest' && me) {
    device.set('guest', tab.get('guest'));
    device.set('seated-as', me.name);
  }
  if (link.origin !== location.origin && isCalm(status.playing)) rehome();
}

/** @param {boolean} playing */
function isCalm(playing) {
  const { held, usedAt } = play.controls;
  if (held.length || document.activeElement instanceof HTMLInputElement) return false;
  return document.hidden || performance.now() - usedAt > (playing ? IDLE_MS : IDLE_MS / 4);
}

/** The connection moved at once. The address follows at a quiet moment, so that a reload works too. */
function rehome() {
  if (rehoming) return;
  rehoming = true;
  location.replace(`${link.origin}/#${new URLSearchParams({ guest: tab.get('guest'), name: tab.get('name'), key: tab.get('key') })}`);
}

/** @param {Problem} problem */
function ended({ code, message }) {
  const secret = code === 'token' ? 'token' : UNSEATED.includes(code) ? 'guest' : '';
  if (secret && tab.get(secret)) {
    toast(message, 'bad');
    tab.set(secret, '');
    link.connect();
  } else if (code !== 'no_room' || !link.spares.length) {
    document.body.dataset.screen = 'wait';
    setText('wait', message);
  }
}

/** @param {string} guest */
function sitAs(guest) {
  const name = inputById('name').value.trim();
  tab.set('guest', guest);
  tab.set('name', name);
  device.set('name', name);
  inputById('name').blur();
  byId('join').querySelector('button')?.blur();
  link.connect();
}

function showSound() {
  setText('sound', play.speaker.muted ? 'Sound off' : 'Sound on');
}

inputById('name').value = device.get('name');
onSubmit('join', () => sitAs([...crypto.getRandomValues(new Uint32Array(4))].map((n) => n.toString(16).padStart(8, '0')).join('')));
byId('resume').onclick = () => sitAs(device.get('guest'));
onSubmit('say', () => {
  const input = inputById('line');
  if (input.value.trim()) link.ask('chat', { text: input.value }).then(() => (input.value = ''), link.listener.problem);
  input.blur();
});
byId('open-invite').onclick = () => state && room.invite(state).catch(link.listener.problem);
byId('menu').onclick = () => document.body.classList.toggle('menu');
byId('sound').onclick = () => {
  play.speaker.toggle();
  byId('sound').blur();
  showSound();
};
showSound();
for (const close of document.querySelectorAll('.close')) close.addEventListener('click', () => close.closest('dialog')?.close());

addEventListener('leave', () => link.ask('leave').then(() => {
  tab.set('guest', '');
  link.connect();
}, () => {})); // A peer with no lobby ends with its room.

addEventListener('keydown', (event) => {
  if (event.target instanceof HTMLInputElement && event.key === 'Escape') event.target.blur();
  if (event.defaultPrevented || event.target !== document.body || event.ctrlKey || event.metaKey || event.altKey || !state?.status?.you) return;
  if (event.key === 'p') link.send(state.status.paused ? 'resume' : 'pause');
  if (event.key === 'r') link.send('ready');
  if (event.key === 't') {
    event.preventDefault();
    byId('line').focus();
  }
});
