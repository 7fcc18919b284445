import { Assets } from 'pixi.js';

export async function load(picture, sound) {
  const audio = new Audio(sound);
  await new Promise((resolve) => (audio.oncanplaythrough = resolve));
  return [(await Assets.load(picture)).width, audio.duration];
}
