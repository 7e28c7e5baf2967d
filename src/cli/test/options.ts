import { readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import type { BotOptions } from '../../index.ts';
import { decode } from '../../spec/files/decode.ts';
import { kindOf } from '../../spec/files/project.ts';
import type { BotFlags } from '../load.ts';

export function optionsOf({ model, sandbox }: BotFlags): BotOptions {
  const dotEnv = kindOf('.env') === 'file' ? parseEnv(decode(readFileSync('.env')).text) : {};
  return { model, sandbox, env: { ...dotEnv, ...process.env } };
}
