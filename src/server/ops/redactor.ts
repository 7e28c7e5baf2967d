import { createRedactor, type Redact } from '../../diagnostics/redact.ts';
import { isPlaceholder, secretsAmong } from '../../diagnostics/secrets.ts';
import type { TurnEvent } from '../../engine/events.ts';
import { isJsonObject, type Json } from '../../json/json.ts';
import type { Environment } from '../../runtime/environment.ts';
import type { Lease } from '../../store/store.ts';
import { outcomeOf } from './tool-outcome.ts';

const HIDDEN = '[hidden]';
/** Anything shorter would blot out line numbers and parts of ordinary words. */
const SHORTEST = 4;
const LONGEST_COMPLAINT = 2000;
const SHORTEST_KEY = 6;
const JSON_STRING = /("(?:[^"\\]|\\.)*")(:?)/g;

/** The last filter on every line of the log. It changes only strings, so a line stays JSON. */
export function logFilterOf(env: Environment): Redact {
  const redact = keyRedactor(env);
  return (line) => {
    if (redact(line) === line) return line;
    return line.replace(JSON_STRING, (whole, literal: string, colon: string) =>
      colon ? whole : JSON.stringify(redact(String(JSON.parse(literal)))),
    );
  };
}

/** A warning may quote a value, or another program's words. This keeps them from leaving the store. */
export class Redactor {
  readonly #env: Environment;
  readonly #private: Json[];

  constructor({ conversation, message: { input } }: Lease, env: Environment) {
    this.#env = env;
    const { values, message: earlier } = conversation.state;
    this.#private = Object.values(values).map(({ value }) => value);
    this.#private.push(earlier?.text ?? null, input.kind === 'message' ? input.text : null);
  }

  hear(event: TurnEvent): void {
    if (event.type === 'arg') this.#private.push(event.value);
    if (event.type === 'tool_call') this.#private.push(event.args);
    if (event.type === 'tool_result' && outcomeOf(event) !== 'unknown') {
      this.#private.push(event.error ?? event.value);
    }
  }

  withoutKeys(text: string): string {
    return keyRedactor(this.#env)(text);
  }

  /** A warning or an error without keys, and without what users said or tools returned. */
  complaint(text: string): string {
    const values = this.#private.flatMap(leavesOf);
    // Numbers and addresses are told even when they are quoted out of their sentence.
    const marks = values.flatMap((value) => value.match(/\w+(?:[.+@-]\w+)*/g) ?? []).filter(isMark);
    const secrets = [...values, ...marks].filter((value) => value.length >= SHORTEST);
    const redact = createRedactor(secrets, HIDDEN);
    return redact(this.withoutKeys(text))
      .slice(0, LONGEST_COMPLAINT)
      .replace(/"([^"]+?)(?:…|\.\.\.)?"/g, (quotation, words: string) =>
        values.some((value) => value.includes(words)) ? `"${HIDDEN}"` : quotation,
      );
  }
}

function keyRedactor(env: Environment): Redact {
  const secrets = secretsAmong(Object.entries(env));
  return createRedactor(secrets.filter((key) => key.length >= SHORTEST_KEY && !isPlaceholder(key)));
}

function isMark(word: string): boolean {
  return /[\d@]/.test(word);
}

function leavesOf(value: Json): string[] {
  if (Array.isArray(value)) return value.flatMap(leavesOf);
  if (isJsonObject(value)) return Object.values(value).flatMap(leavesOf);
  return typeof value === 'string' || typeof value === 'number' ? [String(value)] : [];
}
