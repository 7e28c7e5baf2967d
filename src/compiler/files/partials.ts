import { extname, join, sep } from 'node:path';
import { locatorOf, type Located } from '../../diagnostics/positions.ts';
import { namesIn } from './paths.ts';
import { kindOf, readText, type Project } from './project.ts';

/** The files in `prompts/`, each read when a template first names it. */
export interface Partials {
  names: () => string[];
  has: (name: string) => boolean;
  /** Undefined if the file can't be read, which has then been reported. */
  read: (name: string) => Located | undefined;
}

export function partialsOf(project: Project): Partials {
  let paths: Map<string, string> | undefined;
  const listing = (): Map<string, string> => (paths ??= listPartials(project));
  const texts = new Map<string, Located | undefined>();
  return {
    names: () => [...listing().keys()].filter((name) => extname(name) === ''),
    has: (name) => listing().has(name),
    read(name) {
      const path = listing().get(name);
      if (path === undefined) return undefined;
      if (!texts.has(path)) {
        const file = readText(project, path);
        texts.set(path, file && { text: file.text, spanOf: locatorOf(path, file.text) });
      }
      return texts.get(path);
    },
  };
}

/** A partial goes by its path in the folder, with or without its extension. */
function listPartials(project: Project): Map<string, string> {
  const paths = new Map<string, string>();
  if (!project.hasFolder) return paths;
  const folder = join(project.folder, 'prompts');
  for (const file of namesIn(folder, { recursive: true })) {
    const path = join(folder, file);
    if (kindOf(path) !== 'file') continue;
    const name = file.replaceAll(sep, '/').normalize();
    const short = name.slice(0, name.length - extname(name).length);
    paths.set(name, path);
    if (!paths.has(short)) paths.set(short, path);
  }
  return paths;
}
