import { isJsonObject, own, parseJson, type JsonObject } from '../../json/json.ts';
import { exactly } from '../../json/show.ts';
import { agentNamed, instructionAt, type LlmAgent, type Use } from '../../program/bot.ts';
import { fixedArgumentsOf, hiddenParametersOf, isSensitive } from '../../program/hidden.ts';
import { argsOf, isFromHost } from '../args.ts';
import type { ToolRequest } from '../ports.ts';
import { userWords, type Round } from '../state.ts';
import { REPEAT, type Ending, type Outcome, type StepContext, type StepInput } from '../step.ts';
import { answerTo, askToConfirm, confirmationQuestion, DECLINED } from '../tools/confirm.ts';
import { readToolOutcome } from '../tools/result.ts';
import { otherwiseBefore, recordResult, refuseCall, runTool } from '../tools/run.ts';
import { prepareCall, type PreparedCall } from '../trust/call.ts';
import { evaluateArguments } from '../trust/secrets.ts';
import type { Turn } from '../turn.ts';
import { seal } from '../undo-log.ts';
import { carryOutExit, isExitCall, requestExit, type AgentExit } from './llm-exit.ts';

type ToolResult = Round['results'][number];

const failure = (text: string): ToolResult => ({ text, failed: true });

/** Runs a model's tool calls in order. It stops at a confirmation or an agent, and goes on from there. */
export async function runRound(
  turn: Turn,
  context: StepContext<LlmAgent>,
  round: Round,
): Promise<Outcome> {
  const { frame, agent } = context;
  // The bot's own tools go first, since whether the agent may end depends on how they went.
  round.calls.sort((a, b) => Number(isExitCall(agent, a)) - Number(isExitCall(agent, b)));

  let exit: AgentExit | undefined;
  for (const [at, call] of round.calls.slice(round.results.length).entries()) {
    const args = parseJson(call.arguments.trim() || '{}');
    if (turn.signal.aborted) {
      round.results.push(failure('Not run: the user interrupted.'));
    } else if (!isJsonObject(args)) {
      round.results.push(failure('The arguments are not a JSON object. Call it again.'));
    } else if (isExitCall(agent, call)) {
      const asked = exit
        ? 'You have already ended your turn.'
        : await requestExit(turn, agent, round, call, args);
      if (typeof asked !== 'string') exit = asked;
      round.results.push(
        typeof asked === 'string' ? failure(asked) : { text: asked.result, failed: false },
      );
    } else if (frame.unconfirmed?.some((each) => round.calls.includes(each))) {
      frame.unconfirmed.push(call);
      round.results.push(failure('Not run yet: it waits for the call before it.'));
    } else {
      // A yes is only for the call at which the round stopped.
      const input: StepInput = at === 0 ? context.input : { kind: 'none' };
      const result = await useTool(turn, { ...context, input }, call, args);
      if ('kind' in result) return result;
      round.results.push(result);
    }
  }

  turn.state.transcript.push({ kind: 'round', agent: agent.name, round });
  delete frame.round;
  return exit ? carryOutExit(turn, context, exit, round.text) : REPEAT;
}

