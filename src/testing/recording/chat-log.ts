import { isDeepStrictEqual } from 'node:util';
import { ModelError } from '../../engine/errors.ts';
import type { TurnEvent } from '../../engine/events.ts';
import type { Model, ToolOutcome } from '../../engine/ports.ts';
import type { JsonObject } from '../../json/json.ts';
import type { CompiledBot } from '../../program/bot.ts';
import type { Exchange, TestEnvironment } from '../conversation.ts';
import { TestFault } from '../fault.ts';
import type { Setup, ToolStandIn } from '../format/test.ts';
import { includes } from '../includes.ts';
import { closestTo, promptOf, textOf } from './recording.ts';
import { modelsLike } from './replayer.ts';

/** A chat that ran with trace on. Times are in milliseconds since 1970. */
export interface ChatLog {
  began: number;
  lastHeard: number;
  exchanges: Pick<Exchange, 'move' | 'events'>[];
}

interface ToolRun {
  tool: string;
  args: JsonObject;
  outcome: ToolOutcome;
}

/** The tools' results as stand-ins. One that printed has none, since a stand-in can't print. */
export function standInsIn(events: TurnEvent[], bot: CompiledBot): Setup['tools'] {
  const runs = toolRunsIn(events, bot);
  const entries = [...new Set(runs.map(({ tool }) => tool))].flatMap((name) => {
    const own = runs.filter(({ tool }) => tool === name);
    if (own.some(({ outcome }) => outcome.printed !== '')) return [];
    const areDistinct =
      own.length > 1 && own.every((a) => own.every((b) => a === b || !includes(a.args, b.args)));
    const standIns = own.map(({ args, outcome }): ToolStandIn => ({
      ...(areDistinct && { when: args }),
      ...(outcome.ok ? { returns: outcome.value } : { fails: outcome.error }),
    }));
    return [[name, standIns] as const];
  });
  return Object.fromEntries(entries);
}

/** Answers as the chat's models and tools did, so that nothing is paid for or done twice. */
export function asInChat(events: TurnEvent[], usualModel: string): TestEnvironment {
  const heard = events.flatMap((event) => {
    if (event.type !== 'usage' || !event.call) return [];
    const { request, reply } = event.call;
    const [text, kind] = [textOf({ prompt: promptOf(request) }), request.system.split('\n')[0]];
    return [{ text, kind, reply: { ...reply, model: event.model, usage: event.tokens } }];
  });
  // A test has a clock and time zone of its own, so its prompts may differ a little.
  const complete: Model['complete'] = (request) => {
    const alike = heard.filter(({ kind }) => kind === request.system.split('\n')[0]);
    const found = closestTo(textOf({ prompt: promptOf(request) }), alike);
    if (!found) return Promise.reject(new ModelError('The saved chat has no answer to this.'));
    heard.splice(heard.indexOf(found), 1);
    return Promise.resolve(structuredClone(found.reply));
  };
  return {
    async portsFor(real, bot) {
      await real.connect();
      const runs = toolRunsIn(events, bot);
      function call(tool: string, args: JsonObject): Promise<ToolOutcome> {
        const own = runs.filter((run) => run.tool === tool);
        const found = own.find((run) => isDeepStrictEqual(run.args, args)) ?? own[0];
        if (!found) throw new TestFault(`It calls ${tool}, which the chat did not.`);
        runs.splice(runs.indexOf(found), 1);
        return Promise.resolve(found.outcome);
      }
      const isTrusted = real.ports.tools.isTrusted.bind(real.ports.tools);
      const model = modelsLike(bot, usualModel, complete);
      return { ...real.ports, model, tools: { isTrusted, call } };
    },
  };
}

function toolRunsIn(events: TurnEvent[], bot: CompiledBot): ToolRun[] {
  const asked = new Map<string, JsonObject>();
  return events.flatMap((event): ToolRun[] => {
    if (event.type === 'tool_call') asked.set(event.id, event.args);
    if (event.type !== 'tool_result') return [];
    const { id, tool, value, error, printed } = event;
    const { kind = 'agent' } = bot.tools.get(tool)?.origin ?? {};
    // Neither of these reached a tool.
    if (kind === 'agent' || error?.startsWith(`Wrong arguments for ${tool}`)) return [];
    const outcome: ToolOutcome =
      error !== undefined && value === null
        ? { ok: false, error, printed }
        : { ok: true, value, printed };
    return [{ tool, args: asked.get(id) ?? {}, outcome }];
  });
}
