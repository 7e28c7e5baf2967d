import type { Parameter, Tool } from '../../program/tool.ts';
import { confirmation, offersTools } from '../comments.ts';
import { described, MAX_EXPANSIONS, returning, withDefault } from '../schema.ts';
import { constructorError, spanOnLine, type SourceFile, type ToolsInFile } from '../source.ts';
import {
  declarationsOf,
  parametersIn,
  publicNames,
  returnAnnotationIn,
  type Declarations,
} from './declarations.ts';
import { parseDocstring } from './docstring.ts';
import { codeOf, stringOf } from './expression.ts';
import { statementsOf, type Statement } from './statements.ts';
import { syntaxError, type Token } from './tokens.ts';
import { constantOf, schemaOfAnnotation, type AnnotationScope } from './types.ts';

interface PythonDefinition {
  keyword: 'def' | 'class';
  name: Token;
  statement: Statement;
  decorators: string[];
}

const NOT_A_METHOD = /\b(?:staticmethod|classmethod|(?:cached_)?property|setter|deleter)$/;

export function readPython(file: SourceFile): ToolsInFile {
  const top = statementsOf(file);
  const declarations = declarationsOf(top);
  const listed = publicNames(top);
  const tools = definitionsIn(top).flatMap((definition) => {
    const { keyword, name, statement } = definition;
    if (listed ? !listed.has(name.text) : name.text.startsWith('_')) return [];
    if (keyword === 'def') return [toolOf(file, name, statement, declarations)];
    return offersTools(docstringIn(statement.body))
      ? methodsOf(file, definition, declarations)
      : [];
  });
  return { tools, diagnostics: [] };
}

/** The functions and classes of a block, without overloads. */
function definitionsIn(block: Statement[]): PythonDefinition[] {
  const definitions: PythonDefinition[] = [];
  let decorators: string[] = [];
  for (const statement of block) {
    const { tokens } = statement;
    if (tokens[0]?.text === '@') {
      decorators.push(codeOf(tokens));
      continue;
    }
    const [first, name] = tokens[0]?.text === 'async' ? tokens.slice(1) : tokens;
    const keyword = first?.text;
    const isOverload = decorators.some((code) => /^@ (\w+ \. )?overload$/.test(code));
    if ((keyword === 'def' || keyword === 'class') && name && !isOverload) {
      definitions.push({ keyword, name, statement, decorators });
    }
    decorators = [];
  }
  return definitions;
}

function methodsOf(file: SourceFile, owner: PythonDefinition, declarations: Declarations): Tool[] {
  return definitionsIn(owner.statement.body).flatMap(({ keyword, name, statement, decorators }) => {
    if (keyword !== 'def' || decorators.some((code) => NOT_A_METHOD.test(code))) return [];
    const tool = toolOf(file, name, statement, declarations, owner.name.text);
    if (name.text === '__init__' && tool.parameters.some(({ required }) => required)) {
      throw constructorError(spanOnLine(file, name.line, name.column, name.text.length));
    }
    return name.text.startsWith('_') ? [] : [tool];
  });
}

function toolOf(
  file: SourceFile,
  { text, line, column }: Token,
  { tokens, body }: Statement,
  declarations: Declarations,
  owner?: string,
): Tool {
  const name = text.normalize('NFKC');
  const doc = parseDocstring(docstringIn(body));
  const declared = parametersIn(tokens);
  checkParameters(file, declared);
  const newScope = (): AnnotationScope => ({
    declarations,
    within: [],
    budget: { expansions: MAX_EXPANSIONS },
  });
  const parameters = declared
    .slice(owner ? 1 : 0)
    .filter((parameter) => !/^[*/]/.test(parameter.name))
    .map(({ name, annotation, value }): Parameter => {
      const scope = newScope();
      const schema = withDefault(schemaOfAnnotation(annotation, scope), constantOf(value, scope));
      return { name, schema: described(schema, doc.parameters.get(name)), required: !value };
    });
  const span = spanOnLine(file, line, column, text.length);
  return {
    name,
    description: doc.description,
    parameters,
    takesMore: declared.some((parameter) => parameter.name.startsWith('**')),
    ...confirmation(name, doc.confirm),
    ...doc.marks,
    ...returning(schemaOfAnnotation(returnAnnotationIn(tokens), { ...newScope(), isResult: true })),
    origin: {
      kind: 'file',
      language: 'python',
      path: file.path,
      span,
      takes: 'list',
      ...(owner && { owner }),
    },
  };
}

function docstringIn([first]: Statement[]): string {
  const tokens = first?.tokens.filter(({ text }) => text !== '(' && text !== ')') ?? [];
  if (tokens.some(({ kind }) => kind !== 'string')) return '';
  return tokens.map(({ text }) => stringOf(text)).join('');
}

function checkParameters(file: SourceFile, declared: ReturnType<typeof parametersIn>): void {
  const names = new Set<string>();
  let [afterDefault, keywordOnly] = [false, false];
  for (const { name, value, token } of declared) {
    if (!/^(?:\/|\*{0,2}\p{XID_Continue}*)$/u.test(name) || token.kind === 'number') {
      throw syntaxError(file, token, 'a parameter must be a name', 'write a name here');
    }
    if (names.has(name)) {
      throw syntaxError(file, token, `the parameter "${name}" is named twice`, 'rename one');
    }
    names.add(name);
    keywordOnly ||= name.startsWith('*');
    if (afterDefault && !value && !keywordOnly && name !== '/') {
      const cause = `"${name}" has no default, and follows a parameter that has one`;
      throw syntaxError(file, token, cause, 'move it forward, or give it a default');
    }
    afterDefault ||= value !== undefined;
  }
}
