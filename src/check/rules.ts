import type { Rule } from './rule.ts';
import { unreachable } from './rules/unreachable.ts';
import { endlessLoop } from './rules/endless-loop.ts';
import { endlessCalls } from './rules/endless-calls.ts';
import { earlyClaims } from './rules/early-claims.ts';
import { repeatedExample } from './rules/repeated-example.ts';

export const RULES: Rule[] = [unreachable, endlessLoop, endlessCalls, earlyClaims, repeatedExample];
