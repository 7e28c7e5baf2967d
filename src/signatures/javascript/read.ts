import type * as t from '@babel/types';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { Tool, ToolOrigin } from '../../program/tool.ts';
import { confirmation } from '../prose.ts';
import { MAX_EXPANSIONS } from '../schema.ts';
import type { Reading, SourceFile } from '../source.ts';
import { methodsOf } from './classes.ts';
import { isToolCall, readDefinition } from './defined.ts';
import { docOf, type DocComment } from './doc-comment.ts';
import { langChainFields, readLangChainTool } from './langchain.ts';
import { moduleOf, type Binding, type Module } from './module.ts';
import { signatureOf } from './parameters.ts';
import { spanOf } from './parse.ts';
import {
  exportsOf,
  follow,
  importedModule,
  isRelative,
  type Declaration,
  type Modules,
} from './resolve.ts';
import { withTypeArguments, type Scope } from './types.ts';
import { bare } from './values.ts';

type FileOrigin = Extract<ToolOrigin, { path: string }>;

interface Candidate {
  name: string;
  node: t.Node;
  doc: DocComment | undefined;
  origin: FileOrigin;
}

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
      tools.push(...toolsOf(name, declaration, modules, file.path));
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

/** `path` is the file that exports it under this name, wherever it is declared. */
function toolsOf(
  name: string,
  { module, binding }: Declaration,
  modules: Modules,
  path: string,
): Tool[] {
  if (binding.kind !== 'value') return [];
  const { doc } = binding;
  const node = bare(binding.node);
  const originAt = (key: t.Node): FileOrigin => {
    const span = spanOf(module.file, key);
    return { kind: 'file', language: 'javascript', path, span, takes: 'object' };
  };
  const reader = { modules, module, budget: { expansions: MAX_EXPANSIONS } };
  const fields = langChainFields(node, module);
  if (fields)
    return [{ ...readLangChainTool(fields, doc, reader), origin: originAt(binding.name) }];
  if (isToolCall(node, module)) {
    const origin = { ...originAt(binding.name), definition: name };
    return [{ ...readDefinition(name, node, doc, reader), keepsInputs: true, origin }];
  }
  if (node.type !== 'ClassDeclaration' && node.type !== 'ClassExpression') {
    return functionTool({ name, node, doc, origin: originAt(binding.name) }, modules, module);
  }
  return (doc?.offersTools ? methodsOf(module.file, node) : []).flatMap(({ member, ...method }) => {
    const origin = { ...originAt(member.key), owner: name };
    return functionTool({ ...method, doc: docOf(member), origin }, modules, module);
  });
}

/** Nothing, if the node is not a function. */
function functionTool(
  { name, node, doc, origin }: Candidate,
  modules: Modules,
  module: Module,
): Tool[] {
  if (!isFunction(node)) return [];
  const newScope = (): Scope => {
    const budget = { expansions: MAX_EXPANSIONS };
    const scope = { modules, module, typeArguments: new Map(), within: [], budget };
    return withTypeArguments(scope, node.typeParameters);
  };
  const { takes, ...signature } = signatureOf(node.params, doc?.parameters ?? [], newScope);
  const about = {
    name,
    description: doc?.description ?? '',
    ...confirmation(name, doc?.confirm),
    ...(doc?.idempotent && { idempotent: true as const }),
  };
  return [{ ...about, ...signature, origin: { ...origin, takes } }];
}

function isFunction(node: t.Node): node is t.Function {
  return (
    node.type === 'FunctionDeclaration' ||
    node.type === 'FunctionExpression' ||
    node.type === 'ArrowFunctionExpression' ||
    node.type === 'ObjectMethod' ||
    node.type === 'ClassMethod'
  );
}
