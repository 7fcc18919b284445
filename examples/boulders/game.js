// Boulders: up to four push stones into the well for a minute. The big ones need two.
// There is no module. Each page simulates the objects that it owns, and goes on with any that it gains.
import { onControls, room, world } from 'understudy';

const ARENA = 100, WELL = 17, ROUND = 60, BREAK = 6, STEP = 1 / 120;
const THRUST = 260, STIFFNESS = 150, DELAY_MS = 40;
const KINDS = {
  pusher: { radius: 6, mass: 1, drag: 3.2, grip: 0, worth: 0 },
  pebble: { radius: 5, mass: 0.6, drag: 0.7, grip: 4, worth: 1 },
  boulder: { radius: 12, mass: 5, drag: 7, grip: 0.8 * THRUST, worth: 5 },
};
const STONES = ['boulder 0', 'boulder 1', ...[0, 1, 2, 3, 4, 5].map((n) => `pebble ${n}`)];

/** @typedef {{id: string, kind: typeof KINDS.pusher, mine: boolean, x: number, y: number, vx: number, vy: number}} Body */
const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector('canvas'));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
/** @type {{x: number, y: number, worth: number, at: number}[]} */
let splashes = [];
let stick = { x: 0, y: 0 }, lastFrame = 0, grabbedAt = 0;
/** Where this player last stood, so that it comes back there after a stall. @type {number[] | undefined} */
let lastPlace;
onControls({ stick: true }, (controls) => (stick = controls));

// Every object is a few floats. A body is x, y, vx and vy, and "round" is the time, the score and the best score.
const floats = (/** @type {Uint8Array} */ data) => [...new Float32Array(data.buffer, 0, data.length >> 2)];
const put = (/** @type {string} */ id, /** @type {number[]} */ values) => world.set(id, new Float32Array(values));
const onRing = (/** @type {number} */ radius, turn = Math.random()) => [radius * Math.cos(turn * 2 * Math.PI), radius * Math.sin(turn * 2 * Math.PI), 0, 0];
const wellAt = (/** @type {number} */ time) => ({ x: 34 * Math.sin(time / 7), y: 34 * Math.sin(time / 11) });
const apart = (/** @type {{x: number, y: number}} */ a, /** @type {{x: number, y: number}} */ b) => Math.hypot(a.x - b.x, a.y - b.y);

/** Our own objects are as we left them, or as their last owner did. The others are interpolated. @returns {Body[]} */
function readBodies() {
  return world.all().flatMap(({ id, mine, data, previous, age, previousAge }) => {
    const kind = KINDS[/** @type {keyof KINDS} */ (id.split(' ')[0])], to = floats(data), from = floats(previous);
    const jumped = Math.hypot(to[0] - from[0], to[1] - from[1]) > 25;
    const along = mine || jumped ? 1 : Math.min(Math.max((previousAge - DELAY_MS) / Math.max(previousAge - age, 1), 0), 2);
    const [x, y, vx, vy] = to.map((value, i) => from[i] + (value - from[i]) * along);
    return kind ? [{ id, kind, mine, x, y, vx, vy }] : [];
  });
}

/** Contacts are springs, so each side of one can work out its own half. @param {Body} body @param {Body[]} bodies @param {{x: number, y: number}} push */
function step(body, bodies, push) {
  const { radius, mass, drag, grip } = body.kind;
  let fx = push.x * THRUST - body.vx * drag, fy = push.y * THRUST - body.vy * drag;
  for (const other of bodies) {
    const distance = apart(body, other), overlap = Math.min(radius + other.kind.radius - distance, 5);
    if (overlap <= 0 || distance === 0) continue;
    fx += (body.x - other.x) / distance * overlap * STIFFNESS;
    fy += (body.y - other.y) / distance * overlap * STIFFNESS;
  }
  // Stones turn back short of the wall, which leaves room to get behind them.
  const out = Math.hypot(body.x, body.y), beyond = out + radius - (body.kind.worth ? ARENA - 11 : ARENA);
  if (beyond > 0) [fx, fy] = [fx - body.x / out * beyond * 2 * STIFFNESS, fy - body.y / out * beyond * 2 * STIFFNESS];
  const vx = body.vx + fx / mass * STEP, vy = body.vy + fy / mass * STEP;
  const kept = Math.max(1 - grip / mass * STEP / (Math.hypot(vx, vy) || 1), 0);
  Object.assign(body, { vx: vx * kept, vy: vy * kept, x: body.x + vx * kept * STEP, y: body.y + vy * kept * STEP });
}

