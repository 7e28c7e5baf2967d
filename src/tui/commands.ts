import { messageOfError } from '../diagnostics/thrown.ts';
import type { JsonObject } from '../index.ts';
import { loadedBotOf } from '../runtime/bot.ts';
import { changesSession, checkSession } from '../runtime/initial-state.ts';
import { personLabel } from '../testing/desk-text.ts';
import { printableJson, printableLine } from '../terminal/printable.ts';
import { clip } from '../terminal/wrap.ts';
import { deskMoveIn, pairsIn, REAL_CLOCK } from '../testing/chat-desk.ts';
import type { ChatSession } from './session.ts';
import { notice, withChoice, type ChatEntry } from './transcript.ts';

export interface SlashCommand {
  name: string;
  summary: string;
  run(session: ChatSession, exit: () => void, argument: string): void;
}

export const COMMANDS: SlashCommand[] = [
  { name: '/help', summary: 'List the commands and keys', run: help },
  { name: '/args', summary: "Show each agent's args", run: args },
  {
    name: '/session',
    summary: 'Show or set session values: /session [name=value | clear]',
    run: sessionValues,
  },
  { name: '/memory', summary: 'Show the messages that the bot remembers', run: memory },
  { name: '/trace', summary: 'Show or hide readings, args and prompts', run: trace },
  { name: '/undo', summary: 'Take back your last message', run: undo },
  { name: '/reset', summary: 'Start the conversation again', run: reset },
  { name: '/save', summary: 'Save the conversation as a test: /save [name]', run: save },
  { name: '/exit', summary: 'Leave the chat', run: (_session, exit) => exit() },
  deskCommand('/person', 'Write as a person of the staff: /person TEXT'),
  deskCommand('/take', 'Take over as a person, without a word: /take [name]'),
  deskCommand('/release', 'Give the conversation back to the bot'),
  deskCommand('/event', 'Send an event, as the host would: /event NAME [arg=value]'),
  deskCommand('/wait', "Put the bot's clock forward: /wait 5m"),
];

const KEYS: [string, string][] = [
  ['Enter', 'Send. While the bot works, the message waits its turn'],
  ['Ctrl-J', 'New line. So do Alt-Enter, and \\ before Enter'],
  ['↑ ↓', 'Earlier messages'],
  ['← → Tab', 'Choose a button or an answer'],
  ['Esc', 'Interrupt the bot, or refuse a confirmation'],
  ['Ctrl-O', 'Unfold the last long result. Again for the one before'],
  ['Ctrl-A E', 'Start or end of the line. Alt-B and Alt-F move by words'],
  ['Ctrl-U K W', 'Cut to the start, to the end, or a word. Ctrl-Y puts it back'],
  ['Ctrl-C', 'Interrupt, or clear the message, or leave'],
  ['Ctrl-D', 'Leave'],
];

/** The commands that a half-typed one may become. */
export function completions(text: string): SlashCommand[] {
  return text.startsWith('/') ? COMMANDS.filter(({ name }) => name.startsWith(text)) : [];
}

/** Undefined for a message to the bot, as `/init`, `/click: Title` and `/etc/hosts` are. */
export function commandFor(text: string): SlashCommand | undefined {
  const withArgument = /^\/(?:save|session|person|take|release|event|wait)(?=\s)/i.exec(text)?.[0];
  if (withArgument) return commandFor(withArgument);
  if (!/^\/[a-z]+$/i.test(text) || text === '/init') return undefined;
  const unknown = notice(`There is no command ${text}. /help lists them.`, 'warning');
  return (
    COMMANDS.find(({ name }) => name === text.toLowerCase()) ?? {
      name: text,
      summary: '',
      run: (session) => session.show(unknown),
    }
  );
}

function help(session: ChatSession): void {
  session.show(
    { type: 'report', title: 'Commands', rows: COMMANDS.map((each) => [each.name, each.summary]) },
    { type: 'report', title: 'Keys', rows: KEYS },
  );
}

function args(session: ChatSession): void {
  const reports = Object.entries(session.conversation.args).flatMap(
    ([agent, values]): ChatEntry[] => {
      const rows = rowsOf(values);
      return rows.length > 0 ? [{ type: 'report', title: agent, rows }] : [];
    },
  );
  session.show(...(reports.length > 0 ? reports : [notice('No arg has a value yet.')]));
}

function rowsOf(values: JsonObject): [string, string][] {
  return Object.entries(values).map(([name, value]) => [
    name,
    value === null ? 'None' : printableJson(value),
  ]);
}

