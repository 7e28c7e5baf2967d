import type * as t from '@babel/types';
import type { Diagnostic } from '../../diagnostic.ts';
import type { Tool } from '../../tool.ts';
import { confirmation } from '../prose.ts';
import { MAX_EXPANSIONS } from '../schema.ts';
import type { Reading, SourceFile } from '../source.ts';
import { moduleOf } from './module.ts';
import type { Binding, Module } from './module.ts';
import { signatureOf } from './parameters.ts';
import { spanOf } from './parse.ts';
import { exportsOf, follow, importedModule, isRelative } from './resolve.ts';
import type { Declaration, Modules } from './resolve.ts';
import { withTypeArguments } from './types.ts';
import type { Scope } from './types.ts';
import { bare } from './values.ts';

export function readJavaScript(file: SourceFile): Reading {
  const entry = moduleOf(file);
  const modules: Modules = new Map([[file.path, entry]]);
  const tools: Tool[] = [];
  const diagnostics: Diagnostic[] = [];
  const missing = new Set<t.Node>();
  for (const { name, binding, module, typeOnly } of exportsOf(modules, entry)) {
    if (typeOnly) continue;
    if (binding.kind === 'import' && isMissing(modules, module, binding)) {
      if (!missing.has(binding.from)) diagnostics.push(missingFile(module, binding.from));
      missing.add(binding.from);
    }
    if (name === '*' || name === 'default') continue;
    for (const declaration of follow(modules, module, binding)) {
      const tool = toolOf(name, declaration, modules, file.path);
      if (tool) tools.push(tool);
    }
  }
  return { tools, diagnostics };
}

function isMissing(
  modules: Modules,
  module: Module,
  { from }: Extract<Binding, { kind: 'import' }>,
): boolean {
  const isOwnCode = isRelative(from.value) && !from.value.endsWith('.json');
  return isOwnCode && !importedModule(modules, module, from.value);
}

function missingFile({ file }: Module, from: t.StringLiteral): Diagnostic {
  return {
    severity: 'error',
    code: 'unreadable-tools',
    message: `there is no code to read at ${JSON.stringify(from.value)}`,
    span: spanOf(file, from),
    remedy: `give the path of a TypeScript or JavaScript file, relative to ${file.shown}`,
  };
}

/** `path` is the file that exports the tool under this name, wherever it is declared. */
function toolOf(
  name: string,
  { module, binding }: Declaration,
  modules: Modules,
  path: string,
): Tool | undefined {
  if (binding.kind !== 'value') return undefined;
  const { doc } = binding;
  const node = bare(binding.node);
  if (!isFunction(node)) return undefined;
  const newScope = (): Scope => {
    const budget = { expansions: MAX_EXPANSIONS };
    const scope = { modules, module, typeArguments: new Map(), within: [], budget };
    return withTypeArguments(scope, node.typeParameters);
  };
  const { takes, ...signature } = signatureOf(node.params, doc?.parameters ?? [], newScope);
  const span = spanOf(module.file, binding.name);
  return {
    name,
    description: doc?.description ?? '',
    ...signature,
    ...confirmation(name, doc?.confirm),
    origin: { kind: 'file', language: 'javascript', path, span, takes },
  };
}

function isFunction(node: t.Node): node is t.Function {
  return (
    node.type === 'FunctionDeclaration' ||
    node.type === 'FunctionExpression' ||
    node.type === 'ArrowFunctionExpression' ||
    node.type === 'ObjectMethod'
  );
}
