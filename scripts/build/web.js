// Bundles the browser's code, with its libraries, into dist/web/.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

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
  { entryPoints: { inbox: 'src/web/inbox/main.tsx' } },
];

export async function buildWeb() {
  const results = await Promise.all(
    bundles.map((bundle) => build({ ...options, ...bundle, outdir: 'dist/web', metafile: true })),
  );
  writeFileSync('dist/web/LICENSES.txt', licencesOf(results.map(({ metafile }) => metafile)));
}

/** The licence notices of the libraries that went into bundles, from esbuild's records of them. */
function licencesOf(metafiles) {
  const folders = metafiles
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((path) => /^[^:]*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  return [...new Set(folders)]
    .sort()
    .map((folder) => `# ${folder.replace(/^.*node_modules\//, '')}\n\n${noticeIn(folder)}`)
    .join('\n');
}

function noticeIn(folder) {
  const read = (name) => readFileSync(`${folder}/${name}`, 'utf8');
  const files = readdirSync(folder).filter((name) => /^(licen[cs]e|notice)/i.test(name));
  if (files.length > 0) return files.map(read).join('\n');
  const { license, author } = JSON.parse(read('package.json'));
  return `${license} licence. Copyright (c) ${author?.name ?? author}\n`;
}
