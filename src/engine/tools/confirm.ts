import type { Json, JsonSchema } from '../../json/json.ts';
import { exactly, show } from '../../json/show.ts';
import { formatByType } from '../../language/formats.ts';
import { stockConfirmation } from '../../language/phrases.ts';
import type { Use } from '../../program/bot.ts';
import { variablesIn } from '../../program/effects.ts';
import type { Expression } from '../../program/expression.ts';
import type { Argument } from '../../program/instruction.ts';
import { labelOf } from '../../program/languages.ts';
import type { Tool } from '../../program/tool.ts';
import { confirmationFor, sessionParametersOf } from '../../program/trust.ts';
import { isSame, readArg } from '../args.ts';
import { evaluateText } from '../evaluate.ts';
import { titleOfMember } from '../languages.ts';
import type { ToolRequest } from '../ports.ts';
import { openQuestion, phrase, sayAside } from '../speech.ts';
import type { Frame } from '../state.ts';
import {
  REPEAT,
  type ConfirmationAnswer,
  type Ending,
  type Outcome,
  type StepInput,
} from '../step.ts';
import { withArguments, type PreparedCall } from '../trust/call.ts';
import type { Turn } from '../turn.ts';
import { inLocale, shownAs } from './shown.ts';

export const DECLINED: Ending = { status: 'cancelled', message: '', fields: { declined: true } };

export interface ConfirmationQuestion {
  text: string;
  /** The arguments that the text shows, each as `name: value`. */
  shownArgs: string[];
}

/** The question that must get a yes before this call, if there is one. */
export function confirmationQuestion(
  turn: Turn,
  call: PreparedCall,
  caller: Pick<Use, 'confirm' | 'hidesArgs' | 'args'>,
): ConfirmationQuestion | undefined {
  const { confirm, hidesArgs } = confirmationFor(turn.bot, call.tool, caller);
  const bound = sessionParametersOf(turn.bot, call.tool);
  const question = wordsOf(turn, call, confirm);
  if (question === undefined) return undefined;
  const lines: string[] = [];
  const shownArgs: string[] = [];
  for (const [name, value] of Object.entries(call.args)) {
    if (bound.includes(name)) continue;
    const sources = sourcesOf(turn, name, caller.args);
    // A tool's own question is fixed text, so any value in it is there by chance.
    const shown =
      question === call.tool.confirm ? undefined : shownAs(turn, value, sources, question);
    if (shown === undefined && hidesArgs) continue;
    const label = labelOf(turn.bot, name);
    const typed = asItsType(turn, call.tool, name, value);
    if (shown === undefined) lines.push(`${label}: ${typed ?? exactly(value)}`);
    shownArgs.push(`${label}: ${typed ?? shown ?? show(value)}`);
  }
  return { text: [...lines, question].join('\n'), shownArgs };
}

/** The variables that a step gives this parameter, or else those of its name. */
function sourcesOf({ bot }: Turn, parameter: string, written: Argument[] = []): string[] {
  const given = written.find(({ name }) => name === parameter)?.value;
  if (given) return variablesIn(given);
  return [...bot.variables.values()]
    .filter(({ args }) => args.some(({ name }) => name === parameter))
    .map(({ key }) => key);
}

function wordsOf(
  turn: Turn,
  { tool, args, error }: PreparedCall,
  confirm: Expression | undefined,
): string | undefined {
  const { ports } = turn;
  if (error !== undefined) return undefined;
  if (!confirm) return ports.tools.isTrusted(tool.name, args) ? undefined : tool.confirm;
  if (confirm.kind === 'literal' && confirm.value === stockConfirmation(tool.name)) {
    return phrase(turn, 'confirm', { tool: tool.name });
  }
  const typesOfShown = (shown: Json): JsonSchema[] =>
    Object.keys(args).flatMap((name) =>
      args[name] === shown ? typesOf(turn, tool, name, shown) : [],
    );
  return evaluateText(withArguments(turn, tool, args), confirm, typesOfShown);
}

/** Money with its cents, a duration in words, or a member of an enum by its title. */
function asItsType(turn: Turn, tool: Tool, name: string, value: Json): string | undefined {
  const { bot } = turn;
  const types = typesOf(turn, tool, name, value);
  const [formatted] = types.flatMap((type) => formatByType(value, type, bot) ?? []);
  if (formatted !== undefined) return formatted;
  if (typeof value === 'string' && types.some((type) => type.enum))
    return titleOfMember(bot, value);
  // Without `languages`, the locale's month and its "and" may be foreign to the bot's own words.
  return bot.language && inLocale(bot, value, types);
}

/** The type of an argument's parameter, and of each arg that holds its value. */
function typesOf({ bot, state }: Turn, tool: Tool, name: string, value: Json): JsonSchema[] {
  const parameters = tool.parameters.filter((parameter) => parameter.name === name);
  const holders = [...bot.variables.values()].filter(({ key }) =>
    isSame(readArg(state, key), value),
  );
  return [...parameters, ...holders].map(({ schema }) => schema ?? {});
}

/** The user's answer about exactly this call in exactly these words, if there is one. */
export function answerTo(
  input: StepInput,
  call: PreparedCall,
  { text }: ConfirmationQuestion,
): ConfirmationAnswer | undefined {
  if (input.kind !== 'confirmation') return undefined;
  const { asked, answer } = input;
  const isSameCall = asked.tool === call.tool.name && isSame(asked.args, call.args);
  // A no is safe to take even if an edit has changed the words.
  const isSameText = answer === 'no' || asked.question.text === text;
  return isSameCall && isSameText ? answer : undefined;
}

export function askToConfirm(
  turn: Turn,
  { agent, round }: Frame,
  call: PreparedCall,
  { text }: ConfirmationQuestion,
): Outcome {
  const { state } = turn;
  const { message } = state;
  const { args } = call;
  const tool = call.tool.name;
  const buttons = [phrase(turn, 'yes'), phrase(turn, 'no')];
  const id = openQuestion(state, text, buttons);
  state.transcript.push({ kind: 'bot', agent, text, ...(round && { roundOf: agent }) });
  turn.emit({ type: 'confirmation', agent, text, tool, args, buttons, question: id });
  const asked = { id, question: { text, buttons: [] }, tool, args, ...(message && { message }) };
  return { kind: 'wait', wait: { for: 'confirmation', ...asked } };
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
