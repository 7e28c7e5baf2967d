import { memo } from '../../collections.ts';
import { indexOf, type Agent, type CompiledBot } from '../../program/bot.ts';
import { calleesOf, hasStepThatListens } from '../../program/effects.ts';
import type { Instruction } from '../../program/instruction.ts';
import type { TaskOutcome, TaskReport } from '../events.ts';
import { hasAnswered } from '../place.ts';
import { currentTask, userWaitOf, type Frame, type State } from '../state.ts';
import type { Ending } from '../step.ts';
import type { Turn } from '../turn.ts';
import type { ScheduledTurn } from './scheduled-turn.ts';

/* Which agents' runs count as tasks, and what becomes of each. */

const OUTCOMES = { success: 'completed', error: 'failed', cancelled: 'cancelled' } as const;
const MAX_QUOTED = 80;

/** The `task` of a frame that is about to start. What a task calls is part of it. */
export function newTask(turn: Turn, agent: Agent, entry: Frame['entry']): Pick<Frame, 'task'> {
  const { bot, state } = turn;
  const isPart =
    entry === 'called' &&
    currentTask(state.stack).some((frame) => frame.task ?? frame.entry === 'exit');
  const isOpening = state.stack.length === 0 && entry === 'called' && onlyOpens(bot)(agent);
  if (agent.type === 'ensemble' || entry === 'exit' || isPart || isOpening) return {};
  return { task: { id: nextId(turn) } };
}

/** A `main` that does no more than lead to other agents. */
const onlyOpens = memo(({ agents }: CompiledBot) =>
  memo((agent: Agent): boolean => {
    const callees = calleesOf(agent.program, 'agent').flatMap((name) => agents.get(name) ?? []);
    const talkers = callees.filter((each) => each.type !== 'llm' || !each.returns);
    if (agent.type !== 'flow' || talkers.length === 0) return false;
    return talkers.some(({ type }) => type === 'ensemble') || !hasStepThatListens(agent);
  }),
);

function nextId({ state, counts }: Turn): string {
  return `${state.turns}.${(counts.tasks += 1)}`;
}

/** For a frame that has left the stack. A task that was escalated has its outcome, unless it fails. */
export function recordOutcome(turn: ScheduledTurn, frame: Frame, ending: Ending): void {
  const outcome = ending.outcome ?? OUTCOMES[ending.status];
  if (!frame.task || (frame.task.isEscalated && outcome !== 'failed')) return;
  const step = outcome === 'completed' ? undefined : ending.step;
  turn.outcomes.push({ id: frame.task.id, agent: frame.agent, outcome, ...(step && { step }) });
}

/** A kb agent's answer that routing has found needs no frame. */
export function recordAnswer(turn: ScheduledTurn, agent: string): void {
  turn.outcomes.push({ id: nextId(turn), agent, outcome: 'completed' });
}

export function recordEscalation(turn: ScheduledTurn): void {
  turn.outcomes.push(...openTasks(turn.bot, turn.state, 'escalated'));
  for (const { task } of turn.state.stack) if (task) task.isEscalated = true;
}

/** For the turn's `end`. A task that has gone without an ending was dropped by a failure or a sign-out. */
export function taskReports(turn: ScheduledTurn, before: State, hasFailed: boolean): TaskReport[] {
  const { bot, state, outcomes } = turn;
  const latest = new Map(outcomes.map((report) => [report.id, report]));
  const open = openTasks(bot, state);
  const dropped = openTasks(bot, before, hasFailed ? 'failed' : 'abandoned').filter(
    ({ id }) => !latest.has(id) && !open.some((each) => each.id === id),
  );
  return [...latest.values(), ...dropped, ...open];
}

/** With an `outcome`, as they would be reported if they got that now. */
export function openTasks(bot: CompiledBot, { stack }: State, outcome?: TaskOutcome): TaskReport[] {
  return stack.flatMap(({ task, agent }, at): TaskReport[] => {
    if (!task || task.isEscalated) return [];
    const innermost = innermostOf(stack, at);
    const isAnswered = !outcome && innermost && hasAnswered(bot, innermost);
    const step = innermost && !isAnswered ? stepOf(bot, innermost) : undefined;
    const awaitsEvent = !outcome && userWaitOf(innermost)?.for === 'event';
    return [
      {
        id: task.id,
        agent,
        ...(outcome && { outcome }),
        ...(step && { step }),
        ...(awaitsEvent && { awaitsEvent }),
      },
    ];
  });
}

/** The last of the frames that the one at this depth has called, or else itself. */
export function innermostOf(stack: Frame[], depth: number): Frame | undefined {
  const next = stack.findIndex(({ entry }, at) => at > depth && entry !== 'called');
  return stack.at(next < 0 ? -1 : next - 1);
}

/** The frame's step as its author would name it, the same in every language and on any line. */
export function stepOf(bot: CompiledBot, frame: Frame): string | undefined {
  const agent = (bot.languages?.[0] ?? bot).agents.get(frame.agent);
  const index = agent ? indexOf(agent, frame.at) : -1;
  const step = agent?.program[index];
  const name = step && nameOf(step, agent.program[index - 1]);
  return name && (frame.task ? name : `${frame.agent} › ${name}`);
}

function nameOf(step: Instruction, previous: Instruction | undefined): string {
  switch (step.op) {
    case 'ask':
      return `ask: ${step.name}`;
    case 'wait': {
      const question = previous?.op === 'say' ? previous.text : undefined;
      const parts = question?.kind === 'text' ? question.parts : question ? [question] : [];
      const words = parts.map((part) =>
        part.kind === 'literal' && typeof part.value === 'string' ? part.value : '…',
      );
      return words.length > 0 ? `user: ${words.join('').trim().slice(0, MAX_QUOTED)}` : 'user';
    }
    case 'callTool':
      return `call: ${step.tool}`;
    case 'callAgent':
      return `call: ${step.agent}`;
    case 'callSubflow':
      return `call: ${step.subflow}`;
    case 'escalate':
      return `escalate: ${step.queue}`;
    case 'awaitEvent':
      return `wait: ${step.event}`;
    case 'schedule':
    case 'unschedule':
      return `${step.op}: ${step.event}`;
    case 'return':
      return `return: ${step.status}`;
    case 'set':
    case 'setSession':
      return 'set';
    case 'branch':
      return 'if';
    case 'each':
    case 'nextItem':
      return 'for';
    case 'say':
      return 'bot';
    case 'jump':
      return 'next';
    case 'work':
      return 'reply';
  }
}
