import type { TaskRequest } from '../request.ts';
import { extractOffline } from './offline-args.ts';
import { requestOffline } from './offline-routing.ts';
import { textsOf } from './rank.ts';
import type { Meaning, Option, Situation } from './situation.ts';

const MOST_OFFERED = 10;

/** "What can you do?" is answered by the author's own member or FAQ for it, or else with the members. */
export function helpRequest(situation: Situation): Meaning | undefined {
  const { text, options, reader } = situation;
  const { isAskingForHelp } = reader.language;
  if (options.length === 0 || !isAskingForHelp(text)) return undefined;

  for (const option of options) {
    const passage = option.passages.find(({ question }) => question && isAskingForHelp(question));
    if (!passage && !textsOf({ ...option, within: [] }).some(isAskingForHelp)) continue;
    const requests = [requestOffline(situation, option, text, passage)];
    return { intent: 'route', requests, why: { reason: 'the bot has its own answer for help' } };
  }
  const requests = options.slice(0, MOST_OFFERED).map((option) => bareRequest(situation, option));
  return { intent: 'ambiguous', requests, why: { reason: 'the user asked what the bot can do' } };
}

/** It has no words until `offer` gives it its button's title, and no values are read from that. */
function bareRequest(situation: Situation, option: Option): TaskRequest {
  const { claims } = extractOffline(situation, option, option.agent.examples[0] ?? '');
  return { path: option.path, text: '', extracted: { args: {}, claims } };
}
