import { extractOffline, isTyped } from './offline-args.ts';
import { digressionFor, meaningForRouter, splitRequests } from './offline-routing.ts';
import type { Meaning, Situation, Task } from './situation.ts';

/** Understanding without a model: by examples, descriptions, names and types. */
export function understandOffline(situation: Situation): Meaning {
  const { text, task } = situation;
  if (task && task.question === undefined) {
    return { intent: 'continue', extracted: extractOffline(situation, task, text), requests: [] };
  }
  const { first, later } = splitRequests(situation);
  const meaning = task
    ? meaningForTask(situation, task, first)
    : meaningForRouter(situation, first);
  if (later.length === 0) return meaning;
  if (meaning.intent === 'none') return { intent: 'route', requests: later };
  return meaning.intent === 'ambiguous'
    ? meaning
    : { ...meaning, requests: [...meaning.requests, ...later] };
}

function meaningForTask(situation: Situation, task: Task, text: string): Meaning {
  const { language } = situation.reader;
  const extracted = extractOffline(situation, task, text);
  const goOn: Meaning = { intent: 'continue', extracted, requests: [] };
  if (Object.values(extracted.claims).includes(true)) return goOn;
  if (language.isCancelling(text)) return { intent: 'cancel', requests: [] };

  const hasValues = Object.keys(extracted.args).length > 0;
  const isFreeText =
    !task.isConfirming &&
    task.lookahead.claims.length === 0 &&
    !(task.asked && isTyped(task.asked));
  const couldRefuse = task.isConfirming === true && language.isNegated(text);
  const couldAnswer =
    (hasValues || couldRefuse || (isFreeText && !task.asked)) && !language.isQuestion(text);
  if (language.isWithdrawing(text) && !digressionFor(situation, text, { couldAnswer: true }))
    return { intent: 'cancel', requests: [] };

  const elsewhere = digressionFor(situation, text, { couldAnswer });
  if (elsewhere?.intent === 'route' && language.isReplacing(text) && !language.isQuestion(text)) {
    return { intent: 'cancel', requests: elsewhere.requests };
  }
  if (elsewhere) return elsewhere;
  const isAnswer =
    hasValues ||
    task.lookahead.claims.length === 0 ||
    language.isClearYes(text) ||
    language.isClearNo(text);
  return isAnswer ? goOn : { intent: 'none' };
}
