import { stockConfirmation } from '../../language/phrases.ts';
import type { Expression } from '../../program/expression.ts';
import { isSame } from '../args.ts';
import { evaluateText } from '../evaluate.ts';
import type { ToolRequest } from '../ports.ts';
import { openQuestion, phrase, sayAside } from '../speech.ts';
import { resultsOf, type Frame } from '../state.ts';
import {
  REPEAT,
  type ConfirmationAnswer,
  type Ending,
  type Outcome,
  type StepInput,
} from '../step.ts';
import type { Turn } from '../turn.ts';
import type { PreparedCall } from './run.ts';

export const DECLINED: Ending = { status: 'cancelled', message: '', fields: { declined: true } };

/** The question that must get a yes before this call, if there is one. */
export function confirmationQuestion(
  turn: Turn,
  { tool, args, error }: PreparedCall,
  confirm: Expression | undefined,
): string | undefined {
  if (error !== undefined) return undefined;
  if (!confirm) return turn.ports.tools.isTrusted(tool.name, args) ? undefined : tool.confirm;
  if (confirm.kind === 'literal' && confirm.value === stockConfirmation(tool.name)) {
    return phrase(turn, 'confirm', { tool: tool.name });
  }
  const results = { ...resultsOf(turn.state), [`tool:${tool.name}`]: args };
  return evaluateText({ bot: turn.bot, state: { ...turn.state, stack: [], results } }, confirm);
}

/** The user's answer about exactly this call in exactly these words, if there is one. */
export function answerTo(
  input: StepInput,
  call: PreparedCall,
  question: string,
): ConfirmationAnswer | undefined {
  if (input.kind !== 'confirmation') return undefined;
  const { asked, answer } = input;
  const isSameCall = asked.tool === call.tool.name && isSame(asked.args, call.args);
  // A no is safe to take even if an edit has changed the words.
  const isSameText = answer === 'no' || asked.question.text === textOf(call, question);
  return isSameCall && isSameText ? answer : undefined;
}

export function askToConfirm(
  turn: Turn,
  { agent, round }: Frame,
  call: PreparedCall,
  question: string,
): Outcome {
  const { state } = turn;
  const { message } = state;
  const { args } = call;
  const tool = call.tool.name;
  const text = textOf(call, question);
  const buttons = [phrase(turn, 'yes'), phrase(turn, 'no')];
  const id = openQuestion(state, text, buttons);
  state.transcript.push({ kind: 'bot', agent, text, ...(round && { roundOf: agent }) });
  turn.emit({ type: 'confirmation', agent, text, tool, args, buttons, question: id });
  const asked = { id, question: { text, buttons: [] }, tool, args, ...(message && { message }) };
  return { kind: 'wait', wait: { for: 'confirmation', ...asked } };
}

/** The question, after each argument that its own words leave out. */
function textOf({ tool, args }: PreparedCall, question: string): string {
  const unshown = Object.entries(args)
    .map(
      ([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)] as const,
    )
    .filter(([, value]) => question === tool.confirm || !shows(question, value));
  return [...unshown.map(([name, value]) => `${name}: ${value}`), question].join('\n');
}

/** Whether the value stands whole in the text: "50" is not shown by "500" or "0.50". */
function shows(text: string, value: string): boolean {
  const escaped = value.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
  const whole = `(?<![\\p{L}\\p{N}-]|\\d[.,])${escaped}(?![\\p{L}\\p{N}]|[.,]\\d)`;
  return value !== '' && text.includes(value) && new RegExp(whole, 'u').test(text);
}

/** An llm agent's round is closed by now, so the calls are put into a new one, which asks again. */
export function askAgain(turn: Turn, frame: Frame, calls: ToolRequest[]): Outcome {
  sayAside(turn, frame.agent, 'yes_or_no');
  const again = calls.map((call, at) => ({
    ...call,
    id: `again_${turn.state.transcript.length}_${at}`,
  }));
  frame.round = { text: '', calls: again, results: [] };
  delete frame.unconfirmed;
  return REPEAT;
}
