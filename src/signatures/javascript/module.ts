// What one file declares, imports and exports.
import type * as t from '@babel/types';
import { append } from '../../collections.ts';
import type { SourceFile } from '../source.ts';
import { docOf, isDocComment, parseDocComment, type DocComment } from './doc-comment.ts';
import { parseFile } from './parse.ts';
import { dottedName, keyOf, nameOf, withoutTypeCasts } from './values.ts';

/** What a name stands for. */
export type Binding =
  | { kind: 'value'; node: t.Node; name: t.Node; doc: DocComment | undefined }
  | {
      kind: 'type';
      node: t.TSInterfaceDeclaration | t.TSTypeAliasDeclaration | t.TSEnumDeclaration;
    }
  | { kind: 'typedef'; doc: DocComment }
  | { kind: 'alias'; of: string; doc?: DocComment | undefined }
  /** `name` is `*` for the whole module. */
  | { kind: 'import'; name: string; from: t.StringLiteral };

export interface Export {
  /** `*` for all that another module exports. */
  name: string;
  binding: Binding;
  typeOnly?: boolean;
}

export interface Module {
  file: SourceFile;
  /** A type and a value may share a name. */
  bindings: Map<string, Binding[]>;
  exports: Export[];
}

export function moduleOf(file: SourceFile): Module {
  const tree = parseFile(file);
  const module: Module = { file, bindings: new Map(), exports: [] };
  for (const doc of (tree.comments ?? []).filter(isDocComment).map(parseDocComment)) {
    if (!doc.typedef) continue;
    append(module.bindings, doc.typedef.name, { kind: 'typedef', doc });
    module.exports.push({ name: doc.typedef.name, binding: { kind: 'typedef', doc } });
  }
  let overloadDoc: DocComment | undefined;
  for (const statement of tree.program.body) {
    const inner = statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement;
    const doc = docOf(statement);
    if (inner?.type === 'TSDeclareFunction' && !inner.declare) {
      overloadDoc = mergedDoc(overloadDoc, doc);
      continue;
    }
    for (const [name, binding] of inner ? declared(inner, mergedDoc(doc, overloadDoc)) : []) {
      append(module.bindings, name, binding);
      if (inner !== statement) module.exports.push({ name, binding });
    }
    addExports(module, statement, doc);
    overloadDoc = undefined;
  }
  return module;
}

/** The package that a callee comes from, and its name there: `string` for `z.string`. */
export function importOf(
  callee: t.Node,
  { bindings }: Module,
): { from: string; name: string } | undefined {
  const [head = '', ...path] = dottedName(callee)?.split('.') ?? [];
  const binding = bindings.get(head)?.at(-1);
  if (binding?.kind !== 'import') return undefined;
  return { from: binding.from.value, name: path.join('.') || binding.name };
}

/** The first comment, filled in from the second, so that a `@confirm` in either is kept. */
export function mergedDoc(first?: DocComment, second?: DocComment): DocComment | undefined {
  if (!first || !second) return first ?? second;
  return {
    ...first,
    description: first.description || second.description,
    confirm: first.confirm ?? second.confirm,
    marks: { ...first.marks, ...second.marks },
    returns: first.returns ?? second.returns,
    offersTools: first.offersTools || second.offersTools,
    parameters: [...first.parameters, ...second.parameters],
  };
}

function declared(node: t.Node, doc: DocComment | undefined): [string, Binding][] {
  switch (node.type) {
    case 'FunctionDeclaration':
    case 'ClassDeclaration':
      return node.id ? [[node.id.name, { kind: 'value', node, name: node.id, doc }]] : [];
    case 'TSInterfaceDeclaration':
    case 'TSTypeAliasDeclaration':
    case 'TSEnumDeclaration':
      return [[node.id.name, { kind: 'type', node }]];
    case 'VariableDeclaration':
      return node.declarations.flatMap((variable) => assigned(variable, docOf(variable) ?? doc));
    case 'ImportDeclaration':
      return node.specifiers.map((specifier) => [
        specifier.local.name,
        { kind: 'import', name: importedName(specifier), from: node.source },
      ]);
    case 'ExportDefaultDeclaration':
      return declared(node.declaration, doc);
    default:
      return [];
  }
}

function importedName(specifier: t.ImportDeclaration['specifiers'][number]): string {
  if (specifier.type === 'ImportSpecifier') return nameOf(specifier.imported) ?? '';
  return specifier.type === 'ImportDefaultSpecifier' ? 'default' : '*';
}

