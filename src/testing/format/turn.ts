import { field, itemsOf, numberOf, textOf, toJson, type Node } from '../../compiler/yaml/node.ts';
import { readCalls, readExpectations } from './expectations.ts';
import type { Reading } from './names.ts';
import { oneOf } from './setup.ts';
import type { Move, ScriptedReply, TestTurn } from './test.ts';

export function readTurn(node: Node, isFirst: boolean, reading: Reading): TestTurn {
  const { span } = node;
  const move = readMove(node, reading);
  if (move.kind === 'start' && !isFirst && node.kind === 'mapping') {
    reading.report.error({
      code: 'missing-move',
      message: 'the user does nothing in this turn',
      span,
      remedy: 'add "user", "click" or "wait", or remove the "- " to join it to the turn above',
    });
  }
  const model = itemsOf(field(node, 'model')).map((reply) => readReply(reply, reading));
  return { span, move, model, expectations: readExpectations(node, reading) };
}

function readMove(node: Node, { report }: Reading): Move {
  const remedy = 'a turn has one move: start the next turn with "- "';
  const { key, value } = oneOf(node, ['user', 'click', 'wait'], remedy, report) ?? {};
  const text = textOf(value)?.text ?? '';
  if (key?.text === 'user') return { kind: 'user', text };
  if (key?.text === 'click') return { kind: 'click', title: text };
  return key ? { kind: 'wait', seconds: numberOf(value) ?? 0 } : { kind: 'start' };
}

function readReply(node: Node, reading: Reading): ScriptedReply {
  const { span } = node;
  if (node.kind === 'scalar') return { span, text: node.text, calls: [] };
  const { key, value } =
    oneOf(node, ['text', 'answer'], 'keep one of the two', reading.report) ?? {};
  const isJson = value && key?.text === 'answer';
  // The runtime's tools take a prefix where the bot has one of the same name.
  const runtimeTools = ['finish', 'hand_off'].flatMap((name) =>
    reading.bot.tools.has(name) ? [`troupe_${name}`] : [name],
  );
  return {
    span,
    text: isJson ? JSON.stringify(toJson(value)) : (textOf(value)?.text ?? ''),
    calls: readCalls(field(node, 'calls'), reading, runtimeTools).map(({ call }) => call),
  };
}
