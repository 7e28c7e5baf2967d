import { expect } from 'vitest';
import { compileBot, type BotSource } from '../../src/compiler/compile.ts';
import type { Expression } from '../../src/program/expression.ts';
import type { Instruction } from '../../src/program/instruction.ts';
import type { Tool } from '../../src/program/tool.ts';

export function hostTool(name: string): Tool {
  return { name, description: '', parameters: [], takesMore: true, origin: { kind: 'host' } };
}

/** These warn of text that still has a meaning, which tests here pin down. */
const TOLERATED = ['ambiguous-name', 'look-alike'];

/** A bot that must compile without any other diagnostic. */
export async function compiled(source: BotSource, ...tools: string[]) {
  const { bot, diagnostics } = await compileBot(source, { hostTools: tools.map(hostTool) });
  expect(diagnostics.filter(({ code }) => !TOLERATED.includes(code))).toEqual([]);
  return bot!;
}

export async function codesOf(source: BotSource) {
  const { diagnostics } = await compileBot(source);
  return diagnostics.map(({ severity, code }) => `${severity} ${code}`);
}

/** An expression on one line: `$variable`, `<result>`, `'word'`, and JSON for a literal. */
export function print(expression: Expression): string {
  switch (expression.kind) {
    case 'literal':
      return JSON.stringify(expression.value);
    case 'word':
      return `'${expression.text}'`;
    case 'arg':
      return `$${expression.variable}`;
    case 'result':
      return `<${expression.of}>`;
    case 'input':
      return 'input';
    case 'index':
      return `${print(expression.object)}[${print(expression.key)}]`;
    case 'unary':
      return `${expression.operator}(${print(expression.operand)})`;
    case 'binary':
      return `(${print(expression.left)} ${expression.operator} ${print(expression.right)})`;
    case 'match':
      return `match(${print(expression.subject)})`;
    case 'claims':
      return `${expression.claim.id}(${expression.claim.examples.join('|')})`;
    case 'clicks':
      return `clicks(${expression.titles.join('|')})`;
    case 'list':
      return `[${expression.items.map(print).join(', ')}]`;
    case 'object':
      return `{${expression.entries.map(([key, value]) => `${key}: ${print(value)}`).join(', ')}}`;
    case 'text':
      return `text(${expression.parts.map(print).join(', ')})`;
    case 'handlebars':
      return `handlebars(${expression.bindings.map(([, value]) => print(value)).join(', ')})`;
  }
}

/** A program, one instruction a line. */
export function listing(program: Instruction[]) {
  return program.map((instruction, index) => {
    const flags = Object.entries(instruction)
      .filter(([, value]) => value === true)
      .map(([flag]) => flag);
    const tries = 'tries' in instruction ? [`tries ${instruction.tries}`] : [];
    return [index, instruction.op, ...operandsOf(instruction), ...tries, ...flags.sort()].join(' ');
  });
}

function operandsOf(instruction: Instruction): (string | number)[] {
  switch (instruction.op) {
    case 'say':
      return [instruction.text, ...instruction.buttons].map(print);
    case 'branch':
      return [print(instruction.condition), 'else', instruction.otherwise];
    case 'jump':
      return [instruction.to];
    case 'set':
      return [instruction.variable, print(instruction.value)];
    case 'callTool':
    case 'callAgent':
    case 'callSubflow':
      return [
        instruction.result,
        ...('to' in instruction ? [instruction.to] : []),
        ...instruction.args.map(({ name, value }) => `${name}=${print(value)}`),
        ...('confirm' in instruction ? [`confirm ${print(instruction.confirm!)}`] : []),
      ];
    case 'return':
      return [instruction.status, ...(instruction.message ? [print(instruction.message)] : [])];
    default:
      return [];
  }
}
