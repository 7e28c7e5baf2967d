// Copies what Troupe uses of its largest libraries into dist/node_modules/, where Node finds it.
// Whole, with their maps, types and second builds, they would be most of an install.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { globSync } from 'tinyglobby';
import { licencesOf } from './licences.js';

const LIBRARIES = [
  '@anthropic-ai/sdk',
  '@modelcontextprotocol/sdk',
  'chrono-node',
  'mammoth',
  'openai',
];
const FOLDER = 'dist/node_modules';
const IMPORT = /(?:^import (?!type )[^;']*|\bimport\()'([^']+)'/gm;

const imported = new Set(
  globSync('src/**/*.{ts,tsx}')
    .flatMap((file) => [...readFileSync(file, 'utf8').matchAll(IMPORT)])
    .map(([, specifier]) => specifier),
);
const importsOf = (library) => [...imported].filter((name) => `${name}/`.startsWith(`${library}/`));
const fileOf = (specifier) => specifier.replace(/\.js$/, '').replaceAll('/', '-');

const results = await Promise.all(LIBRARIES.map(vendor));
writeFileSync(`${FOLDER}/LICENSES.txt`, licencesOf(results.map(({ metafile }) => metafile)));

async function vendor(name) {
  const outdir = `${FOLDER}/${name}`;
  const { version } = JSON.parse(readFileSync(`node_modules/${name}/package.json`, 'utf8'));
  const exports = Object.fromEntries(
    importsOf(name).map((path) => [path.replace(name, '.'), `./lib/${fileOf(path)}.js`]),
  );
  mkdirSync(outdir, { recursive: true });
  writeFileSync(
    `${outdir}/package.json`,
    JSON.stringify({ name, version, type: 'module', exports }),
  );
  return build({
    entryPoints: importsOf(name).map((path) => ({ in: path, out: fileOf(path) })),
    outdir: `${outdir}/lib`,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    mainFields: ['module', 'main'],
    keepNames: true,
    metafile: true,
    // Zod stays a package, since bots' tools import it too.
    external: ['zod'],
    // For the parts that are CommonJS.
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
    },
  });
}
