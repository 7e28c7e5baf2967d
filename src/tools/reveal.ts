import type { Secret, ToolOutcome, Tools, Vault } from '../engine/ports.ts';
import { own, type Json } from '../json/json.ts';
import { mapTexts, mapTextsIn, patternsFor } from '../json/scrub.ts';
import { show } from '../json/show.ts';
import { directivesIn } from '../program/directives.ts';

type Hide = (text: string) => string;

/** Gives a tool the real values of its hidden arguments, and hides them again in all that comes back. */
export function withSecrets(tools: Tools, vault: Vault): Tools {
  return {
    isTrusted: (tool, args) => tools.isTrusted(tool, args),
    async call(tool, args, { revealed, sensitiveArgs = {}, ...call }) {
      const given = revealed?.secrets ?? [];
      const warn = (text: string): void => call.warn(hiderOf(given)(text));
      const outcome = await tools.call(tool, revealed?.args ?? args, { ...call, warn });
      const secrets = [...given, ...secretsSetBy(outcome, sensitiveArgs)];
      if (secrets.length === 0) return outcome;

      const hidden = hiddenIn(outcome, hiderOf(secrets));
      const real = resultOf(outcome);
      const isChanged = JSON.stringify(real) !== JSON.stringify(resultOf(hidden));
      return isChanged ? { ...hidden, sealed: vault.seal(real) } : hidden;
    },
  };
}

function resultOf(outcome: ToolOutcome): Json {
  return outcome.ok ? outcome.value : outcome.error;
}

/** The values that a result's directives give to sensitive args. */
function secretsSetBy(outcome: ToolOutcome, placeholders: Record<string, string>): Secret[] {
  return (directivesIn(resultOf(outcome)) ?? []).flatMap(({ arg, slot_name, value = null }) => {
    const placeholder = own(placeholders, show(arg ?? slot_name ?? null));
    return placeholder === undefined ? [] : { placeholder, value };
  });
}

function hiderOf(secrets: Secret[]): Hide {
  // The longest first, since a PIN may be a part of a card's number.
  const rules = secrets
    .toSorted((one, other) => JSON.stringify(other.value).length - JSON.stringify(one.value).length)
    .flatMap(({ value, placeholder }) =>
      patternsFor(value).map((pattern) => ({ pattern, placeholder })),
    );
  return (text) =>
    rules.reduce(
      (rest, { pattern, placeholder }) => rest.replaceAll(pattern, () => placeholder),
      text,
    );
}

function hiddenIn(outcome: ToolOutcome, hide: Hide): ToolOutcome {
  const printed = hide(outcome.printed);
  if (!outcome.ok) return { ...outcome, printed, error: hide(outcome.error) };
  const { state } = outcome;
  // A password such as "error" must not change what a directive tells the runtime.
  const directives = directivesIn(outcome.value)?.map(({ status, arg, slot_name, ...said }) => ({
    ...mapTextsIn(said, hide),
    ...(status !== undefined && { status }),
    ...(arg !== undefined && { arg }),
    ...(slot_name !== undefined && { slot_name }),
  }));
  const value = directives ?? mapTexts(outcome.value, hide);
  return { ok: true, printed, value, ...(state && { state: mapTextsIn(state, hide) }) };
}
