// Reads LangChain's `tool(fn, {...})` and `new DynamicStructuredTool({...})`, and finds its models.
import type * as t from '@babel/types';
import type { Span } from '../../diagnostics/diagnostic.ts';
import { startOf } from '../../diagnostics/report.ts';
import { isJsonObject, type JsonSchema } from '../../json/json.ts';
import type { Tool } from '../../program/tool.ts';
import { definedTool } from '../definition.ts';
import { objectOf } from '../schema.ts';
import { ToolFileError, type SourceFile } from '../source.ts';
import type { DocComment } from './doc-comment.ts';
import { importOf, moduleOf, type Module } from './module.ts';
import { spanOf } from './parse.ts';
import { exportsOf, type Modules } from './resolve.ts';
import { resolved, schemaOfValidator, type Reader } from './validators.ts';
import { keyOf, valueOf } from './values.ts';

const PACKAGES = /^(@langchain\/core|langchain)(\/tools)?$/;
/** Which argument of each maker holds the tool's fields. */
const FACTORIES = new Map([
  ['tool', 1],
  ['DynamicStructuredTool', 0],
  ['DynamicTool', 0],
]);
/** What a tool without a schema takes. */
const TEXT_INPUT = objectOf([{ name: 'input', schema: { type: 'string' }, required: true }]);

/** The fields of a LangChain tool, if the node makes one. */
export function langChainFields(node: t.Node, module: Module): t.Node | undefined {
  if (node.type !== 'CallExpression' && node.type !== 'NewExpression') return undefined;
  const callee = importOf(node.callee, module);
  const at = callee && PACKAGES.test(callee.from) ? FACTORIES.get(callee.name) : undefined;
  return at === undefined ? undefined : node.arguments[at];
}

/** The tool validates each call itself, so a schema that can't be read here is left open. */
export function readLangChainTool(
  fields: t.Node,
  doc: DocComment | undefined,
  outer: Reader,
): Omit<Tool, 'origin'> {
  const [object, reader] = resolved(fields, outer);
  const field = (key: string): t.Node | undefined =>
    (object.type === 'ObjectExpression' ? object.properties : [])
      .filter((each) => each.type === 'ObjectProperty')
      .findLast((each) => keyOf(each) === key)?.value;
  const text = (key: string): string | undefined => {
    const node = field(key);
    const value = node && valueOf(resolved(node, reader)[0]);
    return typeof value === 'string' ? value : undefined;
  };
  const name = text('name');
  if (name === undefined) {
    throw new ToolFileError({
      code: 'tool-definition',
      message: 'the "name" of this LangChain tool is not plain text',
      span: spanOf(reader.module.file, field('name') ?? object),
      remedy: 'write it out in full here: the file is read without being run',
    });
  }
  return definedTool(name, {
    description: text('description') ?? doc?.description,
    parameters: parametersOf(field('schema'), reader),
    confirm: doc?.confirm,
    ...doc?.marks,
  });
}

function parametersOf(node: t.Node | undefined, reader: Reader): JsonSchema {
  if (!node) return TEXT_INPUT;
  const written = valueOf(resolved(node, reader)[0]);
  const schema = isJsonObject(written) ? written : schemaOfValidator(node, reader);
  return schema.type === 'string' ? TEXT_INPUT : schema;
}

/** Where a file exports this name, if it does. */
export function placeOfExport(file: SourceFile, name: string): Span | undefined {
  const entry = moduleOf(file);
  const modules: Modules = new Map([[file.path, entry]]);
  const found = exportsOf(modules, entry).find((each) => each.name === name && !each.typeOnly);
  if (!found) return undefined;
  const { binding, module } = found;
  if (binding.kind === 'value') return spanOf(module.file, binding.name);
  return startOf(file.shown);
}
