// node world-server.js IP WORLD: a room that holds a world of objects. It prints its address.
import { Room, Server } from '@colyseus/core';
import { Encoder, schema, t } from '@colyseus/schema';
import { WebSocketTransport } from '@colyseus/ws-transport';
import { play } from './world.js';

const [ip, described] = process.argv.slice(2);
/** @type {import('./world.js').World} */
const world = JSON.parse(described);
const words = world.Bytes / 4;

Encoder.BUFFER_SIZE = 1 << 20;
// A small object is a schema of its own, as a game would have it. A large one is an array.
const fields = ['at', 'a', 'b', 'c', 'd'];
const Body = schema(Object.fromEntries(fields.map((name) => [name, t.uint32()])), 'Body');
const State = schema({ bodies: t.array(Body), blob: t.array('uint32') }, 'State');

class WorldRoom extends Room {
  onCreate() {
    const state = this.state = new State();
    const small = words === fields.length;
    for (let i = 0; i < (small ? world.Count : words); i++) {
      if (small) state.bodies.push(new Body());
      else state.blob.push(0);
    }
    /** @type {(object: number, word: number, value: number) => void} */
    const set = (object, word, value) => {
      if (small) state.bodies[object][fields[word]] = value;
      else state.blob[word] = value;
    };
    // Each change is passed on at once, and waits for no patch timer.
    this.patchRate = null;
    if (!world.AtPlayer) play(world, set, () => this.broadcastPatch());
    this.onMessageBytes(0, (_client, bytes) => {
      new Uint32Array(Uint8Array.from(bytes).buffer).forEach((value, i) => set(Math.floor(i / words), i % words, value));
      this.broadcastPatch();
    });
  }
}

const transport = new WebSocketTransport({ pingInterval: 0, perMessageDeflate: false, maxPayload: 1 << 20 });
const server = new Server({ transport, greet: false });
server.define('world', WorldRoom);
await server.listen(0, ip);
console.log(`http://${ip}:${transport.server.address().port}`);
