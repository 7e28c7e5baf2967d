import { expect, onTestFinished } from 'vitest';
import { loadBot } from '../../src/index.ts';
import type {
  BotOptions,
  BotSource,
  ConversationOptions,
  Reply,
  SendOptions,
} from '../../src/index.ts';
import { folderWith } from './folder.ts';
import { startProvider, type SeenRequest } from './provider.ts';

export const APIS = ['openai', 'anthropic'] as const;

interface TalkOptions extends BotOptions, Omit<ConversationOptions, 'state'> {
  /** Whose SDK reaches the scripted model. Without it, the bot is offline. */
  api?: (typeof APIS)[number];
  files?: Record<string, string>;
}

/** A conversation with a bot that is given inline. */
export function talkTo(yaml: string, options: TalkOptions = {}) {
  return talkToBot(folderWith({ 'agents.yml': dedent(yaml), ...options.files }), options);
}

/** After every turn, the state goes through JSON and the conversation goes on from the copy. */
export async function talkToBot(source: BotSource, options: TalkOptions = {}) {
  const model = await startProvider();
  const env = options.api ? model.env[options.api] : {};
  const bot = await loadBot(source, {
    env: { PATH: process.env.PATH, HOME: process.env.HOME, ...env },
    dataFolder: folderWith(),
    ...options,
  });
  onTestFinished(() => bot.close());
  let conversation = bot.conversation(options);

  async function play(turn: Promise<Reply>) {
    const reply = await turn;
    conversation.close();
    const state = JSON.parse(JSON.stringify(conversation.state));
    expect(state).toStrictEqual(conversation.state);
    expect(model.requests.flatMap(({ refused }) => refused ?? [])).toEqual([]);
    conversation = bot.conversation({ state, trace: options.trace });
    const { events } = reply;
    return {
      ...reply,
      modelCalls: events.find((event) => event.type === 'end')!.modelCalls,
      buttons: events.findLast((event) => event.type === 'message')?.buttons,
      warnings: events.flatMap((event) => (event.type === 'warning' ? event.text : [])),
    };
  }
  const send = (text: string, more?: SendOptions) => play(conversation.send(text, more));

  return {
    bot,
    model,
    send,
    /** Any other input, such as an event or a person's words. */
    play,
    start: () => play(conversation.start()),
    /** What the bot says to this message. */
    says: async (text: string) => (await send(text)).messages,
    get conversation() {
      return conversation;
    },
  };
}

/** A scripted reading of a message. What it leaves out is empty. */
export function means(intent: string, parts: Record<string, unknown> & { args?: object } = {}) {
  return ({ schema }: Pick<SeenRequest, 'schema'>) => {
    const empty: Record<string, unknown> = { array: [], string: '', boolean: false };
    const blanks = Object.entries(schema!.properties!).map(([key, { type }]) => [
      key,
      empty[String(type)],
    ]);
    const args = parts.args && Object.entries(parts.args).map(([name, value]) => ({ name, value }));
    return { json: { ...Object.fromEntries(blanks), intent, ...parts, ...(args && { args }) } };
  };
}

export const calls = (name: string, args: object = {}) => ({ calls: [{ name, args }] });

export function dedent(text: string) {
  const indent = /^ *(?=\S)/m.exec(text)![0];
  return text.replaceAll(new RegExp(`^${indent}`, 'gm'), '').trim() + '\n';
}
