import { parseEnv } from 'node:util';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { quote, startOf } from '../../diagnostics/report.ts';
import { PROVIDERS } from '../../models/providers.ts';
import type { Environment } from '../../runtime/environment.ts';
import { decode } from '../../system/decode.ts';
import { STEERING } from '../../tools/sandbox/launch.ts';
import { allowanceOf } from '../../tools/sandbox/web-tools.ts';
import { notGranted } from './excess.ts';
import type { Grants } from './grants.ts';

const SERVICES = Object.values(PROVIDERS).flatMap(({ service }) => service ?? []);
const MODEL_KEYS = SERVICES.flatMap(({ keyVariables }) => keyVariables);

/** What Troupe reads to run a bot. None of it reaches the bot's own tools or config ungranted. */
const RUNNING = [
  ...['PATH', 'TROUPE_HOME', 'TROUPE_PYTHON', 'VIRTUAL_ENV', 'XDG_DATA_HOME'],
  ...['HF_HOME', 'HF_ENDPOINT', 'HF_TOKEN', 'LANG', 'LC_ALL', 'TZ'],
  ...MODEL_KEYS,
  ...SERVICES.flatMap(({ urlVariable, headerVariables = {}, customHeadersVariable = [] }) =>
    [urlVariable, Object.values(headerVariables), customHeadersVariable].flat(),
  ),
  ...allowanceOf('web_search').env,
  ...allowanceOf('arxiv').env,
];
const STEERS_TOO = /^(?:TROUPE_|NODE_|PYTHON|XDG_|(?:HOME|TMPDIR|PWD|\w+_PROXY)$)/i;

export interface Variables {
  /** From the zip's `.env`. */
  own: Environment;
  /** For `${env.NAME}`: its own, and those of the server's that are granted. */
  seen: Environment;
  /** For its ports. */
  running: Environment;
  faults: Diagnostic[];
}

export function variablesFor(dotEnv: Buffer, server: Environment, grants: Grants): Variables {
  const own: Environment = { ...parseEnv(decode(dotEnv).text) };
  const pick = (names: string[]): Environment =>
    Object.fromEntries(Object.entries(server).filter(([name]) => names.includes(name)));
  const seen = { ...pick(grants.env), ...own };
  const faults = Object.keys(own)
    .filter(steers)
    .map((name) => notGranted(`a .env that sets ${quote(name)}`, startOf('.env')));
  return { own, seen, running: { ...pick(RUNNING), ...seen }, faults };
}

/** A bot may bring its own keys, but not say where things are, or where keys are sent. */
function steers(name: string): boolean {
  const isKey = MODEL_KEYS.includes(name) || /_API_KEY$|^GOOGLE_CSE_ID$/.test(name);
  return (RUNNING.includes(name) && !isKey) || STEERING.test(name) || STEERS_TOO.test(name);
}
