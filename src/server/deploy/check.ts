import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { inOrder } from '../../diagnostics/report.ts';
import { compileToRun, type RunnableBot } from '../../runtime/compile.ts';
import { BotError, formatAll } from '../../runtime/errors.ts';
import type { BotOptions } from '../../runtime/options.ts';
import { Refusal } from '../refusals.ts';
import { excessOf, withinLimits } from './excess.ts';
import type { Grants } from './grants.ts';
import { overreachOf, unseenVariable } from './reach.ts';
import { straysIn } from './strays.ts';
import { variablesFor } from './variables.ts';
import type { Files } from './zip.ts';

/** The bot in a zip has errors, or asks for more than is granted. */
export class Rejection extends Refusal {
  readonly diagnostics: Diagnostic[];

  constructor(folder: string, found: Diagnostic[], texts: ReadonlyMap<string, string>) {
    const diagnostics = inOrder(found, [...texts.keys()]);
    super(400, 'bad_bot', asInZip(folder, formatAll(diagnostics, texts, false)));
    this.diagnostics = diagnosticsAsInZip(folder, diagnostics);
  }
}

/** Unpacks a bot into this new folder and checks it. It runs none of its code. Throws a `Rejection`. */
export async function checkUnpacked(
  files: Files,
  folder: string,
  grants: Grants,
  { model, env = process.env }: BotOptions,
): Promise<RunnableBot> {
  await mkdir(folder);
  for (const [name, bytes] of files) {
    if (name.toLowerCase() === '.env') continue;
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), bytes, { flag: 'wx' });
  }

  const { own, seen, running, faults } = variablesFor(
    files.get('.env') ?? Buffer.of(),
    env,
    grants,
  );
  const texts = new Map<string, string>();
  const early = [...faults, ...straysIn(folder, files, texts)];
  if (early.length > 0) throw new Rejection(folder, early, texts);

  const options: BotOptions = { model, env: seen, sandbox: 'required' };
  const runnable = await compileToRun(folder, options).catch((error: unknown) => {
    throw error instanceof BotError
      ? new Rejection(folder, error.diagnostics.map(reworded), texts)
      : error;
  });
  const excess = [
    ...excessOf(runnable.bot, grants, Object.keys(own)),
    ...overreachOf(runnable, grants, running),
  ];
  if (excess.length > 0) throw new Rejection(folder, excess, runnable.texts);
  return {
    ...runnable,
    bot: withinLimits(runnable.bot, grants),
    warnings: diagnosticsAsInZip(folder, runnable.warnings),
    env: running,
  };
}

/** The usual remedy, to set the variable, would not help here. */
function reworded(diagnostic: Diagnostic): Diagnostic {
  const name = diagnostic.code === 'unset-env' && /variable (\w+)/.exec(diagnostic.message)?.[1];
  return name ? unseenVariable(name, diagnostic.span) : diagnostic;
}

function diagnosticsAsInZip(folder: string, diagnostics: Diagnostic[]): Diagnostic[] {
  return diagnostics.map(({ severity, code, message, span, remedy }) => ({
    severity,
    code,
    message: asInZip(folder, message),
    span: { ...span, file: asInZip(folder, span.file) },
    remedy: asInZip(folder, remedy),
  }));
}

function asInZip(folder: string, text: string): string {
  return text.replaceAll(`${folder}/`, '').replaceAll(folder, 'the zip');
}
