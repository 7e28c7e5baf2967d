// Follows a name to its declaration, through aliases and the files that a relative path imports.
import { readFileSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { MAX_FILE_LENGTH, normalised } from '../source.ts';
import { mergedDoc, moduleOf, type Binding, type Export, type Module } from './module.ts';

/** The files read so far, by path. */
export type Modules = Map<string, Module>;

export interface Declaration {
  module: Module;
  binding: Exclude<Binding, { kind: 'alias' | 'import' }>;
}

export function isRelative(specifier: string): boolean {
  return /^\.\.?(\/|$)/.test(specifier);
}

/** Undefined for a package, and for a file that is missing, too long or not code. */
export function importedModule(
  modules: Modules,
  { file }: Module,
  specifier: string,
): Module | undefined {
  if (!isRelative(specifier)) return undefined;
  const folder = dirname(file.path);
  const path = candidatesFor(resolve(folder, specifier)).find(isReadableCode);
  if (path === undefined) return undefined;
  const shown = join(dirname(file.shown), relative(folder, path));
  const module =
    modules.get(path) ?? moduleOf({ path, shown, text: normalised(readFileSync(path, 'utf8')) });
  modules.set(path, module);
  return module;
}

export function candidatesFor(path: string): string[] {
  const endings = ['.ts', '.js', '.mts', '.mjs', '.cts', '.cjs', '.d.ts', '/index.ts', '/index.js'];
  return [
    path,
    path.replace(/\.([mc]?)js$/, '.$1ts'),
    path.replace(/\.([mc]?)js$/, '.d.$1ts'),
    ...endings.map((ending) => path + ending),
  ];
}

function isReadableCode(path: string): boolean {
  if (!/\.[mc]?[tj]s$/.test(path)) return false;
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_FILE_LENGTH;
  } catch {
    return false;
  }
}

/** A module's exports, each with the module that makes it. `export *` is spelt out. */
export function exportsOf(
  modules: Modules,
  module: Module,
  seen = new Set<Module>(),
): (Export & { module: Module })[] {
  if (seen.has(module)) return [];
  seen.add(module);
  const own = new Set(['default', ...module.exports.map(({ name }) => name)]);
  return module.exports.flatMap((entry) => {
    const { name, binding, typeOnly } = entry;
    const isStar = name === '*' && binding.kind === 'import';
    const source = isStar && importedModule(modules, module, binding.from.value);
    if (!source) return [{ ...entry, module }];
    return exportsOf(modules, source, seen)
      .filter((inner) => inner.name === '*' || !own.has(inner.name))
      .map((inner) => (typeOnly ? { ...inner, typeOnly } : inner));
  });
}

/** All that a name, or `namespace.name`, is declared as. */
export function lookUp(
  modules: Modules,
  module: Module,
  name: string,
  seen = new Set<Binding>(),
): Declaration[] {
  const [head = '', member] = name.split('.');
  return (module.bindings.get(head) ?? []).flatMap((binding) => {
    if (member === undefined) return follow(modules, module, binding, seen);
    if (binding.kind !== 'import' || binding.name !== '*') return [];
    return follow(modules, module, { ...binding, name: member }, seen);
  });
}

export function follow(
  modules: Modules,
  module: Module,
  binding: Binding,
  seen = new Set<Binding>(),
): Declaration[] {
  if (seen.has(binding)) return [];
  seen.add(binding);
  switch (binding.kind) {
    case 'alias':
      return lookUp(modules, module, binding.of, seen).map((found) => {
        if (found.binding.kind !== 'value') return found;
        const doc = mergedDoc(binding.doc, found.binding.doc);
        return { ...found, binding: { ...found.binding, doc } };
      });
    case 'import': {
      const source = importedModule(modules, module, binding.from.value);
      return (source ? exportsOf(modules, source) : [])
        .filter(({ name }) => name === binding.name)
        .flatMap((entry) => follow(modules, entry.module, entry.binding, seen));
    }
    default:
      return [{ module, binding }];
  }
}
