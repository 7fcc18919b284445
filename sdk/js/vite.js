import { existsSync, readFileSync } from 'node:fs';
import { SourceMap, createRequire } from 'node:module';
import path from 'node:path';
import process from 'node:process';
import { fileURLToPath, pathToFileURL } from 'node:url';

const OURS = path.dirname(fileURLToPath(import.meta.url));
const ENTRY = '\0understudy-entry';
/** Vite needs something to bundle, even for a game that is drawn from its view alone. */
const NO_CLIENT = '\0understudy-no-client';
/** The entry leaves this call for us to fill in, once the bundler has named the rules' variables. */
const OUTSIDE = '__understudyOutside()';

/** @param {string} file @returns {Record<string, any>} */
const readJSON = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8').replace(/^\uFEFF/, '')) : {});

/** Set by understudy host --dev. */
const DEVELOPING = !!process.env.BUILDING_FOR_DEV;

/**
 * Lists the author's own variables, so that a check can name one that changes, and adds a table of the author's
 * lines, so that every peer names the same one in an error. The source map itself goes nowhere.
 * @param {{code: string, map: any}} chunk @param {string} root @param {string} outDir
 */
function annotate({ code, map }, root, outDir) {
  const places = new SourceMap(JSON.parse(map.toString()));
  /** @type {string[]} */
  const files = [];
  /** @type {string[]} */
  const variables = [];
  const lines = code.split('\n').map((text, row) => {
    const found = places.findEntry(row, text.length);
    if (!('originalSource' in found) || found.generatedLine !== row) return [];
    const source = path.resolve(outDir, found.originalSource), file = path.relative(root, source).replaceAll('\\', '/');
    if (source.startsWith(OURS + path.sep) || file.includes('node_modules/') || !existsSync(source)) return [];
    const name = file.startsWith('..') ? path.basename(file) : file;
    variables.push(...text.match(/^(?:let|var|const) ([\w$]+)/)?.slice(1) ?? []);
    if (!files.includes(name)) files.push(name);
    return [files.indexOf(name), found.originalLine + 1];
  });
  // The bundler marks each part with its path, which is no player's business.
  const bare = code.replace(/^\/\/#(region| sourceMappingURL).*/gm, '').replace(OUTSIDE, () => `({ ${variables.join(', ')} })`);
  return `${bare}\n//# lines=${JSON.stringify({ files, lines })}`;
}

/** Bundles the rules as one script. @param {string} root @param {string} outDir @param {string} rules */
async function buildRules(root, outDir, rules) {
  const { build } = await import(pathToFileURL(createRequire(path.join(root, 'package.json')).resolve('vite')).href);
  const entry = `import { serve } from ${JSON.stringify(path.join(OURS, 'runtime.js'))};
    import game from ${JSON.stringify(path.resolve(root, rules))};
    globalThis.understudyRules = serve(game, () => ${OUTSIDE});`;
  const { output: [chunk, ...others] } = await build({
    root, configFile: false, logLevel: 'silent', publicDir: false,
    plugins: [{ name: 'understudy-entry', resolveId: (/** @type {string} */ id) => (id === ENTRY ? id : null), load: (/** @type {string} */ id) => (id === ENTRY ? entry : null) }],
    build: { outDir, write: false, minify: false, sourcemap: 'hidden', modulePreload: false, target: 'es2023', rollupOptions: { input: ENTRY, output: { entryFileNames: 'rules.js' } } },
  });
  if (others.some((/** @type {{type: string}} */ other) => other.type === 'chunk')) throw new Error(`${rules} cannot import anything lazily`);
  return { script: annotate(chunk, root, outDir), sources: /** @type {string[]} */ (chunk.moduleIds).filter((id) => existsSync(id)) };
}

export default function understudy({ rules = 'src/rules.ts' } = {}) {
  let root = '', outDir = '';
  return {
    name: 'understudy',
    apply: 'build',
    /** @param {{root?: string, build?: {rollupOptions?: {input?: unknown}}}} given */
    config: (given) => ({
      build: {
        target: 'es2022', chunkSizeWarningLimit: 32_000, ...(DEVELOPING && { minify: false, sourcemap: 'hidden', reportCompressedSize: false }),
        ...(!existsSync(path.resolve(given.root ?? '', 'index.html')) && !given.build?.rollupOptions?.input && { rollupOptions: { input: NO_CLIENT } }),
      },
    }),
    resolveId: (/** @type {string} */ id) => (id === NO_CLIENT ? id : null),
    load: (/** @type {string} */ id) => (id === NO_CLIENT ? 'void globalThis.name;' : null),
    /** @param {{root: string, build: {outDir: string}}} config */
    configResolved(config) {
      root = config.root;
      outDir = path.resolve(root, config.build.outDir);
    },
    /** @this {{emitFile(file: object): void, addWatchFile(path: string): void}} */
    async buildStart() {
      const { script, sources } = await buildRules(root, outDir, rules), own = path.join(root, 'understudy.json');
      const manifest = { version: 1, name: readJSON(path.join(root, 'package.json')).name, ...readJSON(own), rules: 'rules.js' };
      const engine = readFileSync(createRequire(path.join(root, 'package.json')).resolve('quickjs-wasi/quickjs.wasm'));
      const files = { 'rules.js': script, 'quickjs.wasm': engine, 'understudy.json': JSON.stringify(manifest, null, 2) };
      for (const [fileName, source] of Object.entries(files)) this.emitFile({ type: 'asset', fileName, source });
      for (const source of [...sources, own]) this.addWatchFile(source);
    },
    /** Gives the client's scripts their tables too, while they are being written. */
    generateBundle: {
      order: 'post',
      /** @param {unknown} _ @param {Record<string, {type: string, fileName: string, code: string, map: any, moduleIds: string[]}>} bundle */
      handler(_, bundle) {
        for (const chunk of Object.values(bundle)) if (chunk.moduleIds?.includes(NO_CLIENT)) delete bundle[chunk.fileName];
        for (const chunk of DEVELOPING ? Object.values(bundle) : []) {
          const isAuthors = chunk.type === 'chunk' && chunk.map && chunk.moduleIds.some((id) => !id.includes('node_modules/'));
          if (isAuthors) chunk.code = annotate(chunk, root, path.join(outDir, path.dirname(chunk.fileName)));
          if (chunk.fileName.endsWith('.map')) delete bundle[chunk.fileName];
        }
      },
    },
  };
}
