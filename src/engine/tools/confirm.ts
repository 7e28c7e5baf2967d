import { stockConfirmation } from '../../language/phrases.ts';
import type { Expression } from '../../program/expression.ts';
import { isSame } from '../args.ts';
import { evaluateText } from '../evaluate.ts';
import { addToTranscript, phrase } from '../speech.ts';
import { userWords, type Frame } from '../state.ts';
import type { Ending, Outcome, StepInput } from '../step.ts';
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
  const results = { ...turn.state.results, [`tool:${tool.name}`]: args };
  return evaluateText({ ...turn.state, results }, confirm);
}

/** Asks, and shows each argument that the question's own words leave out. */
export function askToConfirm(
  turn: Turn,
  { agent, round }: Frame,
  call: PreparedCall,
  question: string,
): Outcome {
  const { args } = call;
  const { message } = turn.state;
  const tool = call.tool.name;
  const unshown = Object.entries(args)
    .map(
      ([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)] as const,
    )
    .filter(([, value]) => question === call.tool.confirm || !shows(question, value));
  const text = [...unshown.map(([name, value]) => `${name}: ${value}`), question].join('\n');

  turn.state.buttons = [];
  addToTranscript(turn, agent, text, round && agent);
  turn.emit({ type: 'confirmation', agent, text, tool, args });
  const asked = { question: { text, buttons: [] }, tool, args, ...(message && { message }) };
  return { kind: 'wait', wait: { for: 'confirmation', ...asked } };
}

/** The user's answer about exactly this call, or undefined if it is still to be asked. */
export function answerTo(input: StepInput, { tool, args }: PreparedCall): 'yes' | 'no' | undefined {
  if (input.kind !== 'confirmation') return undefined;
  return input.asked.tool === tool.name && isSame(input.asked.args, args)
    ? input.answer
    : undefined;
}

/** Whether the current message is a clear yes or no. No model has a say in it. */
export function yesOrNo(turn: Turn): 'yes' | 'no' | undefined {
  const { isClearYes, isClearNo } = turn.reader.language;
  const words = userWords(turn.state);
  const plain = (text: string): string => text.trim().toLowerCase();
  // The bot's own words for the two are on its buttons.
  const chosen = (['no', 'yes'] as const).find(
    (name) => plain(words) === plain(phrase(turn, name)),
  );
  return chosen ?? (isClearYes(words) ? 'yes' : isClearNo(words) ? 'no' : undefined);
}

/** Whether the value stands whole in the text: "50" is not shown by "500" or "0.50". */
function shows(text: string, value: string): boolean {
  const escaped = value.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
  const whole = `(?<![\\p{L}\\p{N}-]|\\d[.,])${escaped}(?![\\p{L}\\p{N}]|[.,]\\d)`;
  return value !== '' && text.includes(value) && new RegExp(whole, 'u').test(text);
}
