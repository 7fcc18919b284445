// node world-players.js URL WORLD WARM_UP MILLISECONDS: three readers of a world, and its owner if that is a player.
// It prints "ready" after the warm-up, and at the end a sight of objects.go.
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@colyseus/sdk';
import { now, play } from './world.js';

const [url, described, warmUp, length] = process.argv.slice(2);
/** @type {import('./world.js').World} */
const world = JSON.parse(described);
const first = await new Client(url).create('world');
const join = () => new Client(url).joinById(first.roomId);
const readers = [first, ...await Promise.all([join(), join()])];
if (world.AtPlayer) {
  const owner = await join(), words = world.Bytes / 4, all = new Uint32Array(world.Count * words);
  play(world, (object, word, value) => { all[object * words + word] = value; }, () => owner.sendBytes(0, new Uint8Array(all.buffer)));
}
await sleep(Number(warmUp));
console.log('ready');

// All objects change in one patch, so the first stands for them.
const setAt = () => readers.map(({ state }) => state.bodies[0]?.at ?? state.blob[0]);
/** @type {number[]} */
const ages = [];
let updates = 0, last = setAt();
for (const end = performance.now() + Number(length); performance.now() < end; await sleep(5)) {
  const seen = setAt();
  seen.forEach((at, reader) => {
    ages.push(((now() - at) >>> 0) * 10_000);
    if (at !== last[reader]) updates += world.Count;
  });
  last = seen;
}
console.log(JSON.stringify({ Updates: updates, Ages: ages, ImportantAges: ages }));
