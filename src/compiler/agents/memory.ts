import type { Report } from '../../diagnostics/report.ts';
import type { Memory } from '../../program/bot.ts';
import { modelIn } from '../setup/model.ts';
import { field, numberOf, textOf, type Node } from '../yaml/node.ts';

const KINDS = ['conversation', 'own', 'none', 'summary'] as const;

export function memoryIn(agent: Node, report: Report): { memory?: Memory } {
  const node = field(agent, 'memory');
  if (!node) return {};
  const written = textOf(field(node, 'type') ?? node)?.text;
  const kind = KINDS.find((each) => each === written);
  const { model } = modelIn(node);
  if (model?.span && kind !== 'summary' && kind === written) {
    report.warning({
      code: 'ignored-key',
      message: 'the "model" of a memory writes its summary, and this one has none',
      span: model.span,
      remedy: 'give the memory "type: summary", or remove its "model"',
    });
  }
  return { memory: { kind, tokens: numberOf(field(node, 'tokens')), model } };
}
