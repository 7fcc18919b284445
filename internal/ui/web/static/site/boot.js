// Runs first in each of a client's pages. It opens the line to the page around it, and tells that what is thrown.
(() => {
  const { port1, port2 } = new MessageChannel();
  Object.assign(globalThis, { understudyPort: port1 });
  parent.postMessage('understudy', '*', [port2]);

  /** @param {unknown} error @param {string} place */
  const tell = (error, place) => port1.postMessage({ threw: String(error), stack: `${error instanceof Error ? error.stack : ''}\n${place}` });
  addEventListener('error', ({ error, message, filename, lineno }) => tell(error ?? message, `${filename}:${lineno}:0`));
  addEventListener('unhandledrejection', ({ reason }) => reason?.name === 'NotAllowedError' || tell(reason, '')); // Sound must wait for a tap.

  // An author's own machine has these and a phone on the LAN does not, so a game that used them would break only at the party.
  /** @type {[object | undefined, string][]} */
  const secureOnly = [
    [globalThis, 'caches cookieStore AudioWorklet AudioWorkletNode AudioDecoder VideoDecoder ImageDecoder SubtleCrypto GPU'],
    [Navigator.prototype, 'serviceWorker gpu clipboard locks storage wakeLock mediaDevices xr share keyboard'],
    [Crypto.prototype, 'subtle randomUUID'], [globalThis.BaseAudioContext?.prototype, 'audioWorklet'],
    // WebRTC is shut anyway, but Chromium ends the process of a frame that tries it, which may be the page's too.
    [globalThis, 'RTCPeerConnection webkitRTCPeerConnection'],
  ];
  for (const [holder, names] of secureOnly) for (const name of names.split(' ')) Reflect.deleteProperty(holder ?? {}, name);
  // Cookies ignore ports, so they would be shared with the page and with other programs.
  Object.defineProperty(Document.prototype, 'cookie', { get: () => '', set() {} });
  Object.defineProperty(globalThis, 'isSecureContext', { value: false });
})();
