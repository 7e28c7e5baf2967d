import { messageOfError } from '../diagnostics/thrown.ts';
import { BotError, type Bot, type Conversation, type State } from '../index.ts';
import { asWritten } from '../markdown/literal.ts';
import { hasColor } from '../terminal/color.ts';
import { personLabel } from '../testing/desk-text.ts';
import {
  briefing,
  notice,
  withChoice,
  type ChatEntry,
  type PendingChoice,
  type Transcript,
} from './transcript.ts';

/* What the chat shows that comes from no turn's events. */

export function banner({ name, model }: Bot): ChatEntry {
  return { type: 'banner', name, model };
}

export function warnings(bot: Bot): ChatEntry[] {
  if (bot.warnings.length === 0) return [];
  return [{ type: 'diagnostics', frames: bot.formatWarnings({ color: hasColor(process.stdout) }) }];
}

export function failure(error: unknown): ChatEntry {
  if (error instanceof BotError) {
    return { type: 'diagnostics', frames: error.format({ color: hasColor(process.stdout) }) };
  }
  return notice(messageOfError(error), 'error');
}

const MAX_RECAP_MESSAGES = 20;

/** The last messages of a resumed conversation. An open confirmation is shown separately. */
export function recap({ messages, state }: Conversation): ChatEntry[] {
  if (messages.length === 0) return [];
  const choice = pendingChoiceIn(state);
  const isAsked = choice?.confirmation?.text === messages.at(-1)?.text;
  const shown = messages.slice(-MAX_RECAP_MESSAGES, isAsked ? -1 : undefined);
  return [
    notice('Resumed. /memory shows the whole conversation.'),
    ...shown.flatMap(({ agent, author, text, literal }, at): ChatEntry[] => {
      if (author !== undefined)
        return [
          { type: 'speaker', agent: personLabel(author) },
          { type: 'message', ...asWritten(text), sources: [] },
        ];
      if (agent === undefined) return [{ type: 'user', text }];
      const message: ChatEntry = { type: 'message', text, literal, sources: [] };
      return agent === shown[at - 1]?.agent ? [message] : [{ type: 'speaker', agent }, message];
    }),
    ...(state.escalation ? briefing(state.escalation) : []),
  ];
}

/** What a conversation is waiting for the user to choose. */
export function pendingChoiceIn(state: State): PendingChoice | undefined {
  const { stack, buttons, question, escalation } = state;
  if (escalation) return undefined;
  const choice = { titles: buttons.map(({ title }) => title), question };
  const frame = stack.at(-1);
  if (frame?.wait?.for !== 'confirmation') return buttons.length > 0 ? choice : undefined;
  return { ...choice, confirmation: { agent: frame.agent, text: frame.wait.question.text } };
}

/** After turns that may have asked nothing, or several things. */
export function withOpenChoice(transcript: Transcript, state: State): Transcript {
  const choice = pendingChoiceIn(state);
  const isShown = choice && transcript.choice && transcript.choice.question === choice.question;
  return isShown ? transcript : withChoice(transcript, choice);
}
