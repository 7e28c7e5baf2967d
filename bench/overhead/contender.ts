import { fork } from 'node:child_process';
import { once } from 'node:events';

export interface Round {
  /** Milliseconds of user and system time in the contender's process, for all the round's turns. */
  cpu: number;
  latencies: number[];
  /** From each `tool_call` event to its result, for Troupe in memory. */
  toolTimes: number[];
}

export interface Contender {
  run(turns: number): Promise<Round>;
  close(): Promise<void>;
}

/** No key, proxy or tracing setting of the caller's reaches a contender. */
const ENV = {
  PATH: process.env.PATH,
  NODE_ENV: 'production',
  OPENAI_API_KEY: 'for-the-loopback-model',
  OPENAI_AGENTS_DISABLE_TRACING: '1',
  LANGSMITH_TRACING: 'false',
};

/** Starts a process for a module whose `open(options)` gives `{ turn, close }`. */
export async function startContender(
  module: URL,
  options: { url: string },
  execArgv: string[],
): Promise<Contender> {
  const child = fork(new URL('child.js', import.meta.url), [module.href, JSON.stringify(options)], {
    env: { ...ENV, OPENAI_BASE_URL: options.url },
    execArgv,
  });
  const exited = once(child, 'exit');
  const reply = (): Promise<Round> =>
    Promise.race([
      new Promise<Round>((resolve) => child.once('message', resolve)),
      exited.then(() => Promise.reject(new Error(`${module.pathname} failed.`))),
    ]);
  await reply();
  return {
    run(turns) {
      child.send(turns);
      return reply();
    },
    async close() {
      if (child.connected) child.disconnect();
      await exited;
    },
  };
}
