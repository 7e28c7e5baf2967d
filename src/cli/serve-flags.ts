import { InvalidArgumentError, Option, type Command } from 'commander';

const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };
const BYTES: Record<string, number> = { '': 1, kb: 1024, mb: 1024 ** 2 };

export const STORE =
  'a SQLite file or a postgres:// URL (default: TROUPE_STORE, or a file in TROUPE_HOME)';

export function withServeFlags(command: Command): Command {
  return command
    .option('--host <address>', 'where to listen; beyond loopback, set TROUPE_TOKEN', '127.0.0.1')
    .option('--port <n>', '0 takes any that is free', wholeNumber(0, 65_535), 5001)
    .option('--public', 'let strangers start a visit')
    .option('--dev', 'add the workbench, and reload a bot when it changes')
    .option('--allow-host <name>', 'answer under this name too; may be repeated', each(hostName))
    .option('--allow-origin <url>', 'let pages of this origin call; may be repeated', each(origin))
    .option('--trust-proxy <addresses>', 'believe X-Forwarded-For from these addresses or ranges')
    .option('--expire <duration>', 'delete conversations that are idle so long, as 30d', duration)
    .addOption(
      new Option('--max-body <size>', 'the largest request or socket frame')
        .argParser(size)
        .default(1024 ** 2, '1mb'),
    )
    .option('--rate <n>', 'requests a minute from one client', wholeNumber(1), 120)
    .option('--max-waiting <n>', 'unanswered messages in one conversation', wholeNumber(1), 20)
    .option('--max-turns <n>', 'turns in flight in this process', wholeNumber(1), 1000)
    .option('--max-streams <n>', 'open event streams and sockets', wholeNumber(1), 10_000)
    .option(
      '--tool-processes <n>',
      "a bot's tool calls at once, for each language",
      wholeNumber(1, 1000),
      4,
    )
    .option('--drain <seconds>', 'how long turns get after SIGTERM', wholeNumber(0, 86_400), 25);
}

function each(parse: (text: string) => string): (text: string, earlier?: string[]) => string[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}

function wholeNumber(least: number, most = 999_999_999): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

export function duration(text: string): number {
  const [, digits, unit = ''] = /^([1-9]\d{0,3})([smhd])$/.exec(text) ?? [];
  const seconds = SECONDS[unit];
  if (seconds) return Number(digits) * seconds;
  throw new InvalidArgumentError('Give a number and a unit, such as 90s, 15m, 12h or 30d.');
}

function size(text: string): number {
  const [, digits, unit = ''] = /^([1-9]\d{0,8})(kb|mb)?$/.exec(text.toLowerCase()) ?? [];
  const bytes = Number(digits) * (BYTES[unit] ?? 1);
  if (bytes <= 256 * 1024 ** 2) return bytes;
  throw new InvalidArgumentError('Give a size up to 256mb, such as 64kb or 2mb.');
}

function hostName(text: string): string {
  if (/^[\w.-]+$/.test(text)) return text.toLowerCase();
  throw new InvalidArgumentError('Give a name with no scheme or port, such as chat.example.com.');
}

function origin(text: string): string {
  if (text === '*') return text;
  if (/^https?:\/\/[^/*]+\/?$/i.test(text) && URL.canParse(text)) return new URL(text).origin;
  throw new InvalidArgumentError('Give a scheme and a host, such as https://example.com, or *.');
}
