import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serveProvider } from '../../support/provider/server.ts';
import { BATCH, copyBot, factFileOf, GENERATE, WARRANTY } from '../files.ts';
import { runTroupe } from '../releases.ts';
import type { Target } from './target.ts';

/** What the release's commands leave beside a bot, or in TROUPE_HOME. */
export async function writeFiles({ build, folder, scratch }: Target) {
  const kept = join(folder, 'files');
  rmSync(kept, { recursive: true, force: true });
  const provider = await serveProvider();
  const withKey = provider.env.openai;

  async function keep(name: string, file: string, args: string[], env = {}) {
    await runTroupe(build, args, { cwd: join(scratch, name), env });
    cpSync(join(scratch, name, file), join(kept, name, file), { recursive: true });
  }

  try {
    const [library, clerk] = ['library', 'clerk', 'advice', 'leaving'].map((name) =>
      copyBot(name, scratch),
    );
    await keep('library', 'index', WARRANTY, withKey);
    await keep('leaving', 'generated.test.yml', GENERATE);

    writeFileSync(join(clerk, 'rows.jsonl'), '{"message":"One"}\n');
    await keep('clerk', 'answers.jsonl', BATCH);

    provider.script({
      json: { intent: 'route', agents: ['manual'], reply: 'Two years.', cited: [1] },
    });
    await keep('library', 'library.recording.yml', ['test', '--record'], withKey);
    provider.script({ calls: [{ name: 'price_of', args: { item: 'kettle' } }] }, 'It is 30.', {
      calls: [{ name: 'finish', args: { message: 'Too little.', args: { budget: 25 } } }],
    });
    await keep('advice', 'advice.recording.yml', ['test', '--record'], withKey);

    const env = { TROUPE_HOME: join(scratch, 'home') };
    await runTroupe(build, ['run', library, 'Bo graduated from Yale.', '--agent=alumni'], { env });
    cpSync(factFileOf(library, env.TROUPE_HOME), join(kept, 'facts.jsonl'));
  } finally {
    await provider.close();
  }
}
