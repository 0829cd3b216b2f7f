// Bundles the program into dist/, split so that each command loads only the code it needs.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build, transform } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const style = { platform: 'node', target: 'node20', minifyWhitespace: true, minifySyntax: true, logLevel: 'warning' };

// Sharing code with forty commands cuts the worker's into as many chunks, and loading those would double the
// cost of an idle run from cron. So it gets a build of its own.
const workerAlone = {
  name: 'worker-alone',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\./ }, ({ path, importer, kind }) =>
      kind === 'dynamic-import' && /cli\/(\w+\/)?commands\.ts$/.test(importer) && path !== './work.ts'
        ? { external: true }
        : undefined,
    ),
};

// Every command reads the config. Its few functions of zod would otherwise share a chunk with all that the server and
// the MCP library use, so it gets a copy of its own.
const smallZod = {
  name: 'small-zod',
  setup(bundler) {
    const copy = (path) => ({ path, namespace: 'small-zod', sideEffects: false });
    bundler.onResolve({ filter: /^zod\/mini$/ }, ({ path }) => copy(fileURLToPath(import.meta.resolve(path))));
    bundler.onResolve({ filter: /^\./, namespace: 'small-zod' }, ({ importer, path }) =>
      copy(join(importer, '..', path)),
    );
    bundler.onLoad({ filter: /./, namespace: 'small-zod' }, ({ path }) => ({ contents: readFileSync(path) }));
  },
};

rmSync(join(root, 'dist'), { recursive: true, force: true });
await Promise.all([buildProgram('dist', []), buildProgram('dist/worker', [workerAlone])]);

const alone = (source, outfile, target) =>
  build({
    ...style,
    absWorkingDir: root,
    entryPoints: [source],
    outfile,
    target,
    bundle: true,
    external: ['@photostructure/sqlite'],
  });
await alone('src/host/query/reader.ts', 'dist/query.cjs', style.target);
// A run's `vp` may have to make do with the Node of an image.
await alone('src/runs/api/client.ts', 'dist/client.cjs', 'node12');

// The page shares src/text with the program, but none of its functions that need Node.
const withoutNode = {
  name: 'without-node',
  setup: (bundler) => bundler.onResolve({ filter: /^node:/ }, () => ({ external: true, sideEffects: false })),
};
await build({
  absWorkingDir: root,
  entryPoints: ['main.tsx', 'page.css', 'index.html', 'icon.svg'].map((file) => `src/web/${file}`),
  outdir: 'dist/web',
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2023',
  loader: { '.html': 'copy', '.svg': 'copy' },
  plugins: [withoutNode],
  logLevel: 'warning',
});

// esbuild splits only ES modules, so each chunk becomes CommonJS afterwards.
async function buildProgram(outdir, plugins) {
  const { outputFiles } = await build({
    ...style,
    absWorkingDir: root,
    entryPoints: ['src/cli/main.ts'],
    outdir,
    plugins: [smallZod, ...plugins],
    // The same parser as ES modules, of which only the used parts are kept.
    alias: { yaml: './node_modules/yaml/browser/index.js' },
    write: false,
    bundle: true,
    splitting: true,
    format: 'esm',
    external: ['@photostructure/sqlite'],
    loader: { '.sh': 'text' },
    legalComments: 'external',
  });
  mkdirSync(join(root, outdir), { recursive: true });
  await Promise.all(
    outputFiles.map(({ path, text }) =>
      path.endsWith('.js') ? writeChunk(path, text) : text && writeFileSync(path, text),
    ),
  );
}

/** As the function that bin/vp calls. In the source, `import.meta.dirname` is dist/. */
async function writeChunk(path, text) {
  const asScript = {
    format: 'cjs',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.dirname': '$dist' },
  };
  const source = `(function(module,require,$dist){"use strict";${(await transform(text, { ...style, ...asScript })).code}})`;
  // V8 compiles a function when it is first called, and we want them all in the cache.
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename: path });
  setFlagsFromString('--lazy');
  writeFileSync(path, source);
  writeFileSync(`${path}.v8`, script.createCachedData());
}
