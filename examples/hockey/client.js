// Hockey's own client: it draws the table, makes its sounds, and sends the player's hand.
import { onControls, onEffect, onFrame, room, send } from 'understudy';

// These are the rules' own, in millimetres.
const HALF_LENGTH = 1000, HALF_WIDTH = 550, HALF_GOAL = 200, PUCK = 40, MALLET = 65;
const RAIL = 50, TRAIL_MS = 200, SPARK_MS = 450;
const COLOURS = ['#ff5470', '#38b6ff'];

/** @typedef {{x: number, y: number}} Point */

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector('canvas'));
const c = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
/** From the table to the canvas. */
let camera = new DOMMatrix();
/** @type {(Point & {at: number})[]} */
let trail = [];
/** @type {(Point & {angle: number, reach: number, colour: string, at: number})[]} */
let sparks = [];
/** The table as it was last drawn, and where its puck was before the serve. */
let table = { x: 0, y: 0, dx: 0, dy: 0 }, lastInPlay = table;
let goalAt = -Infinity, scorer = 0;

/** On an upright screen the table turns, so that the player's own goal is at the bottom. @param {number} seat */
function aimCamera(seat) {
  const width = Math.round(innerWidth * devicePixelRatio), height = Math.round(innerHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const scale = Math.min(Math.max(width, height) / (HALF_LENGTH + 2 * RAIL), Math.min(width, height) / (HALF_WIDTH + RAIL)) / 2;
  camera = new DOMMatrix().translate(width / 2, height / 2).rotate(width >= height ? 0 : seat % 2 === 1 ? 90 : -90).scale(scale || 1);
  c.reset();
  c.setTransform(camera);
}

/** @param {Point} at @param {number} radius @param {string} fill */
function disc({ x, y }, radius, fill, rim = '', width = 8) {
  c.beginPath();
  c.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(c, { fillStyle: fill, strokeStyle: rim, lineWidth: width });
  c.fill();
  if (rim) c.stroke();
}

/** Text stays upright, however the table is turned. @param {string} text @param {Point} at @param {number} size @param {string} fill */
function write(text, { x, y }, size, fill, below = 0) {
  c.save();
  c.translate(x, y);
  c.rotate(-Math.atan2(camera.b, camera.a));
  Object.assign(c, { font: `800 ${size}px system-ui, sans-serif`, textAlign: 'center', textBaseline: 'middle', fillStyle: fill });
  c.fillText(text, 0, below);
  c.restore();
}

/** @param {number[]} score */
function drawTable(score) {
  const ice = c.createLinearGradient(-HALF_LENGTH, 0, HALF_LENGTH, 0);
  ['#33203f', '#171c3c', '#12304f'].forEach((colour, i) => ice.addColorStop(i / 2, colour));
  c.beginPath();
  c.roundRect(-HALF_LENGTH - 10, -HALF_WIDTH - 10, 2 * HALF_LENGTH + 20, 2 * HALF_WIDTH + 20, PUCK + 10);
  Object.assign(c, { fillStyle: ice, strokeStyle: '#8f9bff', lineWidth: 20 });
  c.fill();
  c.stroke();
  c.save();
  c.clip();
  c.fillStyle = '#ffffff26';
  c.fillRect(-4, -HALF_WIDTH, 8, 2 * HALF_WIDTH);
  disc({ x: 0, y: 0 }, 170, '#171c3c', '#ffffff26');
  COLOURS.forEach((colour, team) => disc({ x: (2 * team - 1) * HALF_LENGTH, y: 0 }, HALF_GOAL + 70, `${colour}14`, `${colour}66`));
  c.restore();
  COLOURS.forEach((colour, team) => {
    const side = 2 * team - 1;
    write(String(score[team]), { x: side * 450, y: 0 }, 400, `${colour}30`);
    c.fillStyle = colour;
    c.fillRect(side * HALF_LENGTH, -HALF_GOAL - PUCK / 2, side * RAIL, 2 * HALF_GOAL + PUCK);
  });
}

/** A thing that has jumped, as the puck does at a serve, does not glide. @param {Point | undefined} from @param {Point} to @param {number} fraction */
function between(from, to, fraction) {
  if (!from || Math.hypot(to.x - from.x, to.y - from.y) > 300) return to;
  return { x: from.x + (to.x - from.x) * fraction, y: from.y + (to.y - from.y) * fraction };
}

/** @param {Point} from @param {number} count @param {number} most @param {string} colour */
function burst({ x, y }, count, most, colour) {
  for (let i = 0; i < count; i++) sparks.push({ x, y, colour, angle: 2 * Math.PI * Math.random(), reach: most * (0.3 + Math.random()), at: performance.now() });
}

/** @param {Point} puck */
function drawTrail({ x, y }) {
  const now = performance.now();
  trail = [...trail.filter(({ at }) => now - at < TRAIL_MS && at > goalAt), { x, y, at: now }];
  c.beginPath();
  for (const point of [...trail].reverse()) { // Each stroke is longer and thinner than the last.
    c.lineTo(point.x, point.y);
    Object.assign(c, { strokeStyle: '#ffe27a12', lineCap: 'round', lineJoin: 'round', lineWidth: 2 * PUCK * (1 - (now - point.at) / TRAIL_MS) });
    c.stroke();
  }
}

function drawSparks() {
  sparks = sparks.filter(({ at }) => performance.now() - at < SPARK_MS);
  for (const { x, y, angle, reach, colour, at } of sparks) {
    const left = Math.max(1 - (performance.now() - at) / SPARK_MS, 0), flown = reach * (1 - left ** 2);
    c.globalAlpha = left;
    disc({ x: x + flown * Math.cos(angle), y: y + flown * Math.sin(angle) }, 3 + 7 * left, colour);
  }
}

/** A knock on a rail decides nothing, so it needs no cue from the rules. @param {any} now */
function hearRails(now) {
  const offSide = now.dy * table.dy < 0 && Math.abs(now.y) > HALF_WIDTH - 3 * PUCK, offEnd = now.dx * table.dx < 0 && Math.abs(now.x) > HALF_LENGTH - 3 * PUCK;
  if (offSide || offEnd) {
    beep(190, 0.06, Math.min(0.05 + Math.hypot(now.dx, now.dy) / 150, 0.3));
    burst(now, 4, 70, '#8f9bff');
  }
  table = now;
  if (now.dx || now.dy) lastInPlay = now;
}

onFrame(({ state: { SMSG_TABLE: now }, previous: { SMSG_TABLE: then }, fraction, seat }) => {
  const sinceGoal = (performance.now() - goalAt) / 900;
  aimCamera(seat);
  if (sinceGoal < 0.3) c.translate(Math.sin(sinceGoal * 90) * 40 * (0.3 - sinceGoal), 0);
  drawTable([now.red, now.blue]);
  const puck = between({ x: then.x, y: then.y }, { x: now.x, y: now.y }, fraction);
  drawTrail(puck);
  hearRails(now);
  disc(puck, PUCK - 4, '#ffe27a', '#fffbe8');
  for (const mallet of now.mallets) {
    const at = between(then.mallets.find((/** @type {{seat: number}} */ old) => old.seat === mallet.seat), mallet, fraction), colour = COLOURS[mallet.seat % 2];
    disc(at, MALLET + 16, `${colour}30`);
    disc(at, MALLET - 4, colour, mallet.seat === seat ? '#fff' : colour);
    disc(at, MALLET * 0.62, '#00000040');
    disc(at, MALLET * 0.36, colour, '#ffffff70', 5);
    write(room.players.find((player) => player.seat === mallet.seat)?.name ?? '', at, 38, '#ffffffb0', MALLET + 44);
  }
  c.globalAlpha = Math.max(1 - sinceGoal ** 3, 0);
  if (sinceGoal < 1) write('GOAL', { x: 0, y: 0 }, 200 + 80 * sinceGoal, COLOURS[scorer]);
  drawSparks();
});

// A browser may allow sound only after a touch or a key.
const audio = new AudioContext();
for (const kind of ['pointerdown', 'pointerup', 'keydown']) addEventListener(kind, () => audio.resume());

/** A controller leaves the sound to the shared screen. @param {number} pitch @param {number} seconds @param {number} volume */
function beep(pitch, seconds, volume, delay = 0) {
  if (audio.state !== 'running' || room.mode === 'controller' || room.muted) return;
  const tone = new OscillatorNode(audio, { type: 'triangle', frequency: pitch }), fade = new GainNode(audio), start = audio.currentTime + delay;
  fade.gain.setValueAtTime(volume, start).exponentialRampToValueAtTime(0.001, start + seconds);
  tone.connect(fade).connect(audio.destination);
  tone.start(start);
  tone.stop(start + seconds);
}

onEffect((name) => {
  if (name === 'win') {
    [goalAt, scorer] = [performance.now(), lastInPlay.x > 0 ? 0 : 1];
    burst(lastInPlay, 60, 500, COLOURS[scorer]);
    [523, 659, 784, 1047].forEach((pitch, i) => beep(pitch, 0.3, 0.25, i * 0.08));
  } else {
    burst(table, 8, 130, '#ffe27a');
    beep(600 + Math.random() * 150, 0.07, 0.3);
  }
});

canvas.onpointermove = canvas.onpointerdown = (/** @type {PointerEvent} */ { clientX, clientY }) => {
  const { x, y } = camera.inverse().transformPoint({ x: clientX * devicePixelRatio, y: clientY * devicePixelRatio });
  send({ op: 'CMSG_AIM', x: Math.round(x), y: Math.round(y) });
};

// A push is on the screen, and the table may be turned.
onControls({ stick: true, ownTouch: true }, ({ x: right, y: down }) => {
  const turn = room.mode === 'controller' ? 0 : Math.atan2(camera.b, camera.a), cos = 100 * Math.cos(turn), sin = 100 * Math.sin(turn);
  send({ op: 'CMSG_PUSH', x: Math.round(right * cos + down * sin), y: Math.round(down * cos - right * sin) });
});
