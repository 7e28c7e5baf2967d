// Bundles the command into dist/cli/: one script, and the small main.js that launches it.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { build } from 'esbuild';
import writeFileAtomic from 'write-file-atomic';
import { licencesOf } from './licences.js';
import { plainScript } from './plain-script.js';
import { quickWidth } from './quick-width.js';
import { compiledValidators } from './validators.js';

/** What `check` and the first prompt of `chat` wait for. All else is loaded from node_modules. */
const LIBRARIES = [
  '@babel/parser',
  '@lezer/common',
  '@lezer/python',
  'ajv',
  'ajv-formats',
  'chalk',
  'commander',
  'fastest-levenshtein',
  'handlebars',
  'ink',
  'marked',
  'picomatch',
  'react',
  'stemmer',
  'string-width',
  'unbash',
  'wrap-ansi',
  'write-file-atomic',
  'yaml',
];

const leanInk = {
  name: 'lean-ink',
  setup({ onLoad }) {
    onLoad({ filter: /ink.build.devtools\.js$/ }, () => ({ contents: '' }));
    // Yoga would load all of `fetch` to read its WebAssembly from a data: URL. It can do without.
    onLoad({ filter: /yoga-wasm-base64-esm\.js$/ }, ({ path }) => ({
      contents: `const fetch = undefined;\n${readFileSync(path, 'utf8')}`,
    }));
  },
};

const options = { bundle: true, platform: 'node', target: 'node20', write: false };
const program = await build({
  ...options,
  entryPoints: ['src/cli/main.ts'],
  // For its top-level await. The plugin leaves no import in it.
  format: 'esm',
  minifyWhitespace: true,
  lineLimit: 200,
  metafile: true,
  define: { 'import.meta.url': 'bundleUrl', 'process.env.NODE_ENV': '"production"' },
  plugins: [compiledValidators, quickWidth, leanInk, plainScript(LIBRARIES)],
});
// As CommonJS, since Node starts that sooner.
const launcher = await build({ ...options, entryPoints: ['src/cli/launch.ts'], format: 'cjs' });

// esbuild leaves regular expressions as they are, and a file of pure ASCII is much quicker to read.
const code = program.outputFiles[0].text.replace(
  /[\x80-\uffff]/g,
  (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
);
const script = `// ${createHash('sha256').update(code).digest('hex')}
(async function (require, importModule, bundleUrl, __filename) {"use strict";
${code}})`;
// Throws if an import was left in.
new Script(script);

mkdirSync('dist/cli', { recursive: true });
await writeFileAtomic('dist/cli/bundle.js', script);
await writeFileAtomic('dist/cli/LICENSES.txt', licencesOf([program.metafile]));
await writeFileAtomic('dist/cli/.npmignore', '*.cache\n');
await writeFileAtomic('dist/cli/package.json', '{ "type": "commonjs" }\n');
await writeFileAtomic('dist/cli/main.js', launcher.outputFiles[0].text, { mode: 0o755 });
