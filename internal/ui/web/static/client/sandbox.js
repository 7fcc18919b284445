import { byId } from '../dom.js';

/** The frame in which clients run, one at a time. Its inside is launcher.js. */
export class Sandbox {
  frame = Object.assign(document.createElement('iframe'), { title: 'The game', allow: 'autoplay *; gamepad *', src: '/sandbox', hidden: true });
  /** @type {Promise<unknown>} */
  loaded = new Promise((resolve) => this.frame.addEventListener('load', resolve, { once: true }));

  constructor() {
    this.frame.sandbox.add('allow-scripts');
    byId('board').after(this.frame); // It must not be moved again, which would reload it.
  }

  /** Starts a client, and returns the line to it. @param {Map<string, ArrayBuffer>} files */
  run(files) {
    const { port1, port2 } = new MessageChannel();
    this.frame.contentWindow?.postMessage(files, '*', [port2, ...files.values()]);
    Object.assign(this.frame, { id: 'client', hidden: false });
    return port1;
  }

  stop() {
    this.frame.contentWindow?.postMessage(null, '*');
    Object.assign(this.frame, { id: '', hidden: true });
  }
}
