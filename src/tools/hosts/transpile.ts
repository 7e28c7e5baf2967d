// How a tool's TypeScript becomes JavaScript: in the host or, from a bundle, before it starts.
import { createHash } from 'node:crypto';
import type { Options, Transform } from 'sucrase';

/** Names a folder of JavaScript that was made ahead, each file named by `transpiledName`. */
export const TRANSPILED_VARIABLE = 'TROUPE_TRANSPILED';

export function transpiledName(source: string): string {
  return `${createHash('sha256').update(source).digest('hex')}.js`;
}

export function sucraseOptions(filePath: string, transform: Transform): Options {
  return {
    filePath,
    transforms: [transform],
    disableESTransforms: true,
    preserveDynamicImport: true,
  };
}

/** Without its byte order mark and its `#!` line. */
export function bareSource(text: string): string {
  return text.replace(/^\uFEFF?(#!.*)?/, '');
}
