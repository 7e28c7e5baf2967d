import { existsSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import writeFileAtomic from 'write-file-atomic';
import { stringify } from 'yaml';
import { dueAt } from '../../engine/alarms.ts';
import { ModelError } from '../../engine/errors.ts';
import type { TurnEvent } from '../../engine/events.ts';
import type { Model, ToolOutcome } from '../../engine/ports.ts';
import type { State } from '../../engine/state.ts';
import type { Json, JsonObject } from '../../json/json.ts';
import type { CompiledBot } from '../../program/bot.ts';
import type { Bot } from '../../runtime/bot.ts';
import { compileToRun } from '../../runtime/compile.ts';
import { UsageError } from '../../runtime/errors.ts';
import { isIdle, TestConversation, type Exchange, type TestEnvironment } from '../conversation.ts';
import { TestFault } from '../fault.ts';
import { emptySetup, type Move, type Setup, type ToolStandIn } from '../format/test.ts';
import { writeTests } from '../format/write.ts';
import { includes } from '../includes.ts';
import { observe } from '../observe.ts';
import { trimmed } from '../stand-ins.ts';
import { testOf } from '../transcribe.ts';
import { withoutSession } from '../trust/hide.ts';
import { madeUpMove } from './made-up.ts';
import { recordingPathOf, writeRecordings } from './file.ts';
import { recorder } from './recorder.ts';
import { closestTo, promptOf, textOf } from './recording.ts';
import { modelsLike } from './replayer.ts';
import { scrubberOf } from './scrub.ts';

export interface SavedChat {
  files: string[];
  caveat?: string;
}

/** Replays a chat as a test and saves the replay, so that the saved test is sure to pass. */
export async function saveChat(
  chatted: Pick<Bot, 'files' | 'folder' | 'model'>,
  log: ChatLog,
  givenName: string,
  signal: AbortSignal,
  language?: State['language'],
): Promise<SavedChat> {
  const [entry = chatted.folder] = chatted.files;
  const runnable = await compileToRun(entry, {});
  const scrub = scrubberOf(runnable);
  const finished = scrub(log.exchanges.filter(isReplayable));
  if (finished.length === 0) throw new UsageError('There is nothing to save yet.');

  const events = finished.flatMap((exchange) => exchange.events);
  const now = log.began - (log.began % 1000);
  const setup = {
    ...emptySetup(),
    ...(log.session && { session: scrub(log.session) }),
    now,
    tools: standInsIn(events, runnable.bot),
    // The user's own choice of language is made again in the replay.
    ...(language?.from === 'host' && { language: language.tag }),
  };
  const model = chatted.model ?? 'offline';
  const environment = recorder(chatEnvironment(events, model), now, model, scrub);
  const conversation = await TestConversation.open(runnable, setup, environment, signal);
  try {
    for (const exchange of finished) await conversation.play(moveFor(exchange, conversation));
  } finally {
    await conversation.close();
  }
  if (signal.aborted) throw new UsageError('Nothing was saved.');

  const name = scrub(givenName.replace(/\s+/g, ' ')) || 'chat';
  const path = freePath(chatted.folder, name);
  const files = [path];
  const recording = environment.recording();
  if (model !== 'offline' || recording.calls.length > 0 || recording.signatures) {
    files.push(recordingPathOf(path));
    await writeRecordings(recordingPathOf(path), new Map([[name, recording]]));
  }
  const tests = writeTests([testOf(runnable.bot, name, setup, scrub(conversation.exchanges))]);
  await writeFileAtomic(path, botLineFor(entry) + tests);

  const [inChat, inTest] = [finished, conversation.exchanges].map(saidIn);
  return {
    files: files.map((file) => relative(process.cwd(), file)),
    ...(!isDeepStrictEqual(inChat, inTest) && {
      caveat: 'Played again, the bot did not say quite what it said here. Read the test through.',
    }),
  };
}

/** A test's clock stands still while the user types, so a wait in which a timer ran may have to be longer. */
function moveFor(exchange: ChatLog['exchanges'][number], conversation: TestConversation): Move {
  const move = madeUpMove(exchange, conversation);
  const due = dueAt(conversation.state);
  if (move.kind !== 'wait' || exchange.events.length === 0 || due === undefined) return move;
  return {
    ...move,
    seconds: Math.max(move.seconds, Math.ceil((due - conversation.ports.now()) / 1000)),
  };
}

/** A test file must name its bot, unless that has the usual name. */
export function botLineFor(entry: string): string {
  return /^agents\.ya?ml$/.test(basename(entry)) ? '' : stringify({ bot: basename(entry) });
}

/** A test can't express an interruption, a second start or a model's outage. */
function isReplayable({ move, events }: ChatLog['exchanges'][number], at: number): boolean {
  const isCut = events.some(
    (event) =>
      (event.type === 'end' && event.status === 'interrupted') ||
      (event.type === 'error' && event.fault === 'model'),
  );
  return !isCut && !isIdle({ move, events }) && (move.kind !== 'start' || at === 0);
}

function saidIn(exchanges: ChatLog['exchanges']): string[][] {
  return exchanges.map(({ events }) => observe(events).messages);
}

export function freePath(folder: string, name: string): string {
  const words = name
    .toLowerCase()
    .replace(/\.test\.ya?ml$/, '')
    .match(/[\p{L}\p{M}\p{N}]+/gu);
  const stem = Array.from(words?.join('-') ?? 'chat')
    .slice(0, 50)
    .join('');
  for (let count = 1; ; count += 1) {
    const path = join(folder, `${stem}${count > 1 ? `-${count}` : ''}.test.yml`);
    if (!existsSync(path) && !existsSync(recordingPathOf(path))) return path;
  }
}

/** A chat that ran with trace on. Times are in milliseconds since 1970. */
export interface ChatLog {
  began: number;
  lastHeard: number;
  /** The session values that it began with. */
  session?: JsonObject;
  exchanges: Pick<Exchange, 'move' | 'events'>[];
}

interface ToolRun {
  tool: string;
  args: JsonObject;
  outcome: ToolOutcome;
}

/** The tools' results as stand-ins. One that printed has none, since a stand-in can't print. */
export function standInsIn(events: TurnEvent[], bot: CompiledBot): Setup['tools'] {
  const runs = toolRunsIn(events, bot);
  const entries = [...new Set(runs.map(({ tool }) => tool))].flatMap((name) => {
    const own = runs.filter(({ tool }) => tool === name);
    if (own.some(({ outcome }) => outcome.printed !== '')) return [];
    const areDistinct =
      own.length > 1 && own.every((a) => own.every((b) => a === b || !includes(a.args, b.args)));
    const standIns = own.map(({ args, outcome }): ToolStandIn => ({
      ...(areDistinct && { when: args }),
      ...(outcome.ok ? { returns: outcome.value } : { fails: outcome.error }),
    }));
    return [[name, areDistinct ? standIns : trimmed(standIns)] as const];
  });
  return Object.fromEntries(entries);
}

/** Answers as the chat's models and tools did, so that nothing is paid for or done twice. */
function chatEnvironment(events: TurnEvent[], usualModel: string): TestEnvironment {
  const modelCalls = events.flatMap((event) => {
    if (event.type !== 'usage' || !event.call) return [];
    const { request, reply } = event.call;
    const [text, kind] = [textOf({ prompt: promptOf(request) }), request.system.split('\n')[0]];
    return [{ text, kind, reply: { ...reply, model: event.model, usage: event.tokens } }];
  });
  // A test has a clock and time zone of its own, so its prompts may differ a little.
  const complete: Model['complete'] = (request) => {
    const alike = modelCalls.filter(({ kind }) => kind === request.system.split('\n')[0]);
    const found = closestTo(textOf({ prompt: promptOf(request) }), alike);
    if (!found) return Promise.reject(new ModelError('The saved chat has no answer to this.'));
    modelCalls.splice(modelCalls.indexOf(found), 1);
    return Promise.resolve(structuredClone(found.reply));
  };
  return {
    async portsFor(real, bot) {
      await real.connect();
      const runs = toolRunsIn(events, bot);
      function call(tool: string, args: JsonObject): Promise<ToolOutcome> {
        const own = runs.filter((run) => run.tool === tool);
        const found =
          own.find((run) => isDeepStrictEqual(run.args, withoutSession(bot, args))) ?? own[0];
        if (!found) throw new TestFault(`It calls ${tool}, which the chat did not.`);
        runs.splice(runs.indexOf(found), 1);
        return Promise.resolve(found.outcome);
      }
      const isTrusted = real.ports.tools.isTrusted.bind(real.ports.tools);
      const model = modelsLike(bot, usualModel, complete);
      return { ...real.ports, model, tools: { isTrusted, call } };
    },
  };
}

function toolRunsIn(events: TurnEvent[], bot: CompiledBot): ToolRun[] {
  const asked = new Map<string, JsonObject>();
  return events.flatMap((event, at): ToolRun[] => {
    if (event.type === 'guardrail' && !bot.agents.has(event.name)) {
      const outcome = { ok: true, value: verdictOf(event, events.slice(at)), printed: '' } as const;
      return [{ tool: event.name, args: {}, outcome }];
    }
    if (event.type === 'tool_call') asked.set(event.id, event.args);
    if (event.type !== 'tool_result') return [];
    const { id, tool, value, error, printed } = event;
    const { kind = 'agent' } = bot.tools.get(tool)?.origin ?? {};
    // Neither of these reached a tool.
    if (kind === 'agent' || error?.startsWith(`Wrong arguments for ${tool}`)) return [];
    const outcome: ToolOutcome =
      error !== undefined && value === null
        ? { ok: false, error, printed }
        : { ok: true, value, printed };
    return [{ tool, args: withoutSession(bot, asked.get(id) ?? {}), outcome }];
  });
}

/** No event holds what a guardrail returned, so it is told from what was said next. */
function verdictOf(
  { on, verdict }: Extract<TurnEvent, { type: 'guardrail' }>,
  later: TurnEvent[],
): Json {
  const text = later.find((event) => event.type === 'message')?.text ?? '';
  if (verdict === 'block') return { block: true, reply: text };
  // The test's user types a replaced message as it was kept.
  return verdict === 'replace' && on === 'output' ? text : true;
}