function sessionValues(session: ChatSession, _exit: () => void, written: string): void {
  const { conversation } = session;
  const { bot } = loadedBotOf(session.bot);
  if (bot.session.size === 0) {
    session.show(notice('This bot has no session values. It would declare them under "session".'));
    return;
  }
  if (written === '') {
    session.show(
      { type: 'report', title: 'Session', rows: rowsOf(conversation.session) },
      notice('/session name=value sets one, as the host would. /session clear signs out.'),
    );
    return;
  }
  try {
    const values = checkSession(
      bot,
      written === 'clear'
        ? null
        : pairsIn(written, 'Write /session name=value, or /session clear.'),
    );
    if (changesSession(bot, conversation.state, values)) session.setSession(values);
    else session.show(notice('That changes nothing.'));
  } catch (error) {
    session.show(notice(messageOfError(error), 'warning'));
  }
}

function deskCommand(name: string, summary: string): SlashCommand {
  function run(session: ChatSession, _exit: () => void, argument: string): void {
    const line = `${name} ${argument}`.trim();
    try {
      const move = deskMoveIn(line, session.bot, session.conversation.state);
      if (move.kind === 'wait' && session.stored) session.show(notice(REAL_CLOCK, 'warning'));
      else session.play(move, line);
    } catch (error) {
      session.show(notice(messageOfError(error), 'warning'));
    }
  }
  return { name, summary, run };
}

function memory(session: ChatSession): void {
  const rows = session.conversation.messages.map(
    ({ role, agent, author, text }): [string, string] => [
      author === undefined ? (agent ?? role) : personLabel(author),
      text,
    ],
  );
  session.show(
    rows.length > 0 ? { type: 'report', title: 'Memory', rows } : notice('Nothing was said yet.'),
  );
}

function trace(session: ChatSession): void {
  const isTracing = !session.transcript.isTracing;
  session.change((transcript) => ({ ...transcript, isTracing }));
  const latest = session.transcript.trace.map((event): ChatEntry => ({ type: 'trace', event }));
  if (!isTracing) session.show(notice('Trace is off.'));
  else if (latest.length === 0) session.show(notice('Trace is on.'));
  else session.show(notice('Trace is on. In the last turn:'), ...latest);
}

/** A stored conversation can't be undone or reset. Tells the user so, and returns true. */
function refuseIfStored(session: ChatSession): boolean {
  if (!session.stored) return false;
  const text = `"${printableLine(session.stored.id)}" is a kept conversation, so nothing of it can be taken back. Give --conversation another name for a new one.`;
  session.show(notice(text, 'warning'));
  return true;
}

function undo(session: ChatSession): void {
  if (refuseIfStored(session)) return;
  const undone = session.undo();
  if (!undone) {
    session.show(notice('There is nothing to undo.'));
    return;
  }
  session.show(notice(`Took back "${clip(printableLine(undone.said), 50)}".`));
  if (undone.toolsRun.size > 0) {
    const tools = [...undone.toolsRun].join(', ');
    session.show(notice(`That turn ran ${tools}. The effects of tools are not undone.`, 'warning'));
  }
  const last = session.conversation.messages.at(-1);
  if (last?.role === 'bot' && !undone.choice?.confirmation) {
    session.show(
      { type: 'speaker', agent: last.agent ?? session.bot.name },
      { type: 'message', text: last.text, literal: last.literal, sources: [] },
    );
  }
  session.change((transcript) => withChoice({ ...transcript, speaker: undefined }, undone.choice));
}

function save(session: ChatSession, _exit: () => void, name: string): void {
  const { bot, log } = session;
  if (!log) {
    const text =
      session.epoch > 0
        ? "A test plays a conversation from its start, and this one's went with the last customer."
        : 'A test plays a conversation from its start, and this one was resumed. Save a new one before you leave it.';
    session.show(notice(text, 'warning'));
    return;
  }
  session.work(async (signal) => {
    const { saveChat } = await import('../testing/recording/save-chat.ts');
    const { files, caveat } = await saveChat(
      bot,
      log,
      name,
      signal,
      session.conversation.state.language,
    );
    session.show(notice(`Saved ${files.join(' and ')}. "troupe test" runs it.`));
    if (caveat !== undefined) session.show(notice(caveat, 'warning'));
  });
}

function reset(session: ChatSession): void {
  if (refuseIfStored(session)) return;
  session.show(notice('A new conversation. /undo brings the old one back.'));
  session.reset();
}
