// Bundles the browser's code, with its libraries, into dist/web/.
import { existsSync } from 'node:fs';
import { build } from 'esbuild';

const entries = {
  chat: { path: 'src/web/chat/page.tsx' },
  // A shadow root can't see a page's style sheets, so the widget carries its own as text.
  widget: { path: 'src/web/chat/widget.tsx', loader: { '.css': 'text' } },
  workbench: { path: 'src/web/workbench/main.tsx' },
};

for (const [name, { path, loader }] of Object.entries(entries)) {
  if (!existsSync(path)) continue;
  await build({
    entryPoints: { [name]: path },
    outdir: 'dist/web',
    loader,
    bundle: true,
    minify: true,
    target: ['es2022', 'safari16.4'],
    logLevel: 'warning',
  }).catch(() => (process.exitCode = 1));
}
