import { phraseOf } from '../../language/phrases.ts';
import type { CompiledBot } from '../../program/bot.ts';
import type { AnsweredTurn } from '../../store/store.ts';
import { isTextEvent } from '../text-replies.ts';
import type { ChannelReply } from './channel.ts';

/** What a channel's user is sent for a turn. */
export function repliesOf(answered: AnsweredTurn, bot: CompiledBot): ChannelReply[] {
  const { turn, acceptedAt, message, events } = answered;
  const say = (text: string): ChannelReply => ({
    text,
    isMarkdown: true,
    sources: [],
    buttons: [],
  });
  if (events.length === 0)
    return message.asOf === undefined ? [] : [say(phraseOf(bot, 'old_button'))];

  const said = events.filter(isTextEvent);
  const question = said.findLastIndex(({ type }) => type === 'confirmation');
  const replies = said.map((event, place): ChannelReply => {
    const isMessage = event.type === 'message';
    const titles = isMessage ? (event.buttons ?? []) : [phraseOf(bot, 'yes'), phraseOf(bot, 'no')];
    return {
      text: event.text,
      // What is confirmed must be seen exactly, stars and brackets included.
      isMarkdown: isMessage,
      sources: (isMessage && event.sources) || [],
      // An earlier "Yes" would be taken for the answer to the confirmation.
      buttons: (place < question ? [] : titles).map((title, at) => ({
        title,
        // The time distinguishes this turn from one with the same number in an expired conversation.
        value: `troupe:${turn}:${acceptedAt}:${place}:${at}`,
      })),
    };
  });
  const hasFailed = events.some((event) => event.type === 'end' && event.status === 'failed');
  const apologies = [phraseOf(bot, 'failed'), phraseOf(bot, 'needs_model')];
  const needsApology = hasFailed && !said.some(({ text }) => apologies.includes(text));
  return needsApology ? [...replies, say(phraseOf(bot, 'failed'))] : replies;
}

/** The turn that offered the button with this value, if the value is one of ours. */
export function turnOfButton(value: string): number | undefined {
  const digits = /^troupe:([1-9]\d{0,8}):/.exec(value)?.[1];
  return digits === undefined ? undefined : Number(digits);
}
