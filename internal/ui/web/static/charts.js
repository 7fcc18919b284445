// The two drawings of the topology page, in CSS pixels.

/** @import {Arrival, Peer, Stance} from './types.js' */
import { FONT, INK, PALETTE, box, line, outline, oval, write } from './art/shapes.js';
import { sharpen } from './dom.js';

export const SPAN_MS = 10000;
const TICK_MS = 40;
const NOTE_ROWS = 3;
const [TEXT, DIM, RED, , GREEN, GOLD, , CYAN] = PALETTE;

/** @typedef {Peer & {fault: string, stance?: Stance}} Member */

/** @param {Member} peer */
const colourOf = ({ role, fault, stance }) => ((fault && !stance) || role === 'away' ? RED : role === 'coordinator' ? GOLD : role === 'backup' ? CYAN : DIM);
/** @param {string} name */
const short = (name) => [...name].slice(0, 10).join('');

/** @param {HTMLCanvasElement} canvas */
function begin(canvas) {
  const { c, width, height, density } = sharpen(canvas);
  c.setTransform(density, 0, 0, density, 0, 0);
  c.clearRect(0, 0, width, height);
  return { c, width: width / density, height: height / density, em: parseFloat(getComputedStyle(canvas).fontSize) };
}

/** @param {HTMLCanvasElement} canvas @param {Member[]} peers in an order that does not change @param {number} now */
export function drawGraph(canvas, peers, now) {
  const { c, width, height, em } = begin(canvas), radius = Math.min(1.6 * em, (height * 1.1) / peers.length);
  const places = peers.map((peer, i) => {
    const angle = (2 * Math.PI * i) / peers.length;
    return { peer, side: Math.sin(angle) < -0.01 ? -1 : 1, x: width / 2 + Math.sin(angle) * Math.min(width / 2 - radius - 4.6 * em, height * 0.7), y: height / 2 - Math.cos(angle) * (height / 2 - radius - 2) };
  });
  const sound = places.filter(({ peer }) => colourOf(peer) !== RED);
  for (const from of sound.filter(({ peer }) => colourOf(peer) !== DIM)) {
    const colour = colourOf(from.peer);
    for (const to of sound.filter((other) => other !== from && (!other.peer.stance || !from.peer.stance || other.peer.stance.branch === from.peer.stance.branch))) {
      c.setLineDash(colour === GOLD ? [] : [4, 6]);
      line(c, `${colour}70`, 1.5, from.x, from.y, to.x, to.y);
      for (const offset of [0, 0.5]) {
        const part = (now / 1200 + offset) % 1;
        oval(c, colour, from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part, 3);
      }
    }
  }
  c.setLineDash([]);
  for (const { peer, side, x, y } of places) {
    const colour = colourOf(peer), lead = colour === GOLD;
    oval(c, lead ? GOLD : INK, x, y, radius);
    c.setLineDash(peer.fault === 'partitioned' ? [5, 4] : []);
    outline(c, peer.fault === 'partitioned' ? RED : colour, 2.5);
    write(c, colour === RED ? '×' : lead ? '★' : colour === CYAN ? '☆' : '•', lead ? INK : colour, x, y + 1, radius * 1.2);
    // Names go outside the ring, where they cross neither a line nor another peer.
    Object.assign(c, { font: `700 ${em * 0.85}px ${FONT}`, textAlign: side < 0 ? 'right' : 'left', fillStyle: TEXT });
    if (peers.length <= 12) c.fillText(short(peer.name), x + side * (radius + em * 0.3), y - (peer.stance?.fork ? em / 2 : 0), 4.2 * em);
    if (peers.length <= 12 && peer.stance?.fork) c.fillText('fork', x + side * (radius + em * 0.3), y + em / 2);
  }
}

/**
 * A lane for each sender with a mark for each tick, and below them the wait before each frame.
 * @param {HTMLCanvasElement} canvas @param {Arrival[]} arrivals @param {Member[]} peers
 * @param {{at: number, text: string}[]} notes @param {number} now
 */
export function drawTimeline(canvas, arrivals, peers, notes, now) {
  const { c, width, height, em } = begin(canvas), left = 6 * em;
  const lanes = peers.filter((peer) => ['coordinator', 'backup'].includes(peer.role) || arrivals.some(({ from }) => from === peer.id));
  const top = (0.2 + NOTE_ROWS * 1.1) * em, bottom = height * 0.66, lane = (bottom - top) / Math.max(lanes.length, 1);
  const xOf = (/** @type {number} */ at) => width - ((now - at) / SPAN_MS) * (width - left);
  const yOf = (/** @type {number} */ wait) => height - Math.min(wait / (3 * TICK_MS), 1) * (height - bottom);
  const mark = Math.max((width - left) / (SPAN_MS / TICK_MS) - 1.5, 1), colours = lanes.map(colourOf);
  lanes.forEach((peer, i) => {
    box(c, '#ffffff0a', left, top + i * lane, width - left, lane * 0.85, 3);
    write(c, short(peer.name), colours[i], left / 2, top + (i + 0.45) * lane, Math.min(em * 0.85, lane));
  });
  let labelled = left;
  arrivals.forEach(({ at, from }, n) => {
    const x = xOf(at), i = lanes.findIndex((peer) => peer.id === from), wait = n ? at - arrivals[n - 1].at : TICK_MS;
    if (x < left) return;
    if (i >= 0) box(c, colours[i], x, top + i * lane, mark, lane * 0.85);
    box(c, wait >= 2 * TICK_MS ? RED : `${GREEN}b0`, x, yOf(wait), mark, height);
    if (wait < 2 * TICK_MS || x - labelled < 4.4 * em) return;
    write(c, `${wait} ms`, RED, x - 2.2 * em, bottom + em * 0.6, em * 0.8);
    labelled = x;
  });
  line(c, '#ffffff50', 1, left, yOf(TICK_MS), width, yOf(TICK_MS));
  write(c, `wait: ${TICK_MS} ms`, DIM, left / 2, yOf(TICK_MS), em * 0.8);
  drawNotes(c, notes.map(({ at, text }) => ({ x: xOf(at), text })).filter(({ x }) => x >= left), height, em);
}

/**
 * Writes each note to the left of its line, newest first, in a row that has space. One that finds none keeps only its line.
 * @param {CanvasRenderingContext2D} c @param {{x: number, text: string}[]} notes @param {number} height @param {number} em
 */
function drawNotes(c, notes, height, em) {
  const freeUntil = Array(NOTE_ROWS).fill(Infinity);
  Object.assign(c, { font: `700 ${em * 0.85}px ${FONT}`, textAlign: 'right', textBaseline: 'middle' });
  for (const { x, text } of [...notes].reverse()) {
    const row = freeUntil.findIndex((edge) => x < edge), y = (0.55 + (row < 0 ? NOTE_ROWS : row) * 1.1) * em;
    line(c, '#ffffff80', 1, x, y - em * 0.4, x, height);
    if (row < 0) continue;
    c.fillStyle = TEXT;
    const { width } = c.measureText(text);
    c.fillText(text, Math.max(x - em * 0.3, width), y);
    freeUntil[row] = x - width - em;
  }
}
