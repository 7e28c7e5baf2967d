// Bundles the browser's code, with its libraries, into dist/web/.
import { writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { licencesOf } from './licences.js';

const options = { bundle: true, minify: true, target: ['es2022', 'safari16.4'] };

// A shadow root can't see a page's style sheets, so the widget carries its own as text.
const stylesAsText = {
  name: 'styles-as-text',
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { outputFiles } = await build({ ...options, entryPoints: [path], write: false });
      return { contents: outputFiles[0].text, loader: 'text' };
    }),
};

const bundles = [
  { entryPoints: { chat: 'src/web/chat/page.tsx' } },
  { entryPoints: { widget: 'src/web/chat/widget.tsx' }, plugins: [stylesAsText] },
  { entryPoints: { workbench: 'src/web/workbench/main.tsx' } },
];
const results = await Promise.all(
  bundles.map((bundle) => build({ ...options, ...bundle, outdir: 'dist/web', metafile: true })),
);

writeFileSync('dist/web/LICENSES.txt', licencesOf(results.map(({ metafile }) => metafile)));
