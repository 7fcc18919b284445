// Loads an engine when the page names it, and tells the width of its picture and the length of its sound.
const picture = new URL('./tile.png', import.meta.url).href, sound = new URL('./beep.wav', import.meta.url).href;
onmessage = async ({ data: engine }) => {
  const { load } = await import(`./engines/${engine}.js`);
  const [width, seconds] = await load(picture, sound);
  top.postMessage(`${engine} ${width} ${seconds.toFixed(2)}`, '*');
};
top.postMessage('started', '*');
