import { basename } from 'node:path';
import type { Ending } from './processes/output.ts';
import type { Exchange } from './processes/tool-process.ts';
import { explainDenial } from './sandbox/denial.ts';
import { explainWithheld } from './sandbox/environment.ts';
import type { Policy } from './sandbox/policy.ts';
import type { Setting } from './sandbox/setting.ts';
import { isWebTool } from './sandbox/web-tools.ts';
import { overLimit } from './breach.ts';

const LONGEST_MESSAGE = 2000;

/** Modules that people often import, and whose package on PyPI has another name. */
const PYPI_NAMES = new Map([
  ['bs4', 'beautifulsoup4'],
  ['cv2', 'opencv-python'],
  ['dateutil', 'python-dateutil'],
  ['docx', 'python-docx'],
  ['dotenv', 'python-dotenv'],
  ['jwt', 'PyJWT'],
  ['PIL', 'pillow'],
  ['sklearn', 'scikit-learn'],
  ['yaml', 'PyYAML'],
]);

interface Circumstances {
  tool: string;
  /** The file, if it was its import that failed. */
  importing: string | undefined;
  setting: Setting;
  policy: Policy;
}

/** One line that gives the cause of a failed call, and its remedy where one is known. */
export function describeFailure({ ending, printed }: Exchange, around: Circumstances): string {
  const { tool, importing, setting } = around;
  const subject = importing ? `Importing ${basename(importing)}` : tool;
  switch (ending.kind) {
    case 'breached':
      return describeBreach(subject, ending.limit, setting);
    case 'threw':
      return describeError(ending, around);
    case 'crashed': {
      if (printed.includes('heap out of memory')) return describeBreach(subject, 'memory', setting);
      // Before the first import has ended, the last words are those of the sandbox or interpreter.
      const lastWords = importing && printed.trim().split('\n').at(-1)?.slice(0, LONGEST_MESSAGE);
      return `${subject} crashed (${ending.how})${lastWords ? `: ${lastWords}` : ''}`;
    }
    case 'interrupted':
    case 'returned':
      return `${tool} was interrupted`;
  }
}

function describeBreach(
  subject: string,
  limit: Extract<Ending, { kind: 'breached' }>['limit'],
  { bot: { limits } }: Setting,
): string {
  return `${subject} ${overLimit(limit, limits, ', and was stopped')}`;
}

function describeError(
  { error, place, causes }: Extract<Ending, { kind: 'threw' }>,
  { tool, importing, setting, policy }: Circumstances,
): string {
  if (/^MemoryError|Array buffer allocation failed/.test(error)) {
    return describeBreach(tool, 'memory', setting);
  }
  const message = error.slice(0, LONGEST_MESSAGE).replace(/\s*\n\s*/g, ' ');
  // Its errors give their own remedies, and `allow` has no say over it.
  if (isWebTool(setting.kind) && !importing) return message.replace(/^Error: /, '');
  const cause = [importing && `${basename(importing)} could not be imported:`, message]
    .concat(place && `(${place})`)
    .filter(Boolean)
    .join(' ');
  const remedy =
    explainMissingPackage(message, setting) ??
    explainDenial(`${message}\n${causes}`, policy) ??
    explainWithheld(message, setting);
  return remedy ? `${cause}. ${remedy}` : cause;
}

function explainMissingPackage(error: string, { bot, interpreter }: Setting): string | undefined {
  const module = /^ModuleNotFoundError: No module named '(\w+)'/.exec(error)?.[1];
  if (module) {
    const name = PYPI_NAMES.get(module) ?? module;
    return `If it is a package, install it: ${interpreter.program} -m pip install ${name}`;
  }
  const name = /Cannot find (?:package|module) '((?:@[\w.-]+\/)?\w[\w.-]*)/.exec(error)?.[1];
  return name && `Install it in ${bot.folder}: npm install ${name}`;
}
