import type { Secret, ToolOutcome, Tools } from '../engine/ports.ts';
import { mapTexts, mapTextsIn, patternFor } from '../json/scrub.ts';

/** Gives a tool the real values of its hidden arguments, and hides them again in all that comes back. */
export function withSecrets(tools: Tools): Tools {
  return {
    isTrusted: (tool, args) => tools.isTrusted(tool, args),
    async call(tool, args, { revealed, ...call }) {
      if (!revealed) return tools.call(tool, args, call);
      const hide = hiderOf(revealed.secrets);
      const warn = (text: string): void => call.warn(hide(text));
      return hiddenIn(await tools.call(tool, revealed.args, { ...call, warn }), hide);
    },
  };
}

function hiderOf(secrets: Secret[]): (text: string) => string {
  // The longest first, since a PIN may be a part of a card's number.
  const rules = secrets
    .toSorted((one, other) => JSON.stringify(other.value).length - JSON.stringify(one.value).length)
    .map(({ value, placeholder }) => ({ pattern: patternFor(value), placeholder }));
  return (text) =>
    rules.reduce(
      (rest, { pattern, placeholder }) =>
        pattern ? rest.replace(pattern, () => placeholder) : rest,
      text,
    );
}

function hiddenIn(outcome: ToolOutcome, hide: (text: string) => string): ToolOutcome {
  const printed = hide(outcome.printed);
  if (!outcome.ok) return { ...outcome, printed, error: hide(outcome.error) };
  const { value, state } = outcome;
  return {
    ok: true,
    printed,
    value: mapTexts(value, hide),
    ...(state && { state: mapTextsIn(state, hide) }),
  };
}
