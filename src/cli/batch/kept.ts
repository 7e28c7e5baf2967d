import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { placeholderOf } from '../../engine/args.ts';
import type { Json } from '../../json/json.ts';
import { show } from '../../json/show.ts';
import { hidesInput, isSensitive, UNREAD } from '../../program/hidden.ts';
import { variablesNamed } from '../../runtime/initial-state.ts';
import type { LoadedBot } from '../../runtime/ports.ts';
import type { BatchRow } from './input.ts';
import { MESSAGE, type ColumnMap } from './row.ts';

/** A row as the output has it. If something in it is hidden, `fingerprint` tells which row it was. */
export interface KeptRow {
  input: Json;
  fingerprint?: string;
}

/** Keeps the values that a bot hides out of a batch's output. */
export class RowKeeper {
  readonly #loaded: LoadedBot;
  readonly #agent: string | undefined;
  readonly #columns: ColumnMap;

  constructor(loaded: LoadedBot, agent: string | undefined, columns: ColumnMap) {
    this.#loaded = loaded;
    this.#agent = agent;
    this.#columns = columns;
  }

  /** `message` is the row's message as the bot kept it. */
  keep(row: BatchRow, message = UNREAD): KeptRow {
    const { bot, ports } = this.#loaded;
    if (!hidesInput(bot)) return { input: row.input };
    const input =
      row.fault === undefined
        ? Object.fromEntries(
            Object.entries(row.input).map(([column, cell]) => [
              column,
              this.#keptCell(column, cell, message),
            ]),
          )
        : UNREAD;
    if (isDeepStrictEqual(input, row.input)) return { input };
    // Sealed, since a PIN is soon guessed from its hash.
    return { input, fingerprint: ports.vault.seal(hashOf(row)) };
  }

  /** Undefined if the fingerprint was sealed with another key. */
  isFingerprintOf(fingerprint: string, row: BatchRow): boolean | undefined {
    const hash = this.#loaded.ports.vault.open(fingerprint);
    return hash === undefined ? undefined : hash === hashOf(row);
  }

  #keptCell(column: string, cell: Json, message: string): Json {
    const { bot } = this.#loaded;
    const name = this.#columns(column);
    if (name === undefined || cell === null || cell === '') return cell;
    if (name === MESSAGE) return message === show(cell) ? cell : message;
    const secret = variablesNamed(bot, this.#agent, name).find((each) => isSensitive(bot, each));
    return secret === undefined ? cell : placeholderOf(bot, secret);
  }
}

/** The order of the columns does not count. */
function hashOf({ input, fault }: BatchRow): string {
  const cells =
    fault === undefined ? Object.entries(input).sort(([a], [b]) => (a < b ? -1 : 1)) : input;
  return createHash('sha256').update(JSON.stringify(cells)).digest('base64url');
}
