import type { CompiledBot } from '../program/bot.ts';
import { agentsOfTask, withEarlier } from '../program/carry-over.ts';
import type { Ports } from './ports.ts';
import { currentTask, type Frame, type State } from './state.ts';

/* A task ends on the version that it began with. Everything else runs on the newest. */

export interface BotVersion {
  bot: CompiledBot;
  ports: Ports;
}

export interface Versions {
  /** The name of the newest. */
  name: string;
  newest: BotVersion;
  /** One that is undefined starts its tasks again. The tasks of one that is missing follow the edits. */
  earlier: ReadonlyMap<string, BotVersion | undefined>;
}

/** The versions that have a task open in it. */
export function versionsIn({ stack }: Pick<State, 'stack'>): string[] {
  return [...new Set(stack.flatMap(({ version }) => version ?? []))];
}

/** For a state that was saved before states had versions. */
export function withVersion(state: State, version: string): State {
  const stack = state.stack.map((frame) => ({ ...frame, version }));
  return { ...state, botVersion: version, stack };
}

export function earlierOf(versions: Versions, frame: Frame | undefined): BotVersion | undefined {
  return frame?.version === undefined ? undefined : versions.earlier.get(frame.version);
}

/**
 * One bot in which each frame finds its agent. Where two versions of an agent are at work, it has
 * the one that the top frame's task needs.
 */
export function botAt(versions: Versions, stack: Frame[]): CompiledBot {
  const top = earlierOf(versions, stack.at(-1));
  const { bot: running } = top ?? versions.newest;
  const own = currentTask(stack).filter((frame) => earlierOf(versions, frame) === top);
  const needed = own
    .flatMap(({ agent }) => running.agents.get(agent) ?? [])
    .flatMap(agentsOfTask(running))
    .map(({ name }) => name);

  let { bot } = versions.newest;
  for (const frame of stack) {
    const earlier = earlierOf(versions, frame);
    if (!earlier || own.includes(frame) || needed.includes(frame.agent)) continue;
    bot = withEarlier(bot, earlier.bot, { names: [frame.agent], isRunning: false });
  }
  return top ? withEarlier(bot, top.bot, { names: [...new Set(needed)], isRunning: true }) : bot;
}

/** A task has its own version's tools and models. Documents are the newest, if they still exist. */
export function portsAt(versions: Versions, stack: Frame[]): Ports {
  const { bot, ports } = versions.newest;
  const earlier = earlierOf(versions, stack.at(-1))?.ports;
  if (!earlier) return ports;
  return {
    ...ports,
    model: (choice) => earlier.model(choice),
    tools: earlier.tools,
    knowledge: {
      search(agent, query, work) {
        const now = bot.agents.get(agent.name);
        if (now?.type === 'kb') return ports.knowledge.search(now, query, work);
        return earlier.knowledge.search(agent, query, work);
      },
    },
  };
}
