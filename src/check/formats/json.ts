import type { JsonObject } from '../../json/json.ts';
import type { Findings } from '../findings.ts';

/** Scripts read this, so fields may be added, but any other change takes a new version. */
export function asJson({ bots, errors, warnings, diagnostics }: Findings): JsonObject {
  return {
    version: 1,
    bots,
    errors,
    warnings,
    diagnostics: diagnostics.map(({ severity, code, message, remedy, span, fix }) => ({
      severity,
      code,
      message,
      remedy,
      span: { ...span },
      ...(fix && { fix: { span: { ...fix.span }, text: fix.text } }),
    })),
  };
}
