import type { ToolOutcome, Tools } from '../engine/ports.ts';
import { own, type Json, type JsonObject } from '../json/json.ts';
import type { Agent, CompiledBot, FlowAgent } from '../program/bot.ts';
import type { Expression } from '../program/expression.ts';
import type { Instruction } from '../program/instruction.ts';
import { mapAgents } from '../program/languages.ts';
import { TestFault } from './fault.ts';
import type { AgentStandIn, Setup, ToolStandIn } from './format/test.ts';
import { includes } from './includes.ts';

/** Answers the calls that a setup has stand-ins for. A tool marked `real` goes to `real`. */
export function withToolStandIns(standIns: Setup['tools'], real: Tools, others: Tools): Tools {
  const counts = new Map<string, number>();
  function choose(tool: string, list: ToolStandIn[], args: JsonObject): ToolStandIn | undefined {
    const fitting = list.find(({ when }) => when && includes(args, when));
    if (fitting) return fitting;
    const inOrder = list.filter(({ when }) => !when);
    const count = counts.get(tool) ?? 0;
    counts.set(tool, count + 1);
    return inOrder[count] ?? inOrder.at(-1);
  }
  return {
    isTrusted: (tool, args) => real.isTrusted(tool, args),
    call(tool, args, call) {
      const list = own(standIns, tool);
      if (list === undefined) return others.call(tool, args, call);
      if (list === 'real') return real.call(tool, args, call);
      const standIn = choose(tool, list, args);
      if (standIn) return Promise.resolve(outcomeOf(standIn));
      throw new TestFault(
        `No stand-in for ${tool} fits ${JSON.stringify(args)}. Add one, or one without "when".`,
      );
    },
  };
}

export function outcomeOf(standIn: ToolStandIn): ToolOutcome {
  return 'fails' in standIn
    ? { ok: false, error: standIn.fails, printed: '' }
    : { ok: true, value: structuredClone(standIn.returns), printed: '' };
}

/** The bot, with a flow that ends at once in the place of each agent that has a stand-in. */
export function withAgentStandIns(bot: CompiledBot, standIns: Setup['agents']): CompiledBot {
  if (Object.keys(standIns).length === 0) return bot;
  return mapAgents(bot, (agent) => {
    const standIn = own(standIns, agent.name);
    return standIn ? flowFor(agent, standIn) : agent;
  });
}

function flowFor(
  { name, span, title, description, examples, args }: Agent,
  standIn: AgentStandIn,
): FlowAgent {
  const literal = (value: Json): Expression => ({ kind: 'literal', value, span });
  const at = (id: string): Pick<Instruction, 'id' | 'span'> => ({ id: `stand-in ${id}`, span });
  const program = args.flatMap(({ name: arg, variable }): Instruction[] => {
    const value = own(standIn.args, arg);
    return value === undefined
      ? []
      : [{ ...at(`set ${arg}`), op: 'set', variable, value: literal(value) }];
  });
  const { says, fails, returns = null } = standIn;
  if (says !== undefined)
    program.push({ ...at('say'), op: 'say', text: literal(says), buttons: [] });
  const status = fails === undefined ? 'success' : 'error';
  program.push({ ...at('return'), op: 'return', status, message: literal(fails ?? returns) });
  return { type: 'flow', name, span, title, description, examples, args, program };
}