async function useTool(
  turn: Turn,
  { frame, agent, index, input }: StepContext<LlmAgent>,
  request: ToolRequest,
  args: JsonObject,
): Promise<ToolResult | Outcome> {
  const { id, name } = request;
  const use = agent.uses.find(({ tool }) => tool === name);
  if (!use) return failure(`There is no tool "${name}".`);
  const call = withFixedArguments(turn, agent, use, args);
  const otherwise = otherwiseBefore(turn, call);
  if (otherwise) return otherwise;
  const refusal = refuseCall(turn, agent, call);
  if (refusal) {
    delete frame.unconfirmed;
    return failure(`Not run: it is not allowed. ${refusal.message}`);
  }

  const question = confirmationQuestion(turn, call, use);
  if (question !== undefined) {
    const answer = answerTo(input, call, question);
    const words = JSON.stringify(turn.state.message?.text ?? '');
    delete frame.unconfirmed;
    if (answer === 'no') {
      recordResult(turn, name, DECLINED);
      return failure(`Not run: the user declined. Asked to confirm, they said ${words}.`);
    }
    if (answer === 'unclear') {
      frame.unconfirmed = [request];
      return failure(
        `Not run yet: asked to confirm, the user said ${words}, which is neither yes nor no. If that changes the call, make the new one. If it is a question, answer it. They will be asked again.`,
      );
    }
    if (answer !== 'yes') return askToConfirm(turn, frame, call, question);
  }

  const used = call.tool.origin.kind === 'agent' ? agentNamed(turn.bot, name) : undefined;
  if (used && used.type !== 'kb' && call.error === undefined) {
    turn.emit({ type: 'tool_call', agent: agent.name, id, tool: name, args: call.args });
    const passedTo = (variable: string): JsonObject =>
      (isSensitive(turn.bot, variable) ? call.revealed?.args : undefined) ?? call.args;
    const given = used.args
      .filter((arg) => Object.hasOwn(call.args, arg.name) && !isFromHost(turn.state, arg.variable))
      .map((arg) => [arg.variable, passedTo(arg.variable)[arg.name] ?? null] as const);
    return { kind: 'call', agent: name, args: Object.fromEntries(given) };
  }
  const { report, ending, mayHaveActed } = await runTool(
    turn,
    agent,
    { ...call, confirmed: question },
    agent.name,
  );
  // A flow that called this agent must not go back over the call.
  if (question || (call.tool.once && mayHaveActed)) seal(turn, instructionAt(agent, index));
  const text = question ? report + noteOnConsent(turn) : report;
  return { text, failed: ending.status !== 'success' };
}

/** Whatever the model gave for a parameter that it was not shown is dropped. */
function withFixedArguments(
  turn: Turn,
  agent: LlmAgent,
  use: Use,
  given: JsonObject,
): PreparedCall {
  const hidden = hiddenParametersOf(turn.bot, agent, use);
  const chosen = Object.entries(given).filter(([name]) => !hidden.includes(name));
  const fixed = evaluateArguments(turn, fixedArgumentsOf(turn.bot, agent, use));
  const args = { ...Object.fromEntries(chosen), ...fixed.args };
  return prepareCall(turn, use.tool, { ...fixed, args }, Object.keys(fixed.args));
}

/** The model does not see the answer to a confirmation, and a yes may come with a question. */
function noteOnConsent({ state, reader }: Turn): string {
  const words = userWords(state);
  if (state.message?.click !== undefined || reader.language.isClearYes(words)) return '';
  return `\nThe user confirmed, saying ${JSON.stringify(words)}. Answer any question in that.`;
}

/** An agent that was used as a tool has ended, in this turn or a later one. Its output joins the round. */
export function addAgentResult(turn: Turn, agent: LlmAgent, round: Round, ending: Ending): void {
  const call = round.calls[round.results.length];
  if (!call) return;

  const { output } = agent.uses.find(({ tool }) => tool === call.name) ?? {};
  const result = ending.fields?.result ?? null;
  const outputs: JsonObject = {
    ...argsOf(turn.state, agentNamed(turn.bot, call.name)),
    ...(isJsonObject(result) && result),
    result,
  };
  const value = own(outputs, output ?? 'result') ?? null;
  const error =
    ending.status === 'success' ? undefined : ending.message || `It was ${ending.status}.`;
  // As text, so that a list of rows is never read as directives.
  const printed = value === null ? '' : exactly(value);
  const { report } = readToolOutcome(
    error === undefined ? { ok: true, value: null, printed } : { ok: false, error, printed: '' },
  );
  round.results.push({ text: report, failed: error !== undefined });
  turn.emit({
    type: 'tool_result',
    agent: agent.name,
    id: call.id,
    tool: call.name,
    value,
    printed: '',
    ...(error && { error }),
    ms: 0,
  });
}
