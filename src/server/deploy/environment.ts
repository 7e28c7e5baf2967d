import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { quote, startOf } from '../../diagnostics/report.ts';
import { PROVIDERS } from '../../models/providers.ts';
import type { Environment } from '../../program/settings.ts';
import { parseDotEnv } from '../../system/dotenv.ts';
import { webToolPermissions } from '../../tools/sandbox/kind.ts';
import { LOADER_VARIABLES } from '../../tools/sandbox/launch.ts';
import { notGranted, type Grants } from './grants.ts';

const SERVICES = Object.values(PROVIDERS).flatMap(({ service }) => service ?? []);
const MODEL_KEYS = SERVICES.flatMap(({ keyVariables }) => keyVariables);

/** What Troupe reads to run a bot. The bot's tools and config see none of it without a grant. */
const RUNTIME_VARIABLES = [
  ...['PATH', 'TROUPE_HOME', 'TROUPE_SECRET_KEY', 'TROUPE_PYTHON', 'VIRTUAL_ENV', 'XDG_DATA_HOME'],
  ...['HF_HOME', 'HF_ENDPOINT', 'HF_TOKEN', 'LANG', 'LC_ALL', 'TZ'],
  ...MODEL_KEYS,
  ...SERVICES.flatMap(({ urlVariable, headerVariables = {}, customHeadersVariable = [] }) =>
    [urlVariable, Object.values(headerVariables), customHeadersVariable].flat(),
  ),
  ...webToolPermissions('web_search').env,
  ...webToolPermissions('arxiv').env,
];
const RESERVED = /^(?:TROUPE_|NODE_|PYTHON|XDG_|(?:HOME|TMPDIR|PWD|\w+_PROXY)$)/i;

export interface DeployedEnvironment {
  /** From the zip's `.env`. */
  own: Environment;
  /** For `${env.NAME}`: its own, and those of the server's that are granted. */
  visible: Environment;
  /** For its ports. */
  running: Environment;
  diagnostics: Diagnostic[];
}

export function deployedEnvironment(
  dotEnv: Buffer,
  server: Environment,
  grants: Grants,
): DeployedEnvironment {
  const own: Environment = parseDotEnv(dotEnv);
  const pick = (names: string[]): Environment =>
    Object.fromEntries(Object.entries(server).filter(([name]) => names.includes(name)));
  const visible = { ...pick(grants.env), ...own };
  const diagnostics = Object.keys(own)
    .filter(isReserved)
    .map((name) => notGranted(`a .env that sets ${quote(name)}`, startOf('.env')));
  return { own, visible, running: { ...pick(RUNTIME_VARIABLES), ...visible }, diagnostics };
}

/** A bot may bring its own keys, but not say where things are, or where keys are sent. */
function isReserved(name: string): boolean {
  const isKey = MODEL_KEYS.includes(name) || /_API_KEY$|^GOOGLE_CSE_ID$/.test(name);
  return (
    (RUNTIME_VARIABLES.includes(name) && !isKey) ||
    LOADER_VARIABLES.test(name) ||
    RESERVED.test(name)
  );
}
