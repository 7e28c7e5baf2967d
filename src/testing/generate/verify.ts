import { isDeepStrictEqual } from 'node:util';
import type { RunnableBot } from '../../runtime/compile.ts';
import { OFFLINE } from '../conversation.ts';
import { keysReachedBy } from '../coverage/coverage.ts';
import type { Setup, Test } from '../format/test.ts';
import { observe } from '../observe.ts';
import { sealed } from '../recording/isolation.ts';
import { runTest } from '../run-test.ts';
import { trimmed } from '../stand-ins.ts';
import { testOf } from '../transcribe.ts';
import type { SearchPath } from './advance.ts';
import { isCostlyToSearch, type SearchSpace } from './search-space.ts';

export interface Verified {
  test: Test;
  /** Of the points that it reaches, in order. */
  keys: string[];
}

export const SEALED = sealed(OFFLINE);

/** Plays a path as `troupe test` would: once to see what happens, and once to see that pass. */
export async function verify(
  path: SearchPath,
  runnable: RunnableBot,
  space: SearchSpace,
  signal: AbortSignal,
): Promise<Verified | undefined> {
  const turns = path.moves.map((move) => ({ move, model: [], expectations: [] }));
  for (const setup of setupsFor(path, space)) {
    const draft = await runTest(runnable, { name: '', setup, turns, always: [] }, SEALED, signal);
    const last = draft.exchanges.at(-1)?.events ?? [];
    if (draft.failures.length > 0 || !isDeepStrictEqual(observe(last), observe(path.events)))
      continue;

    const test = testOf(runnable.bot, '', setup, draft.exchanges);
    for (const [at, { events }] of draft.exchanges.entries()) {
      const { agent } = observe(events);
      if (agent !== undefined && events.some(({ type }) => type === 'route')) {
        test.turns[at]?.expectations.unshift({ kind: 'agent', name: agent });
      }
    }
    const { failures, exchanges } = await runTest(runnable, test, SEALED, signal);
    const events = exchanges.flatMap((exchange) => exchange.events);
    const keys = new Set(events.flatMap((event) => keysReachedBy(runnable.bot, event)));
    if (failures.length === 0) return { test, keys: [...keys] };
  }
  return undefined;
}

/** With the stand-ins that the path needs, and failing that with all that the search had. */
function setupsFor({ setup }: SearchPath, { bot, agents }: SearchSpace): Setup[] {
  const tools = Object.fromEntries(
    Object.entries(setup.tools).map(([name, list]) => [
      name,
      list === 'real' ? list : trimmed(list),
    ]),
  );
  const all = [...agents].flatMap(([name, [usual]]) => (usual ? [[name, usual] as const] : []));
  const searched = all.filter(([name]) => isCostlyToSearch(bot.agents.get(name)));
  return [searched, all].map((unused) => ({
    ...setup,
    tools,
    agents: { ...Object.fromEntries(unused), ...setup.agents },
  }));
}
