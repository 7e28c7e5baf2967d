/** Every sentence that the runtime itself says to a user. */
export const PHRASES = {
  fallback: "Sorry, I didn't understand that. Could you put it another way?",
  no_answer: "Sorry, I don't know the answer to that.",
  failed: 'Sorry, something went wrong and I could not finish that.',
  done: 'Done.',
  cancelled: "Okay, I've cancelled that.",
  which: 'Which of these do you mean?',
  listening: 'How can I help?',
  welcome: "You're welcome.",
  okay: 'Okay.',
  anything_else: 'Is there anything else I can help you with?',
  goodbye: 'Goodbye!',
  needs_model: "Sorry, I can't help with that right now.",
  refused: "Sorry, I can't help with that.",
  out_of_steps: "I couldn't finish that in the steps that I'm allowed. Shall I go on?",
  restarted: 'I was updated just now, so we need to start that again.',
};

export type PhraseName = keyof typeof PHRASES;
