// An author's page of several players side by side. Each frame is a phone of its own, and this peer is their host.
import { byId, setText, toast } from './dom.js';
import { Link } from './link.js';

const NAMES = ['Ada', 'Bo', 'Cy', 'Di', 'Eli', 'Flo', 'Gus', 'Hal'];
const DELAYS_MS = [0, 50, 100, 200];
const MOST_AT_FIRST = 4;

const phones = byId('phones');
const faults = { delay_ms: 0, dead: false };
let room = '';
let wanted = 0;

/** @type {Link<{room?: string, seats?: number, problem: string}>} */
const link = new Link('seats', {
  state(state) {
    setText('problem', state.room ? '' : state.problem); // In a room, each phone shows it.
    if (!state.room || state.room === room) return;
    room = state.room;
    wanted ||= Math.min(Math.max(state.seats ?? 0, 1), MOST_AT_FIRST);
    phones.replaceChildren();
    while (phones.children.length < wanted) add();
  },
  connected: (up) => up && spoil(),
  problem: ({ message }) => toast(message, 'bad'),
  ended: ({ message }) => setText('problem', message),
});

function add() {
  const name = NAMES[phones.children.length];
  // memory.js keeps a frame's secrets under its name, so one that is dropped and added again comes back to its seat.
  if (name) phones.append(Object.assign(document.createElement('iframe'), { name: `${room}:${name}`, title: name, src: `/?join=${name}`, allow: 'autoplay *; gamepad *; fullscreen *' }));
  wanted = Math.max(wanted, phones.children.length);
}

function spoil() {
  setText('delay', `Delay: ${faults.delay_ms} ms`);
  setText('kill', faults.dead ? 'Bring the host back' : 'Kill the host');
  link.send('faults', faults);
}

byId('add').onclick = add;
byId('drop').onclick = () => {
  phones.lastElementChild?.remove();
  wanted = phones.children.length;
};
byId('delay').onclick = () => {
  faults.delay_ms = DELAYS_MS[(DELAYS_MS.indexOf(faults.delay_ms) + 1) % DELAYS_MS.length];
  spoil();
};
byId('kill').onclick = () => {
  faults.dead = !faults.dead;
  spoil();
};