/** Whoever owns "round" keeps the clock and the score, and sees that every stone exists. @param {number[]} round @param {number} elapsed @param {number} scored */
function keepRound([time, score, best], elapsed, scored) {
  const restarts = (time + elapsed) % (ROUND + BREAK) < time % (ROUND + BREAK);
  put('round', [time + elapsed, restarts ? 0 : score + scored, Math.max(best, score)]);
  STONES.forEach((id, i) => world.get(id) || put(id, onRing(70, (i * 3 + 0.5) / STONES.length)));
}

/** @param {Body[]} bodies @param {number} seat @param {number} time @param {number} elapsed */
function simulate(bodies, seat, time, elapsed) {
  const own = bodies.filter(({ mine }) => mine), me = own.find(({ id }) => id === `pusher ${seat}`);
  for (let left = elapsed; left > STEP / 2; left -= STEP) for (const body of own) step(body, bodies, body === me ? stick : { x: 0, y: 0 });
  for (const body of own) {
    const { id, kind, x, y, vx, vy } = body, sinks = kind.worth && time % (ROUND + BREAK) < ROUND && apart(body, wellAt(time)) < WELL - 3;
    if (sinks) world.tell('everyone', new Float32Array([x, y, kind.worth]));
    if (kind.worth || body === me) put(id, sinks ? onRing(74) : [x, y, vx, vy]);
    else world.remove(id); // We have inherited the pusher of a player who has gone.
  }
  if (!me) return;
  lastPlace = [me.x, me.y, 0, 0];
  // To own the pebble that we are about to hit makes it answer at once.
  const rivals = bodies.filter((body) => !body.kind.worth && body !== me);
  const near = bodies.find((body) => body.kind === KINDS.pebble && !body.mine && apart(body, me) < 28 && rivals.every((rival) => apart(body, rival) > 28));
  if (!near || lastFrame - grabbedAt < 250) return;
  grabbedAt = lastFrame;
  world.take(near.id);
}

/** @param {number} now */
function frame(now) {
  requestAnimationFrame(frame);
  const { seat, complete, messages } = world.poll(), elapsed = Math.min((now - lastFrame) / 1000, 0.25);
  const sunk = messages.map(({ data }) => floats(data)).map(([x, y, worth]) => ({ x, y, worth, at: now }));
  splashes = [...splashes.filter(({ at }) => now - at < 900), ...sunk];
  lastFrame = now;
  const bodies = readBodies(), round = world.get('round'), numbers = round ? floats(round.data) : [0, 0, 0];
  if (complete && seat >= 0 && room.playing && !room.paused) {
    if (!round || round.mine) keepRound(numbers, elapsed, sunk.reduce((sum, { worth }) => sum + worth, 0));
    if (!world.get(`pusher ${seat}`)) put(`pusher ${seat}`, lastPlace ?? onRing(40, seat / 4));
    simulate(bodies, seat, numbers[0], elapsed);
  }
  draw(bodies, numbers, seat);
}
requestAnimationFrame(frame);

