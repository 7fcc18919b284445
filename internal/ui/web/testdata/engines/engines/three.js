import { AudioLoader, TextureLoader } from 'three';

export const load = async (picture, sound) => [(await new TextureLoader().loadAsync(picture)).image.width, (await new AudioLoader().loadAsync(sound)).duration];
