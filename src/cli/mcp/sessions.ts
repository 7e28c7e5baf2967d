import { randomUUID } from 'node:crypto';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { secretAskedFor, userWaitOf } from '../../engine/state.ts';
import {
  UsageError,
  type Conversation,
  type JsonObject,
  type Reply,
  type State,
  type Turn,
} from '../../index.ts';
import { isJsonObject } from '../../json/json.ts';
import { coerce, validationError } from '../../json/validate.ts';
import { phraseOf } from '../../language/phrases.ts';
import type { CompiledBot } from '../../program/bot.ts';
import type { DurableRuntime } from '../../runtime/durable/runtime.ts';
import { completedIn, notTakenLine } from '../../runtime/failure.ts';
import { isAskingSecret } from '../../runtime/hidden.ts';
import { botOfTurn } from '../../runtime/language.ts';
import { printableLine } from '../../terminal/printable.ts';
import type { McpTool } from './tools.ts';

const MAX_CONVERSATIONS = 200;
const MAX_CONFIRMATIONS = 20;
const NO_SECRETS =
  'The bot asked for a secret, which must not pass through a model, so this conversation has ended. Do not ask the user for it. They can do this in a chat with the bot itself.';

/** Asks the person who uses the calling model. */
export type AskUser = (question: string) => Promise<'yes' | 'no' | 'unreachable'>;

interface McpCall {
  message: string;
  question: string | undefined;
  /** The id of the conversation to go on with. */
  earlier: string | undefined;
  args: JsonObject;
}

interface CallReplies {
  replies: Reply[];
  /** The questions that were declined because no person could be asked. */
  unasked: string[];
  /** The bot's opening failed, so the message was never sent. */
  isUnsent?: boolean;
}

/** Answers a client's calls, and keeps the most recently used conversations in the store. */
export class McpSessions {
  readonly #runtime: DurableRuntime;
  readonly #bot: CompiledBot;
  readonly #session: JsonObject;
  /** Each conversation's tool, oldest first. One that is being answered is absent, so no call can interleave. */
  readonly #idle = new Map<string, McpTool>();

  /** Each conversation starts with the values of `session`. */
  constructor(runtime: DurableRuntime, bot: CompiledBot, session: JsonObject) {
    this.#runtime = runtime;
    this.#bot = bot;
    this.#session = session;
  }