/** @param {{x: number, y: number}} at @param {number} radius @param {string} inner @param {string} outer */
function disc({ x, y }, radius, inner, outer, light = 0.35) {
  const fill = pen.createRadialGradient(x - radius * light, y - radius * light, 0, x, y, radius);
  fill.addColorStop(0, inner);
  fill.addColorStop(1, outer);
  pen.fillStyle = fill;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

/** @param {{x: number, y: number}} at @param {number} radius @param {string} colour @param {number} width */
function ring({ x, y }, radius, colour, width, from = -0.25, turns = 1) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineCap: 'round' });
  pen.beginPath();
  pen.arc(x, y, radius, from * 2 * Math.PI, (from + turns) * 2 * Math.PI);
  pen.stroke();
}

/** @param {string} text @param {number} x @param {number} y @param {number} size @param {string} colour */
function write(text, x, y, size, colour) {
  Object.assign(pen, { font: `800 ${size}px system-ui, sans-serif`, textAlign: 'center', textBaseline: 'middle', fillStyle: colour });
  pen.fillText(text, x, y);
}

/** @param {Body[]} bodies @param {number[]} round @param {number} seat */
function draw(bodies, [time, score, best], seat) {
  const [width, height] = [innerWidth, innerHeight].map((size) => Math.round(size * devicePixelRatio)), scale = Math.min(width, height) / 212;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  pen.resetTransform();
  pen.clearRect(0, 0, width, height);
  pen.setTransform(scale, 0, 0, scale, width / 2, height / 2);
  const middle = { x: 0, y: 0 }, well = wellAt(time), left = ROUND - time % (ROUND + BREAK);
  disc(middle, ARENA, '#27305c', '#161a38', 0);
  for (const radius of [30, 60, 89]) ring(middle, radius, '#ffffff0c', 0.6);
  ring(middle, ARENA + 2, '#2c3566', 3);
  if (left > 0) ring(middle, ARENA + 2, left < 10 ? '#ff8787' : '#66d9e8', 3, -0.25, left / ROUND);
  disc(well, WELL * 1.8, '#22b8cfaa', '#22b8cf00', 0);
  disc(well, WELL, '#000', '#0b3a4a', 0);
  for (const arm of [0, 1, 2]) ring(well, WELL - arm * 4, '#66d9e8', 1.2 - arm * 0.35, lastFrame / (2400 - arm * 700) + arm / 3, 0.7);
  for (const body of bodies) {
    const { radius, worth } = body.kind, number = Number(body.id.split(' ')[1]), player = room.players.find((other) => other.seat === number);
    disc({ x: body.x + 1, y: body.y + 2 }, radius * 1.3, '#000c', '#0000', 0);
    disc(body, radius, worth > 1 ? '#e5c9ff' : '#fff', worth > 1 ? '#6741d9' : worth ? '#7b86a8' : player?.colour ?? '#7b86a8');
    if (worth > 1) write(String(worth), body.x, body.y + 0.5, 11, '#2b1670');
    if (worth) continue;
    if (number === seat) ring(body, radius + 2, '#fff', 0.8);
    write(player?.name ?? '', body.x, body.y - 12, 6, '#fffd');
  }
  for (const { x, y, worth, at } of splashes) {
    const spent = (lastFrame - at) / 900;
    pen.globalAlpha = 1 - spent;
    for (let i = 0; i < 12; i++) ring({ x, y }, 8 + spent * (22 + 5 * worth), '#ffe066', 2, i / 12, 0.02);
    write(`+${worth}`, x, y - 10 - spent * 18, 12, '#ffe066');
    pen.globalAlpha = 1;
  }
  write(String(score), -88, -92, 18, '#fff');
  write(`best ${best}`, -88, -79, 6, '#9aa3d0');
  write(String(Math.max(Math.ceil(left), 0)), 88, -92, 18, left < 10 ? '#ff8787' : '#66d9e8');
  if (left <= 0) write(score >= best && score ? `A record: ${score}!` : `You sank ${score}`, 0, -56, 16, '#ffe066');
  else if (!score && room.playing) write('Push stones into the well. Big ones need two.', 0, 52, 6.5, '#c5cbf0');
}
