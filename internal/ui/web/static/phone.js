// What keeps a phone in the game.
import { el } from './dom.js';

const REPAINT_MS = 1000;

/** Keeps the screen from locking. Plain HTTP has no wake lock, but browsers also stay awake for a video, so this plays one of the page's background. */
export class Awake {
  /** @type {(() => void) | undefined} */
  #stop;

  constructor() {
    // A hidden page loses its lock, and a video may need a tap. It is asked for again with the next status.
    document.addEventListener('visibilitychange', () => this.keep(false));
    addEventListener('pointerup', () => document.querySelector('video')?.play().catch(() => {}));
  }

  /** @param {boolean} wanted */
  keep(wanted) {
    if (wanted && !document.hidden) {
      this.#stop ??= navigator.wakeLock ? lock() : playVideo();
    } else {
      this.#stop?.();
      this.#stop = undefined;
    }
  }
}

function lock() {
  const held = navigator.wakeLock.request('screen').catch(() => {}); // A phone that is saving power may refuse.
  return () => void held.then((sentinel) => sentinel?.release());
}

function playVideo() {
  const canvas = Object.assign(el('canvas', ''), { width: 16, height: 16 }), pen = canvas.getContext('2d');
  if (!pen || !canvas.captureStream) return () => {};
  const video = Object.assign(el('video', ''), { id: 'awake', muted: true, playsInline: true, ariaHidden: 'true', srcObject: canvas.captureStream() });
  pen.fillStyle = getComputedStyle(document.body).backgroundColor;
  const paint = () => pen.fillRect(0, 0, canvas.width, canvas.height), timer = setInterval(paint, REPAINT_MS);
  document.body.append(video);
  paint();
  video.play().catch(() => {});
  return () => {
    clearInterval(timer);
    video.remove();
  };
}

/** Stops a pull to refresh where CSS cannot, as before iOS 16: a finger may drag down only what has further to scroll. */
export function stopPulls() {
  let from = 0;
  addEventListener('touchstart', ({ touches }) => (from = touches[0].clientY), { passive: true });
  addEventListener('touchmove', (event) => {
    const scrolls = event.composedPath().some((part) => part instanceof Element && part.scrollTop > 0);
    if (document.body.dataset.screen === 'room' && event.touches.length === 1 && event.touches[0].clientY > from && !scrolls && event.cancelable) event.preventDefault();
  }, { passive: false });
}
