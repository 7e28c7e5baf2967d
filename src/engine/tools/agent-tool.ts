import { isJsonObject, own, type JsonObject } from '../../json/json.ts';
import { agentNamed, type LlmAgent } from '../../program/bot.ts';
import { argsOf } from '../args.ts';
import type { Ending } from '../ending.ts';
import type { Place } from '../place.ts';
import type { Turn } from '../turn.ts';
import { effectsOf } from './tool-result.ts';

/** An agent that an llm agent used as a tool has ended: its output is that call's result. */
export function returnToRound(turn: Turn, { frame, agent }: Place<LlmAgent>, ending: Ending): void {
  const { round } = frame;
  const call = round?.calls[round.results.length];
  if (!round || !call) return;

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
  const printed = value === null ? '' : typeof value === 'string' ? value : JSON.stringify(value);
  const { report } = effectsOf(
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
