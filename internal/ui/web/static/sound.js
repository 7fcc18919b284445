/** @import {View} from './types.js' */
import { device, tab } from './memory.js';

/** @typedef {[wave: OscillatorType | 'noise', fromHz: number, toHz: number, start: number, seconds: number, gain: number]} Note */

/** @param {OscillatorType} wave @param {number} pace @param {number[]} pitches @returns {Note[]} */
const tune = (wave, pace, pitches) => pitches.map((hz, i) => [wave, hz, hz, i * pace, pace * 1.8, 0.16]);

/** @type {Map<string, Note[]>} */
const SOUNDS = new Map(Object.entries(/** @type {Record<string, Note[]>} */ ({
  stone: [['noise', 5000, 1500, 0, 0.04, 0.5], ['sine', 420, 190, 0, 0.09, 0.4]],
  win: tune('triangle', 0.11, [523, 659, 784, 1047, 784, 1047]),
  end: tune('triangle', 0.16, [440, 392, 330]),
  start: tune('square', 0.12, [392, 392, 784]),
  plant: [['sine', 260, 90, 0, 0.12, 0.45]],
  blast: [['noise', 2200, 80, 0, 0.55, 0.7], ['sine', 110, 32, 0, 0.4, 0.6]],
  pickup: tune('square', 0.05, [988, 1319]),
  death: [['sawtooth', 520, 60, 0, 0.5, 0.18]],
  alarm: tune('square', 0.15, [880, 622, 880, 622]),
  relic: tune('triangle', 0.07, [659, 784, 988, 1319, 1568, 1976]),
  card: [['noise', 6000, 900, 0, 0.07, 0.5], ['sine', 200, 110, 0.02, 0.07, 0.3]],
  deal: [['noise', 1200, 5000, 0, 0.12, 0.3]],
  shuffle: [0, 1, 2, 3, 4, 5, 6].map((i) => ['noise', 5000, 1800, i * 0.055, 0.05, 0.35]),
  turn: tune('sine', 0.09, [659, 880]),
  tick: [['sine', 1200, 900, 0, 0.05, 0.3]],
  ding: [['sine', 1319, 1319, 0, 0.5, 0.25], ['sine', 2637, 2637, 0, 0.25, 0.08]],
  vote: [['sine', 330, 740, 0, 0.1, 0.35]],
  reveal: [['noise', 300, 5000, 0, 0.3, 0.15], ...tune('triangle', 0.08, [392, 494, 587, 784])],
  slow: [['sawtooth', 240, 90, 0, 0.3, 0.14]],
  fast: [['triangle', 300, 1400, 0, 0.25, 0.22]],
})));
const UNKNOWN = tune('sine', 0.06, [660]);
const REMEMBERED = 1024;

/** Picks out the cues not heard before. A rollback may withdraw one and bring it back: it still counts once. */
export class Cues {
  /** @type {Set<string>} */
  #heard = new Set();
  #started = false;

  /** @param {Pick<View, 'run' | 'cues'>} view */
  fresh(view) {
    const sounds = [];
    for (const cue of view.cues) {
      const id = `${view.run}/${cue.id}`;
      if (!this.#heard.delete(id) && this.#started) sounds.push(cue.sound);
      this.#heard.add(id);
    }
    for (const oldest of this.#heard) {
      if (this.#heard.size <= REMEMBERED) break;
      this.#heard.delete(oldest);
    }
    this.#started = true; // What the first view holds happened before the page loaded.
    return sounds;
  }
}

/** Makes every sound from oscillators, so there are no files to fetch. */
export class Speaker {
  muted = device.get('muted') === 'yes';
  /** @type {{audio: AudioContext, out: AudioNode, noise: AudioBuffer} | undefined} */
  #rig;

  constructor() {
    // Browsers allow sound only after a gesture.
    for (const gesture of ['keydown', 'pointerup']) addEventListener(gesture, () => setTimeout(() => this.#wake(), 100));
    if (tab.get('mode') === 'screen') this.#wake(); // Nobody may ever touch a television, and its browser may allow it all the same.
  }

  /** The browser waits for a gesture. */
  get blocked() {
    return !this.muted && this.#rig?.audio.state !== 'running';
  }

  toggle() {
    this.muted = !this.muted;
    device.set('muted', this.muted ? 'yes' : '');
  }

  #wake() {
    if (!this.#rig) {
      const audio = new AudioContext(), out = audio.createDynamicsCompressor();
      const noise = audio.createBuffer(1, audio.sampleRate, audio.sampleRate);
      noise.getChannelData(0).forEach((_, i, samples) => (samples[i] = Math.random() * 2 - 1));
      out.connect(audio.destination);
      this.#rig = { audio, out, noise };
    }
    if (this.#rig.audio.state !== 'running') this.#rig.audio.resume().catch(() => {});
  }

  /** @param {string} sound */
  play(sound) {
    if (this.muted || this.#rig?.audio.state !== 'running') return;
    const { audio, out, noise } = this.#rig;
    for (const [wave, fromHz, toHz, start, seconds, gain] of SOUNDS.get(sound) ?? UNKNOWN) {
      const at = audio.currentTime + start, end = at + seconds;
      const tone = wave === 'noise' ? audio.createBiquadFilter() : new OscillatorNode(audio, { type: wave });
      const source = tone instanceof OscillatorNode ? tone : new AudioBufferSourceNode(audio, { buffer: noise });
      if (source !== tone) source.connect(tone);
      const volume = audio.createGain();
      tone.frequency.setValueAtTime(fromHz, at).exponentialRampToValueAtTime(toHz, end);
      volume.gain.setValueAtTime(gain, at).exponentialRampToValueAtTime(0.001, end);
      tone.connect(volume).connect(out);
      source.start(at);
      source.stop(end);
    }
  }
}
