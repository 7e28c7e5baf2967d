import type { Rule } from './rule.ts';
import { concurrentLoop } from './rules/concurrent-loop.ts';
import { concurrentWrite } from './rules/concurrent-write.ts';
import { unhandledCase } from './rules/unhandled-case.ts';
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
import { unlistedTool } from './rules/unlisted-tool.ts';
import { nextComesBack } from './rules/next-comes-back.ts';
import { members } from './rules/members.ts';
import { secretInFile } from './rules/secret-in-file.ts';
import { placeholder } from './rules/placeholder.ts';
import { incompleteChannel } from './rules/incomplete-channel.ts';
import { broadAllow } from './rules/broad-allow.ts';
import { unknownProvider } from './rules/unknown-provider.ts';
import { misfitValue } from './rules/misfit-value.ts';
import { oddAsk } from './rules/odd-ask.ts';
import { ungivenRelation } from './rules/ungiven-relation.ts';

export const RULES: Rule[] = [
  unreachable,
  endlessLoop,
  endlessCalls,
  concurrentLoop,
  concurrentWrite,
  unhandledCase,
  earlyClaims,
  repeatedExample,
  comparisons,
  misspeltArg,
  readBeforeWrite,
  toolArguments,
  misfitValue,
  oddAsk,
  unfillableArg,
  unknownButton,
  unlistedTool,
  nextComesBack,
  members,
  secretInFile,
  placeholder,
  incompleteChannel,
  broadAllow,
  unknownProvider,
  ungivenRelation,
];
