import type { ModelChoice } from '../settings.ts';
import { modelIn } from '../setup/model.ts';
import type { Report } from '../report.ts';
import { field, numberOf, textOf, type Node } from '../yaml/node.ts';

const KINDS = ['conversation', 'own', 'none', 'summary'] as const;

/** What an llm agent's model sees of the conversation, as far as its author has said. */
export interface Memory {
  kind?: (typeof KINDS)[number];
  /** The budget for its messages. */
  tokens?: number;
  /** Writes the summary. */
  model?: ModelChoice;
}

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
