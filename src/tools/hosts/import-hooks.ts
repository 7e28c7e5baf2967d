import type { InitializeHook, LoadHook, ResolveHook } from 'node:module';
import { fileURLToPath } from 'node:url';
import type { HostSettings } from '../protocol.ts';
import { asModule, isOwnCode } from './own-code.ts';

const TROUPE = new URL('troupe.js', import.meta.url).href;

let settings: HostSettings;

export const initialize: InitializeHook<HostSettings> = (given) => {
  settings = given;
};

/** Finds a file as TypeScript does: `./x.js` and `./x` may both mean `x.ts`. */
export const resolve: ResolveHook = async (specifier, context, next) => {
  if (specifier === 'troupe') return { url: TROUPE, shortCircuit: true };
  const guesses = /^\.\.?(\/|$)/.test(specifier)
    ? [
        specifier.replace(/\.([cm]?)js$/, '.$1ts'),
        ...['.ts', '.js', '.mts', '.mjs', '/index.ts', '/index.js'].map((end) => specifier + end),
      ]
    : [];
  let firstError: unknown;
  for (const guess of [specifier, ...guesses]) {
    try {
      const found = await next(guess, context);
      return found.url.endsWith('.json') ? { ...found, importAttributes: { type: 'json' } } : found;
    } catch (error) {
      firstError ??= error;
    }
  }
  throw firstError;
};

export const load: LoadHook = (url, context, next) => {
  if (!url.startsWith('file:') || !isOwnCode(fileURLToPath(url))) return next(url, context);
  const source = asModule(fileURLToPath(url), settings);
  // With no source, CommonJS is left to `require`.
  return { format: source === undefined ? 'commonjs' : 'module', source, shortCircuit: true };
};