function assigned(
  { id, init }: t.VariableDeclarator,
  doc: DocComment | undefined,
): [string, Binding][] {
  if (!init) return [];
  if (id.type === 'Identifier') return [[id.name, bindingOf(init, id, doc)]];
  const from = requiredFile(init);
  if (!from || id.type !== 'ObjectPattern') return [];
  return id.properties.flatMap((property): [string, Binding][] =>
    property.type === 'ObjectProperty' && property.value.type === 'Identifier'
      ? [[property.value.name, { kind: 'import', name: keyOf(property) ?? '', from }]]
      : [],
  );
}

function bindingOf(expression: t.Node, name: t.Node, doc: DocComment | undefined): Binding {
  const node = withoutTypeCasts(expression);
  const alias = dottedName(node);
  if (alias) return { kind: 'alias', of: alias, doc };
  const isMember = node.type === 'MemberExpression';
  const from = requiredFile(isMember ? node.object : node);
  if (from) return { kind: 'import', name: isMember ? (nameOf(node.property) ?? '') : '*', from };
  return { kind: 'value', node: expression, name, doc };
}

function requiredFile(node: t.Node): t.StringLiteral | undefined {
  if (node.type !== 'CallExpression' || nameOf(node.callee) !== 'require') return undefined;
  return node.arguments[0]?.type === 'StringLiteral' ? node.arguments[0] : undefined;
}

function addExports(module: Module, node: t.Statement, doc: DocComment | undefined): void {
  if (node.type === 'ExportAllDeclaration') {
    const binding: Binding = { kind: 'import', name: '*', from: node.source };
    module.exports.push({ name: '*', binding, typeOnly: node.exportKind === 'type' });
  } else if (node.type === 'ExportDefaultDeclaration') {
    module.exports.push({ name: 'default', binding: bindingOf(node.declaration, node, doc) });
  } else if (node.type === 'ExportNamedDeclaration') {
    for (const specifier of node.specifiers) {
      if (specifier.type !== 'ExportSpecifier') continue;
      const name = nameOf(specifier.local) ?? '';
      module.exports.push({
        name: nameOf(specifier.exported) ?? '',
        binding: node.source
          ? { kind: 'import', name, from: node.source }
          : { kind: 'alias', of: name },
        typeOnly: node.exportKind === 'type' || specifier.exportKind === 'type',
      });
    }
  } else if (node.type === 'TSExportAssignment') {
    module.exports = exportsOfObject(module, bindingOf(node.expression, node, doc));
  } else if (node.type === 'ExpressionStatement') {
    addCommonJsExport(module, node.expression, doc);
  }
}

function addCommonJsExport(module: Module, node: t.Node, doc: DocComment | undefined): void {
  if (node.type !== 'AssignmentExpression' || node.operator !== '=') return;
  let value = node.right;
  while (value.type === 'AssignmentExpression') value = value.right;
  const binding = bindingOf(value, node.left, doc);
  const target = dottedName(node.left) ?? '';
  const name = /^(?:module\.)?exports\.([^.]+)$/.exec(target)?.[1];
  if (name) module.exports.push({ name, binding });
  if (target === 'module.exports') {
    const typedefs = module.exports.filter((entry) => entry.binding.kind === 'typedef');
    module.exports = [...typedefs, ...exportsOfObject(module, binding)];
  }
  addCommonJsExport(module, node.right, doc);
}

/** The exports that an object gives when it is assigned to `module.exports`. */
function exportsOfObject(module: Module, given: Binding): Export[] {
  const binding = (given.kind === 'alias' && module.bindings.get(given.of)?.at(-1)) || given;
  if (binding.kind === 'import' && binding.name === '*') return [{ name: '*', binding }];
  const object = binding.kind === 'value' ? withoutTypeCasts(binding.node) : undefined;
  if (object?.type !== 'ObjectExpression') return [{ name: 'default', binding }];
  return object.properties.flatMap((member) => {
    if (member.type === 'SpreadElement') {
      return exportsOfObject(module, bindingOf(member.argument, member, undefined));
    }
    const name = keyOf(member);
    if (name === undefined || (member.type === 'ObjectMethod' && member.kind !== 'method')) {
      return [];
    }
    const value = member.type === 'ObjectMethod' ? member : member.value;
    return [{ name, binding: bindingOf(value, member.key, docOf(member)) }];
  });
}
