import type { Rule } from './rule.ts';
import { unreachable } from './rules/unreachable.ts';
import { endlessLoop } from './rules/endless-loop.ts';
import { endlessCalls } from './rules/endless-calls.ts';
import { earlyClaims } from './rules/early-claims.ts';
import { repeatedExample } from './rules/repeated-example.ts';
import { comparisons } from './rules/comparisons.ts';
import { misspeltArg } from './rules/misspelt-arg.ts';
import { readBeforeWrite } from './rules/read-before-write.ts';
import { toolArguments } from './rules/tool-arguments.ts';
import { unfillableArg } from './rules/unfillable-arg.ts';
import { unknownButton } from './rules/unknown-button.ts';

export const RULES: Rule[] = [
  unreachable,
  endlessLoop,
  endlessCalls,
  earlyClaims,
  repeatedExample,
  comparisons,
  misspeltArg,
  readBeforeWrite,
  toolArguments,
  unfillableArg,
  unknownButton,
];
