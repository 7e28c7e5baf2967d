import { isDeepStrictEqual } from 'node:util';
import { ModelError } from '../engine/errors.ts';
import type { Model, Ports, ToolOutcome, Tools } from '../engine/ports.ts';
import { own, type Json, type JsonObject } from '../json/json.ts';
import type { Agent, CompiledBot, FlowAgent, LlmAgent } from '../program/bot.ts';
import type { Expression } from '../program/expression.ts';
import type { Instruction } from '../program/instruction.ts';
import { mapAgents } from '../program/languages.ts';
import type { ModelChoice } from '../program/settings.ts';
import { guardrailsOf } from '../program/trust.ts';
import { withSecrets } from '../tools/reveal.ts';
import { TestFault } from './fault.ts';
import type { AgentStandIn, Setup, ToolStandIn } from './format/test.ts';
import { includes } from './includes.ts';

/** Answers the calls that a setup has stand-ins for. A tool marked `real` goes to `real`. */
export function withToolStandIns(
  standIns: Setup['tools'],
  { tools: real, vault }: Ports,
  others: Tools,
): Tools {
  const counts = new Map<string, number>();
  function choose(tool: string, list: ToolStandIn[], forms: JsonObject[]): ToolStandIn | undefined {
    const fitting = list.find(({ when }) => when && forms.some((args) => includes(args, when)));
    if (fitting) return fitting;
    const inOrder = list.filter(({ when }) => !when);
    const count = counts.get(tool) ?? 0;
    counts.set(tool, count + 1);
    return inOrder[count] ?? inOrder.at(-1);
  }
  const isTrusted = real.isTrusted.bind(real);
  return {
    isTrusted,
    call(tool, args, call) {
      const list = own(standIns, tool);
      if (list === undefined) return others.call(tool, args, call);
      if (list === 'real') return real.call(tool, args, call);
      // A `when` may name a hidden value or its placeholder, and the outcome is scrubbed as a tool's is.
      const standIn = choose(tool, list, [call.revealed?.args ?? args, args]);
      if (standIn) {
        const answer = (): Promise<ToolOutcome> => Promise.resolve(outcomeOf(standIn));
        return withSecrets({ isTrusted, call: answer }, vault).call(tool, args, call);
      }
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
    if (!standIn) return agent;
    const isJudge = agent.type === 'llm' && isGuardrail(bot, agent.name);
    return isJudge ? judgeFor(agent, standIn) : flowFor(agent, standIn);
  });
}

export function isGuardrail({ guardrails }: CompiledBot, name: string): boolean {
  return guardrailsOf({ guardrails }).some((each) => each.name === name);
}

const verdicts = new WeakMap<ModelChoice, AgentStandIn>();

/** A guardrail is one model call and has no steps to replace, so its stand-in is a model. */
function judgeFor(agent: LlmAgent, standIn: AgentStandIn): LlmAgent {
  const model = { name: 'stand-in' };
  verdicts.set(model, standIn);
  const program = agent.program.map((step) => ({ ...step, id: `stand-in ${step.id}` }));
  return { ...agent, model, program, returns: {} };
}

/** Answers for the guardrails that `withAgentStandIns` has replaced. */
export function withVerdictStandIns(others: Ports): Ports['model'] {
  return (choice) => {
    const standIn = choice && verdicts.get(choice);
    if (!standIn) return others.model(choice);
    const { fails, returns: result = true } = standIn;
    const text = JSON.stringify({ result });
    const usage = { input: 0, output: 0, cached: 0 };
    const complete: Model['complete'] = () =>
      fails === undefined
        ? Promise.resolve({ text, calls: [], outcome: 'done', model: choice.name, usage })
        : Promise.reject(new ModelError(fails));
    return { understands: true, complete };
  };
}

function flowFor(
  { name, span, title, description, examples, args, guard }: Agent,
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
  return {
    type: 'flow',
    name,
    span,
    title,
    description,
    examples,
    args,
    program,
    ...(guard && { guard }),
  };
}

/** The last stand-in repeats by itself. */
export function trimmed(list: ToolStandIn[]): ToolStandIn[] {
  return list.slice(0, list.findLastIndex((each) => !isDeepStrictEqual(each, list.at(-1))) + 2);
}
