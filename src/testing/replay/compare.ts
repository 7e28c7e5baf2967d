import { isDeepStrictEqual } from 'node:util';
import type { EndEvent, TurnEvent } from '../../engine/events.ts';
import { isJsonObject, own, type Json } from '../../json/json.ts';

/** One thing that the bot did in a turn. */
export interface Deed {
  /** As a report shows it. */
  line: string;
  /** What is compared. Without one, it is only words. */
  act?: Json;
  /** For words: who said them. */
  agent?: string;
}

const PLACEHOLDER = /\[[\p{L}\p{N}_]+\]/u;

export function endOf(events: TurnEvent[]): EndEvent | undefined {
  return events.findLast((event) => event.type === 'end');
}

/** `withSteps` adds where each open task waits, which a turn from before versions does not say. */
export function deedsIn(events: TurnEvent[], withSteps: boolean): Deed[] {
  const act = (line: string): Deed => ({ line, act: line });
  const call = (verb: string, tool: string, args: Json): Deed => ({
    line: `${verb} ${tool} ${JSON.stringify(args)}`,
    act: [verb, tool, args],
  });
  return events.flatMap((event): Deed | Deed[] => {
    switch (event.type) {
      case 'message': {
        const buttons = (event.buttons ?? []).map((title) => ` [${title}]`).join('');
        const { author = 'bot', text, agent } = event;
        return { line: `${author}: ${text}${buttons}`, agent };
      }
      case 'confirmation':
        return [call('confirms', event.tool, event.args), { line: `bot: ${event.text}` }];
      case 'tool_call':
        return call('calls', event.tool, event.args);
      case 'route':
        return act(`goes to ${event.to}`);
      case 'refusal':
        return act(`refuses ${event.tool ?? event.agent}`);
      case 'session':
        return call('sets', 'session', event.values);
      case 'escalation':
        return event.status === 'waiting' ? act(`escalates to ${event.queue ?? ''}`) : [];
      case 'event':
        return act(`${event.isHeld ? 'holds' : 'handles'} the event ${event.name}`);
      case 'finish':
        return event.status === 'success' ? [] : act(`${event.agent} ends: ${event.status}`);
      case 'error':
        return { line: `error: ${event.text}`, act: 'error' };
      case 'end':
        return [
          ...(event.tasks ?? [])
            .filter(({ outcome }) => withSteps && !outcome)
            .map(({ agent, step = '' }) =>
              act(`${agent} waits at ${step.replace(/user:.*/s, 'user')}`),
            ),
          ...(event.status === 'waiting' ? [] : [act(`the turn is ${event.status}`)]),
        ];
      default:
        return [];
    }
  });
}

/** A value that only one of the two hides may be the same. */
export function isAlike(one: Json | undefined, other: Json | undefined): boolean {
  if (isDeepStrictEqual(one, other)) return true;
  if (one === undefined || other === undefined) return false;
  if ([one, other].some((each) => typeof each === 'string' && PLACEHOLDER.test(each))) return true;
  if (Array.isArray(one) && Array.isArray(other))
    return one.length === other.length && one.every((item, at) => isAlike(item, other[at]));
  if (!isJsonObject(one) || !isJsonObject(other)) return false;
  return Object.keys({ ...one, ...other }).every((key) => isAlike(own(one, key), own(other, key)));
}

/** `isFree` picks the words that a model has written, and would never write twice. */
export function compare(
  before: Deed[],
  now: Deed[],
  isFree: (agent: string) => boolean,
): 'same' | 'words' | 'acts' {
  const actsOf = (deeds: Deed[]): Json[] => deeds.flatMap(({ act }) => (act ? [act] : []));
  const wordsOf = (deeds: Deed[]): string[] =>
    deeds.filter(({ act, agent }) => !act && !(agent && isFree(agent))).map(({ line }) => line);
  if (!isAlike(actsOf(before), actsOf(now))) return 'acts';
  return isDeepStrictEqual(wordsOf(before), wordsOf(now)) ? 'same' : 'words';
}