  /** Rejects with a `UsageError` for an invalid call. */
  async answer(
    tool: McpTool,
    given: JsonObject,
    caller: { askUser: AskUser; signal: AbortSignal },
  ): Promise<CallToolResult> {
    const { message, question, earlier, args } = readCall(tool, given);
    if (earlier !== undefined && this.#idle.get(earlier) !== tool) {
      throw new UsageError(
        `${tool.name} has no such conversation, or is still answering in it. Leave out "conversation" to start anew.`,
      );
    }
    const id = earlier ?? randomUUID();
    const agent = tool.isWholeBot ? undefined : tool.agent;
    // Given again, they would undo a sign-out.
    const session = earlier === undefined ? this.#session : undefined;
    this.#idle.delete(id);
    const conversation = await this.#runtime.conversation(
      { bot: this.#bot.name, id, agent, args, session },
      { args },
    );
    try {
      const done = await sendAndConfirm(
        conversation,
        { message, question },
        {
          ...caller,
          opens: tool.isWholeBot,
        },
      );
      // The calling model's next message would answer the open confirmation.
      if (isConfirming(conversation)) {
        throw new UsageError('A confirmation was left unanswered, so the conversation has ended.');
      }
      return resultOf(tool, { id, state: conversation.state, bot: this.#bot }, done);
    } finally {
      conversation.close();
      if (needsPerson(conversation)) await this.#delete(id);
      else this.#idle.set(id, tool);
      const [oldest = ''] = this.#idle.keys();
      if (this.#idle.size > MAX_CONVERSATIONS) await this.#delete(oldest);
    }
  }

  async #delete(id: string): Promise<void> {
    this.#idle.delete(id);
    await this.#runtime.delete({ bot: this.#bot.name, id });
  }
}

/** Sends a message, and asks the user, never the calling model, about each confirmation. */
async function sendAndConfirm(
  conversation: Conversation,
  { message, question }: Pick<McpCall, 'message' | 'question'>,
  { opens, askUser, signal }: { opens: boolean; askUser: AskUser; signal: AbortSignal },
): Promise<CallReplies> {
  const done: CallReplies = { replies: [], unasked: [] };
  const play = async (first: Turn): Promise<Reply> => {
    let reply = await first;
    done.replies.push(reply);
    for (let count = 0; count < MAX_CONFIRMATIONS && isConfirming(conversation); count++) {
      const asked = reply.events.findLast((event) => event.type === 'confirmation');
      if (!asked || signal.aborted) break;
      const answer = await askUser(asked.text);
      if (answer === 'unreachable') done.unasked.push(asked.text);
      reply = await conversation.send(answer === 'yes' ? 'yes' : 'no', {
        question: asked.question,
        signal,
      });
      done.replies.push(reply);
    }
    return reply;
  };

  // The bot opens first, so that the message answers its first question.
  if (opens && conversation.state.stack.length === 0) {
    const { status } = await play(conversation.start({ listen: true, signal }));
    if (status !== 'waiting' || needsPerson(conversation))
      return { ...done, isUnsent: status === 'failed' };
  }
  await play(conversation.send(message, { question, signal }));
  return done;
}

function isConfirming({ state }: Conversation): boolean {
  return state.stack.some((frame) => userWaitOf(frame)?.for === 'confirmation');
}

/** The open question is not for the calling model. MCP forbids asking for a secret in a form, too. */
function needsPerson(conversation: Conversation): boolean {
  return isConfirming(conversation) || isAskingSecret(conversation);
}

function readCall(tool: McpTool, given: JsonObject): McpCall {
  const values = coerce(given, tool.inputSchema);
  const error = validationError(values, tool.inputSchema);
  const {
    message,
    conversation,
    [tool.questionParameter]: questionId,
    ...rest
  } = isJsonObject(values) ? values : given;
  if (error !== undefined || typeof message !== 'string' || message.trim() === '') {
    throw new UsageError(`Wrong arguments for ${tool.name}: ${error ?? '"message" is empty'}`);
  }
  const args = Object.entries(rest).map(
    ([key, value]) => [tool.args.get(key) ?? key, value] as const,
  );
  const earlier = typeof conversation === 'string' && conversation ? conversation : undefined;
  const question = typeof questionId === 'string' && questionId ? questionId : undefined;
  return { message, question, earlier, args: Object.fromEntries(args) };
}

function resultOf(
  { agent }: McpTool,
  { id, state, bot }: { id: string; state: State; bot: CompiledBot },
  { replies, unasked, isUnsent }: CallReplies,
): CallToolResult {
  const events = replies.flatMap((reply) => reply.events);
  for (const event of events) {
    if (event.type === 'warning') process.stderr.write(`warning: ${printableLine(event.text)}\n`);
  }
  const messages = events.filter((event) => event.type === 'message');
  const endings = events.filter((event) => event.type === 'finish');
  const { status, error, dropped } = replies.at(-1) ?? {};
  const completed = completedIn(events);
  const open =
    dropped && state.buttons.length > 0 ? state.buttons.map(({ title }) => title) : undefined;
  const answer = {
    reply: messages.map(({ text }) => text).join('\n'),
    conversation: id,
    status,
    // An error would have the calling model try again.
    ...(completed ? { completed } : { error }),
    dropped: isUnsent ? phraseOf(botOfTurn(bot, events), 'not_taken') : notTakenLine(events, bot),
    result: endings.findLast((event) => event.agent === agent)?.result,
    buttons: open ?? messages.at(-1)?.buttons,
    question_id: state.question,
    ...(unasked.length > 0 && {
      declined: `Only the user can confirm, and this client could not ask them, so this was declined: ${unasked.join('; ')}`,
    }),
    ...(secretAskedFor(state) !== undefined && {
      status: 'ended',
      conversation: undefined,
      buttons: undefined,
      question_id: undefined,
      declined: NO_SECRETS,
    }),
  };
  return {
    content: [{ type: 'text', text: JSON.stringify(answer) }],
    structuredContent: answer,
    isError: status === 'failed' && !completed,
  };
}
