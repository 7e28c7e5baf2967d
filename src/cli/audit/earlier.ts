import { readFile } from 'node:fs/promises';
import { AUDIT_VERSION, auditFormat, type Audit } from '../../check/audit/format.ts';
import { codeOfError, messageOfError } from '../../diagnostics/thrown.ts';
import { isJsonObject, parseJson } from '../../json/json.ts';
import { UsageError } from '../../runtime/errors.ts';
import { decode } from '../../system/decode.ts';

/** Throws a `UsageError` for any file that is not a whole audit, so that CI never passes by mistake. */
export async function readAudit(file: string): Promise<Audit> {
  const refuse = (cause: string): never => {
    throw new UsageError(
      `${file} ${cause}. Write it with: troupe audit BOT --format json > ${file}`,
    );
  };
  const bytes = await readFile(file).catch((error: unknown) =>
    refuse(
      codeOfError(error) === 'ENOENT'
        ? 'does not exist'
        : `can't be read (${messageOfError(error)})`,
    ),
  );
  const { text, invalidAt } = decode(bytes);
  if (invalidAt !== undefined) refuse('is not UTF-8 text');
  const json = parseJson(text);
  if (json === undefined)
    refuse(text.trim() === '' ? 'is empty' : `is not JSON (${faultIn(text)})`);
  const version = isJsonObject(json) ? json.version : undefined;
  if (typeof version === 'number' && version > AUDIT_VERSION) {
    throw new UsageError(
      `${file} is an audit of format ${version}, and this Troupe reads up to ${AUDIT_VERSION}. Upgrade Troupe.`,
    );
  }
  const { data, error } = auditFormat.safeParse(json);
  const { path = [], message = '' } = error?.issues[0] ?? {};
  return (
    data ?? refuse(`is not an audit (${[path.join('.'), message].filter(Boolean).join(': ')})`)
  );
}

/** Where the parser stopped. Its own message may quote the file. */
function faultIn(text: string): string {
  try {
    JSON.parse(text);
  } catch (error) {
    const position = /position (\d+)/.exec(messageOfError(error))?.[1];
    if (position) return `see line ${text.slice(0, Number(position)).split('\n').length}`;
  }
  return 'it is cut short, or holds other text';
}
