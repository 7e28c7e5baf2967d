import type { Model } from '../../engine/ports.ts';
import type { RunnableBot } from '../../runtime/compile.ts';
import { UsageError } from '../../runtime/errors.ts';
import { openPorts } from '../../runtime/ports.ts';
import { OFFLINE } from '../conversation.ts';
import type { TestFile } from '../format/test.ts';
import { seeded } from '../samples/random.ts';
import { converse, type ConversationResult, type RunOptions } from './converse.ts';
import { noDepth } from './depth.ts';
import { withDesk } from './desk.ts';
import type { Goal } from './goal.ts';
import { hostilePlayers } from './hostile-players.ts';
import { transcribing } from './live.ts';
import { meterFor, type Meter } from './meter.ts';
import { modelUser } from './model-user.ts';
import { repertoireOf } from './repertoire.ts';
import { scenariosOf, type Scenario, type ScenarioOptions } from './scenario.ts';
import { summarise, type Run, type Simulation } from './summary.ts';
import { MANNERS, stockManner } from './user.ts';
import { walker } from './walker.ts';

export interface SimulateOptions extends ScenarioOptions {
  seed: number;
  /** By default 50 for each scenario, or one for each goal where a model takes part. */
  runs?: number;
  maxTurns: number;
  /** For the bot and the users together. */
  maxCalls: number;
  /** `provider/name`. Without it, the walker plays. */
  userModel?: string;
  manner?: string;
  onProgress?: (done: number, total: number) => void;
}

/** A scenario, and the goal that a model pursues in it. */
interface RunTarget {
  scenario: Scenario;
  goal?: Goal;
}

const WALKS = 50;
const HOSTILE_WALKS = 200;
const ANY_GOAL: Goal = {
  kind: 'claimed',
  text: 'Find out what the bot can do, and have it do that.',
};

export async function simulate(
  runnable: RunnableBot,
  files: TestFile[],
  options: SimulateOptions,
  signal: AbortSignal,
): Promise<Simulation> {
  const scenarios = scenariosOf(runnable.bot, files, options);
  const meter = meterFor(options.maxCalls);
  const real = await openPorts(runnable);
  try {
    const name = options.userModel;
    const model = name === undefined ? undefined : real.ports.model({ name });
    if (name !== undefined && !model?.understands) {
      throw new UsageError(`"${name}" can't play a user. Give --user-model a provider/name.`);
    }
    const targets = scenarios.flatMap((scenario): RunTarget[] => {
      if (!model) return [{ scenario }];
      return (scenario.goals.length > 0 ? scenario.goals : [ANY_GOAL]).map((goal) => ({
        scenario,
        goal,
      }));
    });
    const walks = options.hostile ? HOSTILE_WALKS : options.live ? MANNERS.length : WALKS;
    const count = options.runs ?? targets.length * (model ? 1 : walks);
    const hostile = options.hostile && {
      known: repertoireOf(runnable.bot, files),
      depth: noDepth(),
    };
    const cleared = new Map(scenarios.map((scenario) => [scenario, new Set<string>()]));

    const runs: Run[] = [];
    for (
      let last: ConversationResult | undefined;
      runs.length < count && last?.cutShort !== 'out-of-calls';
    ) {
      const target = targets[runs.length % targets.length];
      if (!target) break;
      const context = { runnable, scenario: target.scenario, signal };
      const round = Math.floor(runs.length / targets.length);
      const { seed, maxTurns } = options;
      const runOptions: RunOptions = hostile
        ? {
            ...hostilePlayers(hostile.known, seed, runs.length),
            depth: hostile.depth,
            isLive: false,
            maxTurns,
          }
        : runOptionsFor(target, round, { ...options, meter, model, signal });
      last = await converse(context, runOptions, cleared.get(target.scenario) ?? new Set());
      runs.push({ ...last, context, goal: target.goal, isLive: runOptions.isLive });
      options.onProgress?.(runs.length, count);
    }
    options.onProgress?.(count, count);
    return {
      seed: options.seed,
      ...(await summarise(runs)),
      cost: meter.cost,
      ...(hostile && { depth: hostile.depth }),
    };
  } finally {
    await real.close();
  }
}

function runOptionsFor(
  { scenario, goal }: RunTarget,
  round: number,
  options: SimulateOptions & { meter: Meter; model?: Model; signal: AbortSignal },
): RunOptions {
  const { meter, model, manner, maxTurns, seed, signal } = options;
  const isLive = options.live && !scenario.setup.offline;
  const random = seeded(seed, round);
  const player =
    model && goal
      ? modelUser(meter.metered(model, 'user'), goal.text, manner ?? goal.manner, signal)
      : walker(
          stockManner(manner) ?? MANNERS[round % MANNERS.length] ?? 'terse',
          scenario.goals,
          random,
        );
  // A model's turns cost money, so no one interrupts it.
  const user = withDesk(player, model ? 'when-asked' : 'unasked', random);
  return { user, goal, isLive, maxTurns, environment: isLive ? transcribing(meter) : OFFLINE };
}
