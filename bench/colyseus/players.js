// node players.js URL COUNT MILLISECONDS: players who each send four inputs a second.
// It prints "ready", and at the end how many nanoseconds each input took to reach all the others.
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@colyseus/sdk';

const [url, count, length] = process.argv.slice(2);
const rooms = [];
while (rooms.length < Number(count)) {
  rooms.push(await new Client(url).joinOrCreate('tally')); // One at a time, so seats follow this order.
}
await sleep(500);

/** @type {{at: number, seen: number}[][]} */
const sent = rooms.map(() => []);
/** @type {number[]} */
const samples = [];
rooms.forEach((room, own) => {
  const shown = rooms.map(() => 0);
  room.onStateChange((state) => state.counts.forEach((inputs, seat) => {
    for (; seat !== own && shown[seat] < inputs; shown[seat]++) {
      const input = sent[seat][shown[seat]];
      if (++input.seen === rooms.length - 1) samples.push(Math.round((performance.now() - input.at) * 1e6));
    }
  }));
});
console.log('ready');

const end = performance.now() + Number(length);
await Promise.all(rooms.map(async (room, seat) => {
  while (performance.now() < end) {
    await sleep(Math.random() * 500);
    sent[seat].push({ at: performance.now(), seen: 0 });
    room.send(0, Math.floor(Math.random() * 4));
  }
}));
for (let waited = 0; samples.length < sent.flat().length; waited += 40) {
  if (waited > 60_000) throw new Error('some inputs never arrived');
  await sleep(40);
}
console.log(JSON.stringify(samples));
