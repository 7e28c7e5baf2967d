/** Every sentence that the runtime itself says to a user. It fills in the `${...}` that each has here. */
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
  cancelled: "Okay, I've cancelled that.",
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
  old_button: 'That button no longer applies. Please answer my latest message instead.',
  restarted: 'I was updated just now, so we need to start that again.',
};

export type PhraseName = keyof typeof PHRASES;

/** What `confirm: true` compiles to. The runtime says the bot's own `confirm` phrase in its place. */
export function stockConfirmation(tool: string): string {
  return PHRASES.confirm.replace('${tool}', () => tool);
}

/** The bot's own wording, or else the stock one. */
export function phraseOf(
  { phrases }: { phrases: Partial<Record<PhraseName, string>> },
  name: PhraseName,
): string {
  return phrases[name] ?? PHRASES[name];
}
