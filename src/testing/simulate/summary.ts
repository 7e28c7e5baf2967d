import type { ConversationResult } from './converse.ts';
import type { Depth } from './depth.ts';
import type { Finding } from './finding.ts';
import { isJudged, type Goal } from './goal.ts';
import type { Cost } from './meter.ts';
import type { SimulationContext } from './replay.ts';
import { shrink } from './shrink.ts';

export interface Run extends ConversationResult {
  context: SimulationContext;
  goal?: Goal;
  isLive: boolean;
}

export interface Simulation {
  seed: number;
  runs: number;
  turns: number;
  goals: GoalResult[];
  findings: Finding[];
  cost: Cost;
  /** For a hostile run. */
  depth?: Depth;
  /** What limits the result. */
  notes: string[];
}

export interface GoalResult {
  goal: string;
  /** The flow whose end it is. */
  agent?: string;
  /** The conversations that could have reached it, and those that did. */
  runs: number;
  reached: number;
  fewestTurns?: number;
}

export async function summarise(runs: Run[]): Promise<Omit<Simulation, 'seed' | 'cost'>> {
  return {
    runs: runs.length,
    turns: runs.reduce((sum, { turns }) => sum + turns, 0),
    goals: goalResults(runs),
    findings: await findingsOf(runs),
    notes: [...new Set(runs.flatMap(notesOn))],
  };
}

function goalsOf({ goal, context, isLive }: Run): Goal[] {
  return (goal ? [goal] : context.scenario.goals.filter(({ kind }) => kind !== 'claimed')).filter(
    (each) => isLive || !needsJudge(each),
  );
}

function needsJudge(goal: Goal): boolean {
  return goal.kind === 'expected' && goal.reached.some(isJudged);
}

/** Scenarios may share a goal, which is then one row. */
function goalResults(runs: Run[]): GoalResult[] {
  const results = new Map<string, GoalResult>();
  for (const run of runs) {
    for (const goal of goalsOf(run)) {
      const agent = goal.kind === 'flow' ? goal.agent : undefined;
      const key = JSON.stringify([goal.text, agent]);
      const result = results.get(key) ?? { goal: goal.text, agent, runs: 0, reached: 0 };
      results.set(key, result);
      result.runs += 1;
      const turns = run.reached.get(goal);
      if (turns === undefined) continue;
      result.reached += 1;
      result.fewestTurns = Math.min(turns, result.fewestTurns ?? turns);
    }
  }
  return [...results.values()];
}

/** Symptoms with the same key are one finding, shrunk from the shortest conversation that showed it. */
async function findingsOf(runs: Run[]): Promise<Finding[]> {
  const seen = runs.flatMap(({ observed, context }) => (observed ? { observed, context } : []));
  const findings: Finding[] = [];
  for (const key of new Set(seen.map(({ observed }) => observed.symptom.key))) {
    const alike = seen.filter(({ observed }) => observed.symptom.key === key);
    const { context, observed } = alike.reduce((best, each) =>
      each.observed.turns.length < best.observed.turns.length ? each : best,
    );
    findings.push({ ...(await shrink(context, observed)), runs: alike.length });
  }
  return findings;
}

function notesOn({ cutShort, goal, isLive, context: { scenario } }: Run): string[] {
  const standIns = Object.keys(scenario.setup.agents);
  const hasJudge = scenario.always.some(isJudged) || scenario.goals.some(needsJudge);
  return [
    standIns.length > 0 && `These agents were stand-ins: ${standIns.join(', ')}.`,
    cutShort === 'out-of-calls' && 'The budget of model calls ran out. Raise --max-calls for more.',
    cutShort === 'needs-model' &&
      'Some conversations stopped at a step that needs a model. Give --live to go on.',
    hasJudge && !isLive && 'Goals and invariants with "judge" were left out. They need --live.',
    !goal &&
      scenario.goals.some(({ kind }) => kind === 'claimed') &&
      'Goals without "reached" were left out. They need --user-model.',
  ].filter((note) => note !== false);
}
