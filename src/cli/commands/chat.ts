import { addAbortSignal } from 'node:stream';
import { messageOfError } from '../../diagnostics/thrown.ts';
import {
  UsageError,
  type Bot,
  type Conversation,
  type State,
  type TurnEvent,
} from '../../index.ts';
import { loadedBotOf } from '../../runtime/bot.ts';
import type { DurableRuntime } from '../../runtime/durable/runtime.ts';
import { notTakenIn } from '../../runtime/failure.ts';
import { isAskingSecret } from '../../runtime/hidden.ts';
import { changesSession, checkSession, withSession } from '../../runtime/initial-state.ts';
import { hostTag } from '../../runtime/language.ts';
import { timeText } from '../../testing/desk-text.ts';
import {
  ChatClock,
  DESK_HINT,
  deskMoveIn,
  isDeskLine,
  playDesk,
  REAL_CLOCK,
} from '../../testing/chat-desk.ts';
import type { StoredChat } from '../../tui/session-types.ts';
import { HiddenTyping } from '../hidden-typing.ts';
import { linesOf } from '../lines.ts';
import { loaderOf, printWarnings, storeLocation, type BotFlags } from '../load.ts';
import { printerFor, printNote } from '../print.ts';

export interface ChatFlags extends BotFlags {
  conversation?: string;
  store?: string;
}

export async function chat(path: string, flags: ChatFlags, signal: AbortSignal): Promise<void> {
  const { conversation: id, store, language, session } = flags;
  if (id === undefined && store !== undefined) {
    throw new UsageError(
      '--store keeps only a conversation that has a name. Add --conversation ID.',
    );
  }
  const hasTerminal = process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb';
  const isDrawn = hasTerminal && !flags.json;
  // Started now, so that its files are read while the bot compiles.
  const tui = isDrawn ? import('../../tui/chat.ts') : undefined;
  const load = loaderOf(path, flags);
  const bot = await load();
  const run = async (stored?: StoredChat): Promise<void> => {
    if (tui) await (await tui).chat({ bot, load, stored, language, session }, signal);
    else await chatByLines(bot, stored?.conversation, flags, signal);
  };
  if (id === undefined) return run().finally(() => bot.close());

  const { DurableRuntime } = await import('../../runtime/durable/runtime.ts');
  const bots = new Map([[bot.name, loadedBotOf(bot)]]);
  const useBot = (reloaded: Bot): void => void bots.set(bot.name, loadedBotOf(reloaded));
  // The chat prints warnings as a subscriber.
  const warn = (): void => undefined;
  let runtime: DurableRuntime | undefined;
  try {
    // It starts no jobs: the store's other conversations may belong to a server.
    runtime = await DurableRuntime.open(storeLocation(store), { bots, trace: isDrawn, warn });
    const conversation = await openStored(runtime, bot, id, flags);
    await run({ id, conversation, useBot });
  } finally {
    await runtime?.close({ drain: 0 });
    await bot.close();
  }
}

async function openStored(
  runtime: DurableRuntime,
  bot: Bot,
  id: string,
  { language, session = {} }: ChatFlags,
): Promise<Conversation> {
  const compiled = loadedBotOf(bot).bot;
  const values = checkSession(compiled, session);
  const found = await runtime.store.get({ bot: bot.name, id });
  const state = found && (await runtime.stateOf(found));
  const began = state && (state.language?.tag ?? compiled.language?.tag);
  if (began !== undefined && language !== undefined && hostTag(compiled, language) !== began) {
    throw new UsageError(
      `The conversation "${id}" is in ${began}. Leave out --language, or start another one.`,
    );
  }
  // The same customer's values are set once the chat listens, since a request may have waited for them.
  const goesOn = state && !withSession(compiled, state, values).change?.isNewCustomer;
  return runtime.conversation(
    { bot: bot.name, id, language, session: goesOn ? undefined : values },
    { announcesOthers: true },
  );
}

async function chatByLines(
  bot: Bot,
  stored: Conversation | undefined,
  flags: ChatFlags,
  signal: AbortSignal,
): Promise<void> {
  const { language, session = {} } = flags;
  const clock = new ChatClock();
  let conversation = stored ?? clock.conversation(bot, { language, session });
  printWarnings(bot);
  const typing = process.stdin.isTTY ? new HiddenTyping(process.stdin) : undefined;
  const print = printerFor(flags);
  let resend: { click: string; line: string } | undefined;
  let isSensitive = isAskingSecret(conversation);
  function onEvent(event: TurnEvent): void {
    print(event);
    if (event.type === 'escalation' && event.status === 'waiting' && !flags.json)
      printNote(DESK_HINT);
    if (event.type !== 'end') return;
    if (event.sensitive) typing?.hide();
    else if (isSensitive) {
      typing?.show();
      resend = undefined;
    }
    isSensitive = event.sensitive === true;
  }

  function resume(state: State): void {
    conversation = clock.conversation(bot, { state });
    conversation.subscribe(onEvent);
  }

  async function playCommand(line: string): Promise<void> {
    const move = deskMoveIn(line, bot, conversation.state);
    if (move.kind !== 'wait') {
      await playDesk(conversation, move, signal);
      return;
    }
    if (stored) throw new UsageError(REAL_CLOCK);
    await clock.wait(bot, conversation, { ...move, signal }, { event: onEvent, resume });
    if (!flags.json) printNote(timeText(move.seconds, clock.ahead));
  }

  conversation.subscribe(onEvent);
  try {
    if (isSensitive) typing?.hide();
    if (changesSession(loadedBotOf(bot).bot, conversation.state, session))
      await conversation.setSession(session);
    const before = conversation.state;
    const greeting = await conversation.start({ listen: true, signal });
    let isJustGreeted = greeting.messages.length > 0;
    // An edit has restarted the task, and the first line may have been written for the old question.
    let oldQuestion =
      isJustGreeted && before.stack.length > 0 ? (before.question ?? '') : undefined;
    const input = addAbortSignal(signal, process.stdin);
    for await (const typed of linesOf(typing?.read(input) ?? input)) {
      if (signal.aborted) break;
      const isNeedless = typed === '/init' && isJustGreeted;
      isJustGreeted = false;
      if (isNeedless) continue;
      if (isDeskLine(typed, bot)) {
        await playCommand(typed).catch((error: unknown) =>
          printNote(`error: ${messageOfError(error)}`),
        );
        continue;
      }
      const line = typed === resend?.click ? resend.line : typed;
      const clicked = line.startsWith('/click:') ? conversation.state.question : undefined;
      const question = oldQuestion ?? clicked;
      oldQuestion = undefined;
      const { events, status } = await conversation.send(line, { question, signal });
      const notTaken = status === 'failed' ? notTakenIn(events, loadedBotOf(bot).bot) : undefined;
      resend = notTaken?.button ? { click: `/click: ${notTaken.button}`, line } : undefined;
      if (notTaken) printNote(resend ? `${notTaken.text} [${notTaken.button}]` : notTaken.text);
    }
  } finally {
    typing?.show();
    conversation.close();
    await bot.close();
  }
}
