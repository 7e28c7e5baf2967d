import type { Model } from '../../engine/ports.ts';
import type { RunnableBot } from '../../runtime/compile.ts';
import { UsageError } from '../../runtime/errors.ts';
import { openPorts } from '../../runtime/ports.ts';
import { OFFLINE } from '../conversation.ts';
import type { TestFile } from '../format/test.ts';
import { seeded } from '../samples/random.ts';
import { converse, type Casting, type ConversationResult } from './converse.ts';
import type { Goal } from './goal.ts';
import { transcribing } from './live.ts';
import { meterFor, type Meter } from './meter.ts';
import { modelUser } from './model-user.ts';
import { scenesOf, type Scene, type SceneOptions } from './scene.ts';
import { summarise, type Run, type Simulation } from './summary.ts';
import { MANNERS, stockManner } from './user.ts';
import { walker } from './walker.ts';

export interface SimulateOptions extends SceneOptions {
  seed: number;
  /** By default 50 for each scene, or one for each goal where a model takes part. */
  runs?: number;
  maxTurns: number;
  /** For the bot and the users together. */
  maxCalls: number;
  /** `provider/name`. Without it, the walker plays. */
  userModel?: string;
  manner?: string;
}

/** A scene, and the goal that a model pursues in it. */
interface Part {
  scene: Scene;
  goal?: Goal;
}

const WALKS = 50;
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
  const scenes = scenesOf(runnable.bot, files, options);
  const meter = meterFor(options.maxCalls);
  const real = await openPorts(runnable);
  try {
    const name = options.userModel;
    const model = name === undefined ? undefined : real.ports.model({ name });
    if (name !== undefined && !model?.understands) {
      throw new UsageError(`"${name}" can't play a user. Give --user-model a provider/name.`);
    }
    const parts = scenes.flatMap((scene): Part[] => {
      if (!model) return [{ scene }];
      return (scene.goals.length > 0 ? scene.goals : [ANY_GOAL]).map((goal) => ({ scene, goal }));
    });
    const count =
      options.runs ?? parts.length * (model ? 1 : options.live ? MANNERS.length : WALKS);
    const cleared = new Map(scenes.map((scene) => [scene, new Set<string>()]));

    const runs: Run[] = [];
    for (
      let last: ConversationResult | undefined;
      runs.length < count && last?.cutShort !== 'out-of-calls';
    ) {
      const part = parts[runs.length % parts.length];
      if (!part) break;
      const stage = { runnable, scene: part.scene, signal };
      const round = Math.floor(runs.length / parts.length);
      const casting = cast(part, round, { ...options, meter, model, signal });
      last = await converse(stage, casting, cleared.get(part.scene) ?? new Set());
      runs.push({ ...last, stage, goal: part.goal, isLive: casting.isLive });
    }
    return { seed: options.seed, ...(await summarise(runs)), cost: meter.cost };
  } finally {
    await real.close();
  }
}

function cast(
  { scene, goal }: Part,
  round: number,
  options: SimulateOptions & { meter: Meter; model?: Model; signal: AbortSignal },
): Casting {
  const { meter, model, manner, maxTurns, seed, signal } = options;
  const isLive = options.live && !scene.setup.offline;
  const user =
    model && goal
      ? modelUser(meter.metered(model, 'user'), goal.text, manner ?? goal.manner, signal)
      : walker(
          stockManner(manner) ?? MANNERS[round % MANNERS.length] ?? 'terse',
          scene.goals,
          seeded(seed, round),
        );
  return { user, goal, isLive, maxTurns, environment: isLive ? transcribing(meter) : OFFLINE };
}
