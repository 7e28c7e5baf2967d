import { listed, quote, type Report } from '../../diagnostics/report.ts';
import { entriesOf, textOf, type MappingEntry, type Node } from '../yaml/node.ts';
import { askStep } from './ask.ts';
import { elseIfStep, elseStep, ifStep } from './branch.ts';
import type { Builder, StepKind, WrittenStep } from './builder.ts';
import { callStep } from './call.ts';
import { forStep } from './each.ts';
import { escalateStep } from './escalate.ts';
import { awaitStep, scheduleStep, unscheduleStep } from './events.ts';
import { labelStep } from './label.ts';
import { nextStep } from './next.ts';
import { popStep, pushStep } from './push-pop.ts';
import { endStep, returnStep } from './return.ts';
import { sayStep } from './say.ts';
import { beginStep } from './sections.ts';
import { setStep } from './set.ts';
import { waitStep } from './wait.ts';

/** `else` comes after `if` and `else if`, which may have it as an option. */
const KINDS: StepKind[] = [
  ifStep,
  elseIfStep,
  elseStep,
  sayStep,
  waitStep,
  askStep,
  setStep,
  pushStep,
  popStep,
  labelStep,
  nextStep,
  callStep,
  escalateStep,
  awaitStep,
  scheduleStep,
  unscheduleStep,
  forStep,
  returnStep,
  beginStep,
  endStep,
];

export const STEP_KEYS = KINDS.map(({ key }) => key);

const BARE_STEPS = [waitStep, returnStep, beginStep, endStep].map(({ key }) => key);

export function compileBlock(items: Node[], builder: Builder): void {
  const following: WrittenStep[] = [];
  for (const item of items)
    following.push(...stepsIn(item, following.at(-1), builder.scope.report));
  following.reverse();
  for (let step = following.pop(); step; step = following.pop()) {
    const name = step.key.text.toLowerCase();
    KINDS.find(({ key }) => key === name)?.compile(step, builder, following);
  }
}

/** The step that an item holds. Several are an error, but all are compiled for their own errors. */
function stepsIn(item: Node, previous: WrittenStep | undefined, report: Report): WrittenStep[] {
  const word = textOf(item);
  if (word) return [{ key: word, entries: new Map(), span: word.span }];
  if (item.kind !== 'mapping') return [];

  const { entries } = item;
  const present = KINDS.filter(({ key }) => entries.has(key));
  const options = new Set(present.flatMap((kind) => kind.options));
  const heads = entriesOf(item).filter(
    ({ key }) => STEP_KEYS.includes(key.text) && !options.has(key.text),
  );
  const [first, ...others] = heads;
  for (const { key } of others) {
    report.error({
      code: 'misplaced-key',
      message: `${quote(key.text)} is a step of its own, but is written as part of ${quote(first?.key.text ?? '')}`,
      span: key.span,
      remedy: 'start it with "- "',
    });
  }
  for (const { key } of entries.values()) {
    if (STEP_KEYS.includes(key.text) || options.has(key.text)) continue;
    const owners = KINDS.filter((kind) => kind.options.includes(key.text)).map((kind) =>
      quote(kind.key),
    );
    report.error({
      code: 'misplaced-key',
      message: `${quote(key.text)} ${first ? `does not go with ${quote(first.key.text)}` : 'is not a step by itself'}`,
      span: key.span,
      remedy: `line it up under ${listed(owners, 'or')}, with no dash of its own`,
    });
  }
  // A `then` with a dash of its own is one error, and is still given to the `if` above it.
  if (!first && previous) previous.entries = new Map([...entries, ...previous.entries]);
  return heads.map((head) => ({ ...head, entries, span: spanOf(head) }));
}

function spanOf({ key, value }: MappingEntry): WrittenStep['span'] {
  const { endLine, endColumn } = (textOf(value) ?? key).span;
  // An alias puts the value somewhere above its key.
  return endLine < key.span.line ? key.span : { ...key.span, endLine, endColumn };
}

export function holdsSteps(node: Node): boolean {
  if (node.kind !== 'list') return entriesOf(node).some(({ key }) => STEP_KEYS.includes(key.text));
  // Any other word may be the name of a tool, as in `uses: [schedule]`.
  return node.items.some((item) => item.kind !== 'scalar' || BARE_STEPS.includes(item.text));
}
