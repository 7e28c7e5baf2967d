import Module from 'node:module';
import type { HostSettings } from '../protocol.ts';
import { asCommonJs, isOwnCode } from './own-code.ts';
import * as troupe from './troupe.ts';

declare module 'node:module' {
  // Node 20 has no public hooks for `require`. Every tool that extends it relies on these.
  const _extensions: Record<string, ((module: Compilable, path: string) => void) | undefined>;
  let _load: (specifier: string, ...rest: unknown[]) => unknown;
  interface Compilable {
    _compile(code: string, path: string): void;
  }
}

/** Makes `require` load TypeScript and `troupe`, as the import hooks do for `import`. */
export function extendRequire(settings: HostSettings): void {
  const load = Module._load.bind(Module);
  Module._load = (specifier, ...rest) =>
    specifier === 'troupe' ? troupe : load(specifier, ...rest);
  const loadPackage = Module._extensions['.js'];
  for (const extension of ['.js', '.ts', '.cts', '.mts']) {
    Module._extensions[extension] = (module, path) => {
      if (isOwnCode(path)) module._compile(asCommonJs(path, settings), path);
      else loadPackage?.(module, path);
    };
  }
}
