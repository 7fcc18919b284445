import { belongsToFocus, byId, canvasById, inputById, releaseFocus, setText, show, toast } from './dom.js';
import { Sheet } from './form/sheet.js';
import { Link } from './link.js';
import { panelOf } from './panel.js';
import { Stage } from './stage.js';

/**
 * @typedef {{title: string, ending: string, first: number, last: number, clock: string, viewpoint: string,
 *   position: {tick: number, paused: boolean, speed: number, seat: number}}} Deck
 */

const CONTROLS = new Map([
  [' ', 'pause'], ['ArrowLeft', 'back'], ['ArrowRight', 'forward'], [',', 'previous'], ['.', 'next'],
  ['ArrowUp', 'faster'], ['ArrowDown', 'slower'], ['v', 'seat'],
]);

const stage = new Stage(canvasById('board'));
stage.overview = true;
const sheet = new Sheet(byId('sheet'));
const position = inputById('position');
const match = new URLSearchParams(location.search).get('match') ?? '';
let status = '';
let dragging = false;
/** Where the slider was moved to since the last state. Seeks go at that pace, not the pointer's. @type {number | undefined} */
let wanted;

/** @type {Link<Deck>} */
export const link = new Link('replay', {
  state(deck) {
    const { tick, paused, speed } = deck.position;
    link.args = { match, position: deck.position }; // A new connection goes on from here.
    if (wanted !== undefined) link.send('seek', { tick: wanted });
    else if (!dragging) Object.assign(position, { min: deck.first, max: deck.last, value: tick });
    wanted = undefined;
    byId('controls').hidden = byId('panel').hidden = false;
    setText('title', deck.title);
    setText('status', tick === deck.last ? deck.ending : status);
    setText('pause', paused ? 'Play' : 'Pause');
    setText('speed', `${speed}×`);
    setText('seat', `Seen by ${deck.viewpoint}`);
    setText('clock', deck.clock);
  },
  view(view) {
    stage.show(view);
    sheet.show(view);
    status = view.status === view.form?.heading ? '' : view.status;
    show(byId('panel'), view.panel, () => panelOf(view));
  },
  problem: ({ message }) => toast(message, 'bad'),
  connected: (up) => document.body.classList.toggle('offline', !up),
  ended({ message }) {
    setText('title', 'No replay');
    setText('status', message);
    document.body.classList.remove('offline');
    byId('controls').hidden = byId('panel').hidden = true;
  },
}, { match });

byId('results').hidden = !match;

for (const control of CONTROLS.values()) byId(control).onclick = () => link.send(control);
position.oninput = () => (wanted = position.valueAsNumber);
position.onpointerdown = () => (dragging = true);
position.onpointerup = position.onpointercancel = () => (dragging = false);
document.onkeydown = (event) => {
  const control = CONTROLS.get(event.key);
  if (!control || belongsToFocus(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  releaseFocus();
  link.send(control);
};

requestAnimationFrame(function frame() {
  requestAnimationFrame(frame);
  stage.draw();
});
