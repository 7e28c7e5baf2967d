import { forEachPart, labelPattern, type React, type ReactPart } from '../../../program/react.ts';

/** What a model's text comes to. `written` is that text, less whatever it made up after its step. */
export type Step =
  | { kind: 'tool'; tool: string; input: string; written: string }
  | { kind: 'answer'; text: string; isLabelled: boolean }
  | { kind: 'incomplete'; written: string };

export interface Grammar {
  labels: Record<ReactPart, RegExp>;
  stop: string[];
}

/** What models write from habit, whatever they were asked for. */
const HABITS: Record<ReactPart, string[]> = {
  thought: ['Thought'],
  tool: ['Tool', 'Action', 'Tool Name'],
  tool_input: ['Tool Input', 'Action Input'],
  observation: ['Observation'],
  final_answer: ['Final Answer'],
};
const LINE_START = String.raw`^[ \t>#*_-]{0,8}(?:\d{1,2}[.)] [*_]{0,2})?`;
const LABEL_END = String.raw`(?: ?\d{1,2})?(?:[*_]{1,2} ?[:：]| ?[:：](?:[*_]{1,2}(?=\s|$))?)`;
const NOT_A_TOOL = /^\W*(none|n\/a|null|no tool( needed)?)?\W*$/i;

export function grammarOf({ labels, patterns, stop }: React): Grammar {
  const usual = (part: ReactPart): string => {
    const words = [labels[part], ...HABITS[part]].map((label) =>
      label.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll(' ', '[ _]?'),
    );
    // These two are too distinct to turn up in prose, so they may stand within a line.
    const isDistinct = part === 'tool_input' || part === 'final_answer';
    const start = `(?:${LINE_START}|${isDistinct ? '(?<=[ ,.])[*_]{0,2}' : '(?<=[.!?] )'})`;
    return `${start}(?:${words.join('|')})${LABEL_END}`;
  };
  return { labels: forEachPart((part) => labelPattern(patterns[part] ?? usual(part))), stop };
}

export function stepIn(whole: string, { labels, stop }: Grammar): Step {
  // Not every model honours stop words.
  const text = stop.reduce((kept, word) => kept.split(word, 1)[0] ?? '', whole);
  const [tool, answer] = [labels.tool.exec(text), labels.final_answer.exec(text)];

  if (tool && (!answer || tool.index < answer.index)) {
    const { thought, observation, final_answer } = labels;
    const body = upTo(after(tool), [thought, observation, final_answer, labels.tool]);
    const input = labels.tool_input.exec(body);
    const name = body.slice(0, input?.index).trim();
    const given = input ? after(input).trim() : '';
    if (given && final_answer.test(`${name}:`)) {
      return { kind: 'answer', text: given, isLabelled: false };
    }
    if (!NOT_A_TOOL.test(name)) {
      const written = text.slice(0, tool.index) + tool[0] + body;
      return { kind: 'tool', tool: name, input: given, written: written.trim() };
    }
  }
  if (answer) {
    const words = upTo(after(answer), [labels.thought]).trim();
    const isInFence = text.slice(0, answer.index).split('```').length % 2 === 0;
    const bare = isInFence ? words.replace(/`+$/, '').trimEnd() : words;
    return { kind: 'answer', text: bare, isLabelled: true };
  }
  const hasLabel = Object.values(labels).some((label) => label.test(whole));
  return hasLabel
    ? { kind: 'incomplete', written: text.trim() }
    : { kind: 'answer', text: text.trim(), isLabelled: false };
}

function after(label: RegExpExecArray): string {
  return label.input.slice(label.index + label[0].length);
}

/** Within a line, the same words are more likely part of an argument or of an answer. */
function upTo(text: string, labels: RegExp[]): string {
  const lines = text.split('\n');
  const end = lines.findIndex(
    (line, at) => at > 0 && labels.some((label) => line.search(label) === 0),
  );
  return end < 0 ? text : lines.slice(0, end).join('\n');
}
