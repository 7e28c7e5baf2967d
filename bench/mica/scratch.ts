import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { parse, stringify } from 'yaml';
import { z } from 'zod';
import type { Script } from './script.ts';

/** A copy of one example, laid out as in MICA's repository, since its paths depend on that. */
export interface Scratch {
  /** MICA's working folder. */
  root: string;
  entry: string;
  /** Each llm agent's prompt. */
  prompts: Map<string, string>;
}

const agents = z.record(z.string(), z.object({ prompt: z.string().optional() }));

/** The copy names no address but `server`: its config is replaced, and so are its web pages. */
export function copyExample(mica: string, script: Script, into: string, server: string): Scratch {
  const root = join(into, 'Mica');
  const folder = join(root, 'examples', script.bot);
  const entry = join(folder, script.entry ?? 'agents.yml');
  cpSync(join(mica, 'examples', script.bot), folder, { recursive: true });

  const model = { provider: 'custom', server, model: 'oracle' };
  const config = { unsafe_mode: true, llm: { chat: model, embedding: { ...model } } };
  writeFileSync(join(folder, 'config.yml'), stringify(config));

  const text = readFileSync(entry, 'utf8');
  const pages = `./examples/${script.bot}/pages`;
  const edited = text
    .replace(/( *- )https?:.*\n(?: *- https?:.*\n)*/g, `$1${pages}\n`)
    // MICA throws a KeyError when a task ends under an `exit` in prose. No script falls silent.
    .replace(/exit: ".*"/, 'exit: default');
  writeFileSync(entry, edited);
  if (script.pages !== undefined) {
    mkdirSync(join(root, pages));
    writeFileSync(join(root, pages, 'policies.txt'), script.pages);
  }

  // MICA's tools work in the root, and Troupe's in a copy of the bot's folder.
  for (const [name, sql] of Object.entries(script.databases ?? {})) {
    const database = new Database(join(folder, name));
    database.exec(sql);
    database.close();
    cpSync(join(folder, name), join(root, name));
  }

  const prompts = Object.entries(agents.parse(parse(text))).flatMap(
    ([name, { prompt }]): [string, string][] => (prompt ? [[name, prompt.trim()]] : []),
  );
  return { root, entry, prompts: new Map(prompts) };
}
