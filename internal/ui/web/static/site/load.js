// Runs on a site's origin before its client does. It has the browser keep every file, so that the client can go on once its server has died.

const AT_ONCE = 12;

/** Packages share this origin, so each must find it empty. */
async function wipe() {
  try {
    localStorage.clear();
    sessionStorage.clear();
    for (const { name = '' } of await indexedDB.databases()) indexedDB.deleteDatabase(name);
  } catch {
    // A browser that forbids storage has none to wipe.
  }
}

const { port1: page, port2 } = new MessageChannel();

/** @param {MessageEvent<{files: string[], stale: string[], cache: RequestCache, wipes: boolean, picture: string}>} order */
page.onmessage = async ({ data: { files, stale, cache, wipes, picture } }) => {
  const waiting = [...files, ...stale], total = waiting.length;
  let told = 0;
  const work = async () => {
    for (let path; (path = waiting.pop());) {
      const file = await fetch(path, { cache });
      await file.arrayBuffer().catch(() => {
        if (!/\.(gz|br)$/i.test(path)) throw new Error(`${path} was cut short`); // Over plain HTTP, a browser may not decode Brotli.
      });
      if (file.status === 403) throw new Error('its server refused it; this browser must allow cookies');
      const percent = Math.floor(100 * (1 - waiting.length / total));
      if (percent > told) page.postMessage({ percent: (told = percent) });
    }
  };
  try {
    if (wipes) await wipe();
    await Promise.all(Array.from({ length: AT_ONCE }, work));
    page.postMessage({ done: true, picture: picture && await (await fetch(picture)).blob() });
  } catch (error) {
    page.postMessage({ failed: /** @type {Error} */ (error).message });
  }
};
parent.postMessage('understudy', '*', [port2]);

export {};
