import { stockConfirmation } from '../../language/phrases.ts';
import type { Expression } from '../../program/expression.ts';
import type { Ending } from '../ending.ts';
import { evaluateText } from '../evaluate.ts';
import { phrase, record } from '../speech.ts';
import type { Frame } from '../state.ts';
import type { Turn } from '../turn.ts';
import type { PreparedCall } from './tool.ts';

export const DECLINED: Ending = { status: 'cancelled', message: '', fields: { declined: true } };

/** The question that must get a yes before this call, if there is one. */
export function questionBefore(
  turn: Turn,
  { tool, args, complaint }: PreparedCall,
  confirm: Expression | undefined,
): string | undefined {
  if (complaint !== undefined) return undefined;
  if (!confirm) return turn.ports.tools.isTrusted(tool.name, args) ? undefined : tool.confirm;
  if (confirm.kind === 'literal' && confirm.value === stockConfirmation(tool.name)) {
    return phrase(turn, 'confirm', { tool: tool.name });
  }
  const results = { ...turn.state.results, [`tool:${tool.name}`]: args };
  return evaluateText({ ...turn.state, results }, confirm);
}

/** Asks, showing each argument that the question's own words leave out. */
export function askToConfirm(
  turn: Turn,
  frame: Frame,
  call: PreparedCall,
  question: string,
): 'wait' {
  const { args } = call;
  const tool = call.tool.name;
  const unshown = Object.entries(args)
    .map(
      ([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)] as const,
    )
    .filter(([, value]) => question === call.tool.confirm || !shows(question, value));
  const text = [...unshown.map(([name, value]) => `${name}: ${value}`), question].join('\n');

  frame.confirming = { tool, args, ...(turn.state.message && { message: turn.state.message }) };
  delete frame.interrupted;
  frame.question = { text, buttons: [] };
  turn.state.buttons = [];
  record(turn, frame.agent, text, frame.round && frame.agent);
  turn.emit({ type: 'confirmation', agent: frame.agent, text, tool, args });
  return 'wait';
}

/**
 * The user's answer to the question about this very call, or undefined if it is still to be
 * asked. No model has a say in it.
 */
export function answerTo(
  turn: Turn,
  frame: Frame,
  { tool, args }: PreparedCall,
): 'yes' | 'no' | 'other' | undefined {
  const { message } = turn.state;
  const asked = frame.confirming;
  const wasAsked = asked?.tool === tool.name && JSON.stringify(asked.args) === JSON.stringify(args);
  delete frame.confirming;
  if (!wasAsked || turn.unread !== 'new' || !message) return undefined;
  turn.unread = false;
  turn.hasActed = true;
  const words = message.click ?? message.text;
  // The bot's own words for the two are on its buttons.
  const chosen = (['no', 'yes'] as const).find((name) => isSame(words, phrase(turn, name)));
  const { isClearYes, isClearNo } = turn.reader.language;
  return chosen ?? (isClearYes(words) ? 'yes' : isClearNo(words) ? 'no' : 'other');
}

function isSame(one: string, other: string): boolean {
  return one.trim().toLowerCase() === other.trim().toLowerCase();
}

/** Whether the value stands whole in the text: "50" is not shown by "500" or "0.50". */
function shows(text: string, value: string): boolean {
  const escaped = value.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
  const whole = `(?<![\\p{L}\\p{N}-]|\\d[.,])${escaped}(?![\\p{L}\\p{N}]|[.,]\\d)`;
  return value !== '' && text.includes(value) && new RegExp(whole, 'u').test(text);
}
