import { titleOf } from '../../engine/understanding/candidates.ts';
import type { Json } from '../../json/json.ts';
import { agentNamed, interruptersOf, type Agent, type CompiledBot } from '../../program/bot.ts';
import { reachable } from '../../program/control-flow.ts';
import { calleesOf, hasStepThatListens, hasWrittenSteps } from '../../program/effects.ts';
import type { TestConversation } from '../conversation.ts';
import { failuresOf } from '../expect.ts';
import type { Expectation, Setup, SimulatedUser } from '../format/test.ts';

export type Goal = { text: string; manner?: string } & (
  | { kind: 'flow'; agent: string }
  | { kind: 'expected'; reached: Expectation[] }
  /** Only the model that plays the user can tell. */
  | { kind: 'claimed' }
);

export function goalOfUser({ goal: text, manner, reached }: SimulatedUser): Goal {
  return reached.length > 0
    ? { text, manner, kind: 'expected', reached }
    : { text, manner, kind: 'claimed' };
}

/** The successful end of each flow that a conversation can come to. */
export function goalsOfFlows(bot: CompiledBot, setup: Setup): Goal[] {
  const start = setup.agent ?? bot.start;
  // A handler without steps never runs.
  const others = interruptersOf(bot).filter((name) => hasWrittenSteps(agentNamed(bot, name)));
  const names = new Set([start, ...(setup.agent === undefined ? others : [])]);
  const agents: Agent[] = [];
  for (const name of names) {
    const agent = bot.agents.get(name);
    if (!agent || Object.hasOwn(setup.agents, name)) continue;
    agents.push(agent);
    for (const next of agentsAfter(agent)) names.add(next);
  }
  const isMereOpening = (agent: Agent): boolean =>
    agent.name === start && agentsAfter(agent).length > 0 && !hasStepThatListens(agent);
  return agents
    .filter((agent) => agent.type === 'flow' && canSucceed(agent) && !isMereOpening(agent))
    .map((agent) => ({ kind: 'flow', agent: agent.name, text: titleOf(agent) }));
}

/** Some flows go round for ever by design. */
function canSucceed(agent: Agent): boolean {
  const steps = [...reachable(agent, [0])].map((index) => agent.program[index]);
  return steps.some((step) => step?.op === 'return' && step.status === 'success');
}

/** The values that a goal wants to see, each with the name of its arg or parameter. */
export function valuesWantedBy(goal: Goal): [name: string, value: Json][] {
  return (goal.kind === 'expected' ? goal.reached : []).flatMap((each): [string, Json][] => {
    if (each.kind === 'args') return [[each.name.replace(/^.*\./, ''), each.value]];
    const calls = each.kind === 'calls' ? each.calls : each.kind === 'confirms' ? [each.call] : [];
    return calls.flatMap(({ args }) => Object.entries(args));
  });
}

function agentsAfter(agent: Agent): string[] {
  return [
    ...calleesOf(agent.program, 'agent'),
    ...(agent.type === 'ensemble' ? agent.members.map((member) => member.agent) : []),
    ...(agent.type === 'llm' ? agent.uses.map(({ tool }) => tool) : []),
  ];
}

/** A judge costs a call, so it is asked only at the end, and only when all else holds. */
export async function isReached(
  goal: Goal,
  conversation: TestConversation,
  mayJudge: boolean,
): Promise<boolean> {
  const { exchanges } = conversation;
  switch (goal.kind) {
    case 'flow':
      return exchanges
        .flatMap(({ events }) => events)
        .some(
          (event) =>
            event.type === 'finish' && event.agent === goal.agent && event.status === 'success',
        );
    case 'expected': {
      const judged = goal.reached.filter(isJudged);
      if (judged.length > 0 && !mayJudge) return false;
      for (const part of [goal.reached.filter((each) => !isJudged(each)), judged]) {
        if ((await failuresOf(part, exchanges, conversation)).length > 0) return false;
      }
      return true;
    }
    case 'claimed':
      return false;
  }
}

export function isJudged({ kind }: Expectation): boolean {
  return kind === 'judge';
}
