import { writesIn } from '../../check/analysis/writes.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { sourceTextOf, type SourceText } from '../../program/source-text.ts';
import type { RunnableBot } from '../../runtime/compile.ts';
import { TestConversation } from '../conversation.ts';
import { pointsOf, type CoveragePoint } from '../coverage/coverage.ts';
import { emptySetup, type Setup, type Test } from '../format/test.ts';
import { explore } from './explore.ts';
import { whyImpossible } from './impossible.ts';
import { describe, nameFor } from './names.ts';
import { reasonFor } from './reasons.ts';
import { searchSpaceOf } from './search-space.ts';
import { SEALED, verify, type Verified } from './verify.ts';

export interface Generated {
  /** Each has been played, and has passed. */
  tests: Test[];
  /** The bot's routes, branches and events, and the steps of its flows. */
  points: CoveragePoint[];
  /** The keys of those that the tests reach. */
  reached: ReadonlySet<string>;
  /** The routes and branches that they don't, and the step at which a flow without any is left. */
  missed: { point: CoveragePoint; what: string; why: string }[];
}

/** Finds conversations that cover a bot, with no model and no real tool. Always the same ones. */
export async function generate(runnable: RunnableBot, signal: AbortSignal): Promise<Generated> {
  const points = pointsOf(runnable.bot).filter((point) => isSought(point, runnable.bot));
  const wording = sourceTextOf(runnable.texts);
  const analysis = { runnable, wording, writes: writesIn(runnable.bot, runnable.texts) };
  const possible = points.filter((point) => whyImpossible(point, analysis) === undefined);
  const { bot, ports, close } = await TestConversation.open(runnable, emptySetup(), SEALED, signal);
  const space = searchSpaceOf(bot);
  const { paths, errors } = await explore(possible, { space, ports, signal }).finally(close);

  const candidates: Verified[] = [];
  for (const path of paths) {
    const verified = await verify(path, runnable, space, signal);
    if (verified) candidates.push(verified);
  }
  const reached = new Set(candidates.flatMap(({ keys }) => keys));
  const missed = points.filter(({ key }) => !reached.has(key));
  return {
    tests: testsFrom(candidates, points, wording),
    points,
    reached,
    missed: worthNaming(missed).map((point) => ({
      point,
      what: describe(point, wording),
      why: reasonFor(point, { ...analysis, missed, errors }),
    })),
  };
}

function isSought({ kind, agent }: CoveragePoint, bot: CompiledBot): boolean {
  if (kind === 'agent') return bot.events.includes(agent);
  return kind !== 'step' || bot.agents.get(agent)?.type === 'flow';
}

/** A missed step is news only when it is the first of its flow, and no missed branch explains it. */
function worthNaming(missed: CoveragePoint[]): CoveragePoint[] {
  return missed.filter((point) => {
    const own = missed.filter(({ agent }) => agent === point.agent);
    return point.kind !== 'step' || (own[0] === point && own.every(({ kind }) => kind === 'step'));
  });
}

/** The shortest conversation for each route, and then as few as cover the rest. */
function testsFrom(candidates: Verified[], points: CoveragePoint[], wording: SourceText): Test[] {
  const byKey = new Map(points.map((point) => [point.key, point]));
  const routes = new Map<Verified, CoveragePoint[]>();
  for (const point of points.filter(({ kind }) => kind === 'route')) {
    const first = candidates.find(({ keys }) => keys.includes(point.key));
    if (first) routes.set(first, [point]);
  }

  const open = new Set(byKey.keys());
  for (const { keys } of routes.keys()) for (const key of keys) open.delete(key);
  const gainOf = ({ keys }: Verified): CoveragePoint[] =>
    keys.flatMap((key) => (open.has(key) && byKey.get(key)) || []);
  const others: [Verified, CoveragePoint[]][] = [];
  // A test that needs no given args, and runs the whole bot, is worth more.
  const artifice = ({ test: { setup } }: Verified): number =>
    2 * Math.sign(givenIn(setup).length) + Number(setup.agent !== undefined);
  for (;;) {
    const [best] = candidates
      .filter((each) => gainOf(each).length > 0)
      .sort((a, b) => artifice(a) - artifice(b) || gainOf(b).length - gainOf(a).length);
    if (!best) break;
    others.push([best, gainOf(best)]);
    for (const key of best.keys) open.delete(key);
  }

  const placeOf = (gain: CoveragePoint[]): number =>
    points.findIndex(
      (point) => point === (gain.findLast(({ kind }) => kind === 'branch') ?? gain[0]),
    );
  const counts = new Map<string, number>();
  return [...routes, ...others.sort(([, a], [, b]) => placeOf(a) - placeOf(b))].map(
    ([{ test }, gain]) => {
      const given = givenIn(test.setup);
      const name =
        nameFor(gain, wording) + (given.length > 0 ? `, given ${given.join(' and ')}` : '');
      const count = (counts.get(name) ?? 0) + 1;
      counts.set(name, count);
      return { ...test, name: count > 1 ? `${name} (${count})` : name };
    },
  );
}

function givenIn({ args, session = {} }: Setup): string[] {
  return [...Object.keys(args), ...Object.keys(session).map((name) => `session.${name}`)];
}
