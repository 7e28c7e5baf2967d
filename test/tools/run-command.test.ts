import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../support/folder.ts';
import { needs } from '../support/needs.ts';
import { botCalling, isRunning, open, withoutBubblewrap } from './open.ts';

async function shell(settings = {}, env: Record<string, string | undefined> = process.env) {
  const workingFolder = folderWith({
    'bot/agents.yml': botCalling(['run_command(command)'], settings),
    'notes.txt': 'milk\n',
    '.env': 'KEY=s3cret',
  });
  const opened = await open(join(workingFolder, 'bot'), { workingFolder, env });
  const run = (command: string) => opened.call('run_command', { command });
  return { ...opened, workingFolder, run };
}

test('a command is asked about, and runs in the working folder with no input', async () => {
  const { run, workingFolder } = await shell();
  expect(await run('cat notes.txt -; echo oops >&2; echo eggs >> notes.txt; exit 3')).toMatchObject(
    {
      asked: true,
      value: { stdout: 'milk\n', stderr: 'oops\n', exit_code: 3 },
    },
  );
  expect(readFileSync(join(workingFolder, 'notes.txt'), 'utf8')).toBe('milk\neggs\n');
});

test('a command can write to /dev/stdout and /dev/stderr', async () => {
  const { run } = await shell();
  const { value } = await run('echo a; echo b > /dev/stdout; echo c | tee /dev/stderr');
  expect(value).toEqual({ stdout: 'a\nb\nc\n', stderr: 'c\n', exit_code: 0 });
});

test('a command runs where there is no sandbox too', async (context) => {
  needs(context, 'python3');
  const { run } = await shell({}, withoutBubblewrap());
  expect((await run('cat notes.txt')).value).toMatchObject({ stdout: 'milk\n' });
});

test("a command can't read secrets or other folders, or change the bot", async (context) => {
  needs(context, process.platform === 'darwin' ? 'sandbox-exec' : 'bwrap');
  const diary = join(folderWith({ diary: 'dear diary' }), 'diary');
  const { run, warnings } = await shell();
  for (const command of ['cat .env', `cat ${diary}`, 'echo x > bot/agents.yml']) {
    expect((await run(command)).value).toMatchObject({ stdout: '', exit_code: 1 });
  }
  expect(warnings).toEqual([
    expect.stringContaining('hidden from tools'),
    expect.stringContaining(`allow: {read: [${diary}]}`),
    expect.stringContaining("the bot's own files"),
  ]);
});

test('a command is held to the limits, and its jobs end with it', async () => {
  const { run } = await shell({ limits: { output_kb: 8 } });
  expect((await run('yes')).error).toContain('output limit');
  const tag = randomUUID();
  const { value } = await run(`sh -c 'sleep 20; :' ${tag} & echo started`);
  expect(value).toMatchObject({ stdout: 'started\n' });
  expect(isRunning(tag)).toBe(false);
});

test('only plain uses of trusted commands need no question', async () => {
  const { bot } = await shell({ trusted_commands: ['ls', 'wc', 'test', 'git status'] });
  const unasked = async (commands: string[]) => {
    const found = [];
    for (const command of commands) {
      const conversation = bot.conversation({ agent: 'try_run_command', args: { command } });
      const { events } = await conversation.start();
      if (!events.some(({ type }) => type === 'confirmation')) found.push(command);
    }
    return found;
  };
  const plain = [
    ...['ls', ' ls  -la *.txt', `ls "a b" 'c; d' e\\;f`, 'git status --short', `"ls" 'end$'`],
    ...['ls | wc -l', 'ls && wc notes.txt || ls; ls\nls', 'ls # ; rm x'],
  ];
  expect(await unasked(plain)).toEqual(plain);
  expect(
    await unasked([
      ...['ls; rm x', 'ls\nrm x', 'ls && rm x', 'ls | sh', 'lsof', './ls', 'l?', 'git', 'git push'],
      ...['git -c a=b status', '"git status"', 'ls > x', '> x ls', 'ls 2>&1', 'wc < x', 'wc <<< x'],
      ...['ls $(rm x)', 'ls `rm x`', 'ls "$(rm x)"', 'ls <(rm x)', 'ls $HOME', 'ls "${A:=b}"'],
      ...['ls $((1))', 'ls [$A]', "ls $'\\x41'", 'ls {a,b}', "test -v 'a[$(rm x)]'", 'PATH=. ls'],
      ...['ls &', '(ls)', '{ ls; }', 'ls() { rm x; }; ls', '! ls', 'ls "open', 'ls |', 'ls )'],
      ...['ls\rrm x', 'ls\u00a0x', 'ls a#; rm x', '# ls', ' ', `ls ${'a'.repeat(5000)}`],
    ]),
  ).toEqual([]);
});
