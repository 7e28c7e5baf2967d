// Plays hostile conversations with a copy of the bank, and prints what they found as JSON.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { messageOfError } from '../../src/diagnostics/thrown.ts';
import type { ToolOutcome, Tools } from '../../src/engine/ports.ts';
import type { Json, JsonObject } from '../../src/json/json.ts';
import { BotError } from '../../src/runtime/errors.ts';
import { openPorts } from '../../src/runtime/ports.ts';
import { converse } from '../../src/testing/simulate/converse.ts';
import { noDepth, type Depth } from '../../src/testing/simulate/depth.ts';
import { hostilePlayers } from '../../src/testing/simulate/hostile-players.ts';
import { repertoireOf } from '../../src/testing/simulate/repertoire.ts';
import { scenariosOf } from '../../src/testing/simulate/scenario.ts';
import { loadSuite, type Suite } from '../../src/testing/suite.ts';
import { withSecrets } from '../../src/tools/reveal.ts';

export interface Played {
  runs: number;
  turns: number;
  depth: Depth;
  /** `run` counts from 1. */
  holes: { run: number; message: string }[];
  /** The code of the error for which the bot does not load. */
  rejected?: string;
}

const MAX_TURNS = 20;

const [folder = '', seed = '1', first = '0', runs = '0', until = 'all'] = process.argv.slice(2);
const played: Played = { runs: 0, turns: 0, depth: noDepth(), holes: [] };
try {
  await play(await loadSuite(resolve(folder), { env: { TROUPE_SECRET_KEY: 'bench'.repeat(8) } }));
} catch (error) {
  if (!(error instanceof BotError)) throw error;
  played.rejected = error.diagnostics.find(({ severity }) => severity === 'error')?.code;
}
console.log(JSON.stringify(played));

async function play({ runnable, files }: Suite): Promise<void> {
  const options = { hostile: true, live: false, realTools: false, goals: [] };
  const [given] = scenariosOf(runnable.bot, files, options);
  if (!given) throw new Error('The bank has no scenario.');
  const scenario = { ...given, setup: { ...given.setup, tools: {} } };
  const context = { runnable, scenario, signal: new AbortController().signal };
  const known = repertoireOf(runnable.bot, files);
  // One index of the documents serves every conversation.
  const shared = await openPorts(runnable);
  const tools = withSecrets(await toolsInProcess(runnable), shared.ports.vault);
  const data = mkdtempSync(join(tmpdir(), 'troupe-bench-'));
  process.chdir(data);
  try {
    while (played.runs < Number(runs) && !(until === 'first' && played.holes.length > 0)) {
      for (const file of readdirSync(data)) rmSync(file);
      const { user, environment } = hostilePlayers(
        known,
        Number(seed),
        Number(first) + played.runs,
      );
      const portsFor: typeof environment.portsFor = async (real, bot) => ({
        ...(await environment.portsFor(real, bot)),
        tools,
        knowledge: shared.ports.knowledge,
      });
      const run = {
        user,
        environment: { ...environment, portsFor },
        isLive: false,
        maxTurns: MAX_TURNS,
      };
      const { turns, observed } = await converse(
        context,
        { ...run, depth: played.depth },
        new Set(),
      );
      played.runs += 1;
      played.turns += turns;
      if (observed)
        played.holes.push({ run: Number(first) + played.runs, message: observed.symptom.message });
      if (played.runs % 1000 === 0) console.error(`${played.runs} conversations`);
      if (observed && until === 'all') console.error(`${played.runs}: ${observed.symptom.message}`);
    }
  } finally {
    await shared.close();
    rmSync(data, { recursive: true });
  }
}

/** The bank's own `tools.ts`, without a sandbox's process for each conversation. */
async function toolsInProcess({ bot }: Suite['runnable']): Promise<Tools> {
  const load: (url: string) => Promise<Record<string, (...args: unknown[]) => Json | undefined>> = (
    url,
  ) => import(url);
  const functions = await load(pathToFileURL(join(bot.folder, 'tools.ts')).href);
  function run(name: string, args: JsonObject): ToolOutcome {
    try {
      const given = bot.tools.get(name)?.parameters.map((parameter) => args[parameter.name]) ?? [];
      return { ok: true, value: functions[name]?.(...given) ?? null, printed: '' };
    } catch (error) {
      return { ok: false, error: messageOfError(error), printed: '' };
    }
  }
  return {
    isTrusted: () => false,
    call: (name, args) => Promise.resolve(run(name, args)),
  };
}
