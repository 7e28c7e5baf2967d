// string-width takes longer to load than `node -e 0` to run, for its table of emoji. Ink and our own
// code mostly measure plain text, so the bundle loads the library at the first text that is not.
import { relative, resolve } from 'node:path';

// eslint-disable-next-line no-control-regex
const STYLE = /\x1b\[[\d;]*m/g;
/** Each of these takes one column, whatever of them stands beside it. */
export const PLAIN = /^[ -~·À-ÿ–—‘’“”•…←↑→↓─-╿●✓✗❯↳▸█░⠀-⣿]*$/;

const STAND_IN = `export default function stringWidth(text, options) {
  const bare = typeof text === 'string' && !options && text.replace(${STYLE}, '');
  if (bare !== false && ${PLAIN}.test(bare)) return bare.length;
  return require('string-width').default(text, options);
}`;

/** An esbuild plugin. */
export const quickWidth = {
  name: 'quick-width',
  setup({ onResolve, onLoad }) {
    const namespace = 'quick-width';
    // One for each importing folder, since libraries ask for different versions.
    onResolve({ filter: /^string-width$/, namespace: 'file' }, ({ resolveDir }) => ({
      namespace,
      path: relative('.', resolveDir),
    }));
    onLoad({ filter: /^/, namespace }, ({ path }) => ({
      contents: STAND_IN,
      resolveDir: resolve(path),
    }));
  },
};
