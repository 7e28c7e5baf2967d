import type { TurnEvent } from '../../engine/events.ts';
import type { ModelRequest } from '../../engine/ports.ts';
import type { InstructionOf } from '../../program/instruction.ts';
import type { TestResult } from '../result.ts';
import { shuffled } from './cases.ts';
import type { PromptSite } from './target.ts';
import { asText } from './template.ts';

/** What a model was given at a site, and what it answered. */
export interface Demonstration {
  input: string;
  output: string;
}

export const EXAMPLES_HEADING = 'Examples that went well:';
const MAX_EXAMPLES = 8;
const MAX_EXAMPLE_LENGTH = 600;

export function demonstrationsIn({ exchanges }: TestResult, site: PromptSite): Demonstration[] {
  return exchanges.flatMap(({ events }) => {
    const own = events.filter((event) => 'agent' in event && event.agent === site.agent.name);
    return site.step ? inferences(own, site.step) : replies(own);
  });
}

/** A block of examples to end a template. The choice is seeded, and prefers different outputs. */
export function examplesFrom(demonstrations: Demonstration[], seed: string): string {
  const short = demonstrations.filter(
    ({ input, output }) => input.length + output.length <= MAX_EXAMPLE_LENGTH,
  );
  const unique = [...new Map(short.map((each) => [each.input, each])).values()];
  const order = shuffled(unique, seed, ({ input }) => input);
  const chosen = order
    .map((each, at) => ({
      ...each,
      repeats: order.slice(0, at).filter(({ output }) => output === each.output).length,
    }))
    .sort((a, b) => a.repeats - b.repeats)
    .slice(0, MAX_EXAMPLES)
    .map(({ input, output }) => asText(`Given: ${input}\nAnswer: ${output}`));
  return chosen.length > 0 ? [EXAMPLES_HEADING, ...chosen].join('\n\n') : '';
}

function replies(events: TurnEvent[]): Demonstration[] {
  const first = events.findIndex(
    (event) => event.type === 'prompt' && (event.request.answer?.name ?? 'result') === 'result',
  );
  const prompt = events[first];
  if (prompt?.type !== 'prompt') return [];
  const end = events.findIndex((event, at) => at > first && event.type === 'finish');
  const actions = events.slice(first, end < 0 ? undefined : end + 1).flatMap((event) => {
    if (event.type === 'tool_call' || event.type === 'confirmation')
      return [`(calls ${event.tool} with ${JSON.stringify(event.args)})`];
    if (!prompt.request.answer) return event.type === 'message' ? [JSON.stringify(event.text)] : [];
    return event.type === 'finish' ? [JSON.stringify({ result: event.result ?? null })] : [];
  });
  return actions.length > 0
    ? [{ input: lastUserInput(prompt.request), output: actions.join(' ') }]
    : [];
}

function inferences(events: TurnEvent[], step: InstructionOf<'callTool'>): Demonstration[] {
  const settled = step.args.filter(({ implied }) => !implied).map(({ name }) => name);
  const found: Demonstration[] = [];
  let isAtStep = false;
  let input: string | undefined;
  for (const event of events) {
    if (event.type === 'step') [isAtStep, input] = [event.id === step.id, undefined];
    if (event.type === 'prompt' && isAtStep && event.request.answer?.name === 'arguments') {
      // The last message is the runtime's request, which holds the text that is being tuned.
      input ??= lastUserInput({ messages: event.request.messages.slice(0, -1) });
    }
    if (input && (event.type === 'tool_call' || event.type === 'confirmation')) {
      const inferred = Object.entries(event.args).filter(([name]) => !settled.includes(name));
      found.push({ input, output: JSON.stringify(Object.fromEntries(inferred)) });
      input = undefined;
    }
  }
  return found;
}

/** The last run of messages from the user's side, on one line. */
function lastUserInput({ messages }: Pick<ModelRequest, 'messages'>): string {
  const end = messages.findLastIndex(({ role }) => role === 'user') + 1;
  const start = messages.slice(0, end).findLastIndex(({ role }) => role !== 'user') + 1;
  const texts = messages.slice(start, end).map(({ text }) => {
    const note = /^\[Runtime\] (.*)/s.exec(text)?.[1];
    return note?.replaceAll('\n', ' ') ?? JSON.stringify(text);
  });
  return texts.join(' ');
}
