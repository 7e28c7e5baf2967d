import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, type TestContext } from 'vitest';
import { stringify } from 'yaml';
import { type BotOptions, type JsonObject, loadBot } from '../../src/index.ts';
import { folderWith } from '../support/folder.ts';

/** A bot with a flow that calls each of these tools, given as `name` or `name(a, b)`. */
export function botCalling(signatures: string[], settings: object = {}) {
  const flows = signatures.map((signature) => {
    const [name, ...args] = signature.match(/\w+/g)!;
    const given = args.length > 0 && { args: Object.fromEntries(args.map((arg) => [arg, arg])) };
    const flow = { type: 'flow agent', args, steps: [{ call: name, ...given }] };
    return [`try_${name}`, flow];
  });
  return stringify({ ...settings, ...Object.fromEntries(flows), main: { steps: [{ bot: 'Hi' }] } });
}

/** Loads such a bot until the test ends. Each `call` is a new conversation that says yes. */
export async function open(folder: string, options: BotOptions = {}) {
  const bot = await loadBot(folder, options);
  onTestFinished(() => bot.close());
  const warnings: string[] = [];

  async function call(tool: string, args: JsonObject = {}, signal?: AbortSignal) {
    const conversation = bot.conversation({ agent: `try_${tool}`, args });
    let { events } = await conversation.start({ signal });
    const asked = events.some(({ type }) => type === 'confirmation');
    if (asked) ({ events } = await conversation.send('yes', { signal }));
    const duringCall = events.slice(events.findIndex(({ type }) => type === 'tool_call'));
    warnings.push(...duringCall.flatMap((event) => (event.type === 'warning' ? event.text : [])));
    const result = events.find((event) => event.type === 'tool_result');
    if (!result && !signal) throw new Error(`${tool} was not called: ${JSON.stringify(events)}`);
    return { value: result?.value, printed: result?.printed, error: result?.error, asked };
  }
  return { bot, call, warnings };
}

export function openBot(signatures: string[], files: Record<string, string>, options?: BotOptions) {
  return open(folderWith({ 'agents.yml': botCalling(signatures), ...files }), options);
}

/** Variables under which Python can be found, and bubblewrap can't. */
export function withoutBubblewrap() {
  const folder = folderWith();
  const python = spawnSync('python3', ['-c', 'import sys; print(sys.executable, end="")']);
  symlinkSync(String(python.stdout), join(folder, 'python3'));
  return { PATH: folder };
}

export function needsLinux(context: TestContext) {
  if (process.platform !== 'linux') context.skip('this test is of Linux');
}

/** Whether any process has this word in its command line. */
export function isRunning(word: string) {
  return spawnSync('ps', ['-Aww', '-o', 'args='], { encoding: 'utf8' }).stdout.includes(word);
}
