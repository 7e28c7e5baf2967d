import { quote, type Report } from '../../diagnostics/report.ts';
import { field, itemsOf, textOf, type Node, type Scalar } from '../yaml/node.ts';
import type { StepKind } from './builder.ts';

export interface StepSection {
  name: Scalar;
  items: Node[];
}

/** An agent's `steps`, apart from the subflows that `begin` and `end` mark in them. */
export interface StepSections {
  /** The name of the part that the agent starts in, if it has one. It works as a label. */
  name?: Scalar;
  items: Node[];
  subflows: StepSection[];
}

export function splitSteps(steps: Node | undefined): StepSections {
  const items: Node[] = [];
  const subflows: StepSection[] = [];
  let open: Node[] | undefined;
  for (const item of itemsOf(steps)) {
    if (isMark(item, 'begin')) {
      const name = textOf(field(item, 'begin'));
      open = name ? [] : items;
      if (name) subflows.push({ name, items: open });
    } else if (open && isMark(item, 'end')) {
      open = undefined;
    } else {
      (open ?? items).push(item);
    }
  }
  const first = items.length === 0 ? subflows.shift() : undefined;
  return { items, ...first, subflows };
}

export function subflowsByName(sections: StepSection[], report: Report): Map<string, StepSection> {
  const subflows = new Map<string, StepSection>();
  for (const section of sections) {
    const { text, span } = section.name;
    const first = subflows.get(text);
    if (!first) {
      subflows.set(text, section);
      continue;
    }
    report.error({
      code: 'duplicate-label',
      message: `${quote(text)} is already a subflow, on line ${first.name.span.line}`,
      span,
      remedy: 'rename one of the two',
    });
  }
  return subflows;
}

/** `splitSteps` takes each `begin` that starts a subflow. In a subflow or branch, none can. */
export const beginStep: StepKind = {
  key: 'begin',
  options: [],
  compile({ value, span }, { scope }) {
    if (!textOf(value)) return;
    scope.report.error({
      code: 'misplaced-key',
      message: 'a subflow can only begin directly in "steps"',
      span,
      remedy: 'write "label" to mark a place here',
    });
  },
};

function isMark(item: Node, word: 'begin' | 'end'): boolean {
  return item.kind === 'mapping'
    ? item.entries.has(word) && item.entries.size === 1
    : textOf(item)?.text.toLowerCase() === word;
}
