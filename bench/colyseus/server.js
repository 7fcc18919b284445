// node server.js IP: a room that counts each player's inputs. It prints its address.
import { Room, Server } from '@colyseus/core';
import { schema, t } from '@colyseus/schema';
import { WebSocketTransport } from '@colyseus/ws-transport';

const Tally = schema({ counts: t.array('uint16') }, 'Tally');

class TallyRoom extends Room {
  onCreate() {
    this.state = new Tally();
    this.patchRate = 40;
    this.onMessage(0, (client) => this.state.counts[client.userData]++);
  }

  /** @param {import('@colyseus/core').Client} client */
  onJoin(client) {
    client.userData = this.state.counts.push(0) - 1;
  }
}

const [ip] = process.argv.slice(2);
// ws turns Nagle's algorithm off. Pings are off too, so that loss ends no connection.
const transport = new WebSocketTransport({ pingInterval: 0, perMessageDeflate: false });
const server = new Server({ transport, greet: false });
server.define('tally', TallyRoom);
await server.listen(0, ip);
console.log(`http://${ip}:${transport.server.address().port}`);
