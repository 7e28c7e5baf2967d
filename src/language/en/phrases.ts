import { own, type JsonSchema } from '../../json/json.ts';
import { show } from '../../json/show.ts';

/** Every sentence that the runtime itself says to a user. The runtime fills in each `${...}`. */
export const PHRASES = {
  fallback: "Sorry, I didn't understand that. Could you put it another way?",
  no_answer: "Sorry, I don't know the answer to that.",
  facts_yes: 'Yes. ${proof}',
  facts_because: 'That follows from these facts: ${proof}',
  facts_more: 'There are more.',
  facts_unknown: "I can't show that from the facts that I have.",
  facts_learnt: 'Noted: ${facts}',
  failed: 'Sorry, something went wrong and I could not finish that.',
  outcome_unknown:
    "I was interrupted, and can't tell whether that went through. Please check before you try again.",
  done: 'Done.',
  cancelled: "Okay, let's leave that.",
  which: 'Which of these do you mean?',
  did_you_mean: 'Do you mean this?',
  ask: 'What is the ${arg}?',
  invalid: 'Sorry, I need ${expected}.',
  rejected: "Sorry, that won't work.",
  gave_up: "Sorry, I still don't have what I need, so I'll stop here.",
  corrected: "Okay, I've changed that.",
  too_late: "That has already been done, so I can't change it.",
  confirm: 'Go ahead with ${tool}?',
  yes: 'Yes',
  no: 'No',
  listening: 'How can I help?',
  welcome: "You're welcome.",
  okay: 'Okay.',
  anything_else: 'Is there anything else I can help you with?',
  goodbye: 'Goodbye!',
  needs_model: "Sorry, I can't help with that right now.",
  refused: "Sorry, I can't help with that.",
  out_of_steps: "I couldn't finish that in the steps that I'm allowed. Shall I go on?",
  best_so_far: 'I ran out of steps, so that is my best answer so far.',
  old_button: 'That answer was for an earlier question, which no longer applies.',
  restarted: 'I was updated just now, so we need to start that again.',
  declined: 'Okay, nothing was done about that.',
  yes_or_no: 'Please answer yes or no.',
  went_through: "I couldn't finish my reply, but this did go through: ${actions}.",
  still_stands: 'Earlier, this did go through: ${actions}.',
  nothing_to_cancel: 'There is nothing open to cancel. What is already done stays as it is.',
  later: "I'll get to that once we're done here.",
  resuming: 'Back to this: ${task}',
  skip: 'Skip',
  not_taken: "Your message didn't go through.",
  send_again: 'Send again',
  cannot_resume: "I was updated just now, and can't go on with that.",
  more: 'More',
  no_choices: 'There is nothing to choose from just now.',
  can_do: 'I can help with these:',
  none_of_these: 'None of these',
  what_to_change: 'What should I change?',
};

const TYPE_NAMES: Record<string, string> = {
  number: 'a number',
  integer: 'a whole number',
  boolean: 'a yes or a no',
  date: 'a date',
  time: 'a time',
  'date-time': 'a date and a time',
  email: 'an email address',
  uri: 'a web address',
  money: 'an amount of money',
  phone: 'a phone number',
  duration: 'a length of time, such as 30 minutes',
};

const BOUNDS: Record<string, string> = {
  exclusiveMinimum: 'above',
  minimum: 'no less than',
  exclusiveMaximum: 'below',
  maximum: 'no more than',
};

export function describeType(schema: JsonSchema): string | undefined {
  if (Array.isArray(schema.enum)) return `one of these: ${show(schema.enum.slice(0, 20))}`;
  const kind =
    typeof schema.currency === 'string'
      ? `an amount in ${schema.currency}`
      : own(TYPE_NAMES, show(schema.format ?? schema.type ?? null));
  if (kind === undefined) {
    const description = show(schema.description ?? null).replace(/\.$/, '');
    return description.replace(/^\p{Lu}(?=\p{Ll}| )/u, (first) => first.toLowerCase()) || undefined;
  }
  const { minimum, maximum, multipleOf } = schema;
  const bounds =
    minimum !== undefined && maximum !== undefined
      ? `from ${show(minimum)} to ${show(maximum)}`
      : Object.entries(BOUNDS)
          .flatMap(([key, words]) => (key in schema ? `${words} ${show(schema[key] ?? null)}` : []))
          .join(' and ');
  const steps = multipleOf === undefined ? '' : `in steps of ${show(multipleOf)}`;
  return [kind, bounds, steps].filter(Boolean).join(' ');
}
