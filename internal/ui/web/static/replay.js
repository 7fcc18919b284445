import { byId, canvasById, inputById, setText, show, toast } from './dom.js';
import { Link } from './link.js';
import { panelOf } from './panel.js';
import { Stage } from './stage.js';

/**
 * @typedef {{title: string, ending: string, first: number, tick: number, last: number, clock: string,
 *   paused: boolean, speed: number, viewpoint: string}} Deck
 */

const CONTROLS = new Map([
  [' ', 'pause'], ['ArrowLeft', 'back'], ['ArrowRight', 'forward'], [',', 'previous'], ['.', 'next'],
  ['ArrowUp', 'faster'], ['ArrowDown', 'slower'], ['v', 'seat'],
]);

const stage = new Stage(canvasById('board'));
stage.overview = true;
const position = inputById('position');
let status = '';
let dragging = false;
/** Where the slider was moved to since the last state. Seeks go at that pace, not the pointer's. @type {number | undefined} */
let wanted;

/** @type {Link<Deck>} */
const link = new Link('replay', {
  state(deck) {
    if (wanted !== undefined) link.send('seek', { tick: wanted });
    else if (!dragging) Object.assign(position, { min: deck.first, max: deck.last, value: deck.tick });
    wanted = undefined;
    setText('title', deck.title);
    setText('status', deck.tick === deck.last ? deck.ending : status);
    setText('pause', deck.paused ? 'Play' : 'Pause');
    setText('speed', `${deck.speed}×`);
    setText('seat', `Seen by ${deck.viewpoint}`);
    setText('clock', deck.clock);
  },
  view(view) {
    stage.show(view);
    status = view.status;
    show(byId('panel'), view.panel, () => panelOf(view));
  },
  problem: ({ message }) => toast(message, 'bad'),
  connected: (up) => document.body.classList.toggle('offline', !up),
  ended: ({ message }) => toast(message, 'bad'),
});

for (const control of CONTROLS.values()) byId(control).onclick = () => link.send(control);
position.oninput = () => (wanted = position.valueAsNumber);
position.onpointerdown = () => (dragging = true);
position.onpointerup = position.onpointercancel = () => (dragging = false);
document.onkeydown = (event) => {
  const control = CONTROLS.get(event.key);
  if (!control || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  link.send(control);
};

requestAnimationFrame(function frame() {
  requestAnimationFrame(frame);
  stage.draw();
});
