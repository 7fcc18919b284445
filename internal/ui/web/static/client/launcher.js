// Runs in the one frame that comes from the server, and stays there. It starts each client in a frame of its own,
// which inherits this one's policies but not its origin. So a client can start after the server has gone.

/** @type {HTMLIFrameElement | undefined} */
let running;

addEventListener('message', ({ source, data, ports }) => {
  if (source !== parent) return;
  running?.remove();
  running = undefined;
  if (!data) return;
  // eslint-disable-next-line no-restricted-properties -- It is the server's own markup.
  const srcdoc = `<!doctype html>${document.querySelector('template')?.innerHTML}`;
  const frame = Object.assign(document.createElement('iframe'), { title: 'The game', allow: 'autoplay *; gamepad *', srcdoc });
  frame.sandbox.add('allow-scripts');
  frame.addEventListener('load', () => {
    frame.contentWindow?.postMessage(data, '*', [...ports, ...data.values()]);
    if (document.hasFocus()) frame.focus();
  }, { once: true });
  document.body.append(frame);
  running = frame;
});

addEventListener('focus', () => setTimeout(() => running?.focus()));
