import { randomUUID } from 'node:crypto';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { userWaitOf } from '../../engine/state.ts';
import {
  UsageError,
  type Conversation,
  type JsonObject,
  type Reply,
  type Turn,
} from '../../index.ts';
import { isJsonObject } from '../../json/json.ts';
import { coerce, validationError } from '../../json/validate.ts';
import type { DurableRuntime } from '../../runtime/durable/runtime.ts';
import { printableLine } from '../../terminal/printable.ts';
import type { McpTool } from './tools.ts';

const MAX_CONVERSATIONS = 200;
const MAX_CONFIRMATIONS = 20;

/** Asks the person who uses the calling model. */
export type AskUser = (question: string) => Promise<'yes' | 'no' | 'unreachable'>;

interface CallReplies {
  replies: Reply[];
  /** The questions that were declined because no person could be asked. */
  unasked: string[];
}

/** Answers a client's calls, and keeps the most recently used conversations in the store. */
export class McpSessions {
  readonly #runtime: DurableRuntime;
  readonly #bot: string;
  /** Each conversation's tool, oldest first. One that is being answered is absent, so no call can interleave. */
  readonly #idle = new Map<string, McpTool>();

  constructor(runtime: DurableRuntime, bot: string) {
    this.#runtime = runtime;
    this.#bot = bot;
  }

  /** Rejects with a `UsageError` for an invalid call. */
  async answer(
    tool: McpTool,
    given: JsonObject,
    caller: { askUser: AskUser; signal: AbortSignal },
  ): Promise<CallToolResult> {
    const { message, earlier, args } = readCall(tool, given);
    if (earlier !== undefined && this.#idle.get(earlier) !== tool) {
      throw new UsageError(
        `${tool.name} has no such conversation, or is still answering in it. Leave out "conversation" to start anew.`,
      );
    }
    const id = earlier ?? randomUUID();
    const agent = tool.isWholeBot ? undefined : tool.agent;
    this.#idle.delete(id);
    const conversation = await this.#runtime.conversation(
      { bot: this.#bot, id, agent, args },
      { args },
    );
    try {
      const done = await sendAndConfirm(conversation, message, {
        ...caller,
        opens: tool.isWholeBot,
      });
      // The calling model's next message would answer the open confirmation.
      if (isConfirming(conversation)) {
        throw new UsageError('A confirmation was left unanswered, so the conversation has ended.');
      }
      return resultOf(tool, id, done);
    } finally {
      conversation.close();
      if (isConfirming(conversation)) await this.#delete(id);
      else this.#idle.set(id, tool);
      const [oldest = ''] = this.#idle.keys();
      if (this.#idle.size > MAX_CONVERSATIONS) await this.#delete(oldest);
    }
  }

  async #delete(id: string): Promise<void> {
    this.#idle.delete(id);
    await this.#runtime.delete({ bot: this.#bot, id });
  }
}

/** Sends a message, and asks the user, never the calling model, about each confirmation. */
async function sendAndConfirm(
  conversation: Conversation,
  message: string,
  { opens, askUser, signal }: { opens: boolean; askUser: AskUser; signal: AbortSignal },
): Promise<CallReplies> {
  const done: CallReplies = { replies: [], unasked: [] };
  const play = async (first: Turn): Promise<Reply> => {
    let reply = await first;
    done.replies.push(reply);
    for (let count = 0; count < MAX_CONFIRMATIONS && isConfirming(conversation); count++) {
      const question = reply.events.findLast((event) => event.type === 'confirmation')?.text;
      if (question === undefined || signal.aborted) break;
      const answer = await askUser(question);
      if (answer === 'unreachable') done.unasked.push(question);
      reply = await conversation.send(answer === 'yes' ? 'yes' : 'no', { signal });
      done.replies.push(reply);
    }
    return reply;
  };

  // The bot opens first, so that the message answers its first question.
  if (opens && conversation.state.stack.length === 0) {
    const { status } = await play(conversation.start({ listen: true, signal }));
    if (status !== 'waiting' || isConfirming(conversation)) return done;
  }
  await play(conversation.send(message, { signal }));
  return done;
}

function isConfirming({ state }: Conversation): boolean {
  return state.stack.some((frame) => userWaitOf(frame)?.for === 'confirmation');
}

function readCall(
  tool: McpTool,
  given: JsonObject,
): { message: string; earlier: string | undefined; args: JsonObject } {
  const values = coerce(given, tool.inputSchema);
  const error = validationError(values, tool.inputSchema);
  const { message, conversation, ...rest } = isJsonObject(values) ? values : given;
  if (error !== undefined || typeof message !== 'string' || message.trim() === '') {
    throw new UsageError(`Wrong arguments for ${tool.name}: ${error ?? '"message" is empty'}`);
  }
  const args = Object.entries(rest).map(
    ([key, value]) => [tool.args.get(key) ?? key, value] as const,
  );
  const earlier = typeof conversation === 'string' && conversation ? conversation : undefined;
  return { message, earlier, args: Object.fromEntries(args) };
}

function resultOf(
  { agent }: McpTool,
  id: string,
  { replies, unasked }: CallReplies,
): CallToolResult {
  const events = replies.flatMap((reply) => reply.events);
  for (const event of events) {
    if (event.type === 'warning') process.stderr.write(`warning: ${printableLine(event.text)}\n`);
  }
  const messages = events.filter((event) => event.type === 'message');
  const endings = events.filter((event) => event.type === 'finish');
  const { status, error } = replies.at(-1) ?? {};
  const answer = {
    reply: messages.map(({ text }) => text).join('\n'),
    conversation: id,
    status,
    error,
    result: endings.findLast((event) => event.agent === agent)?.result,
    buttons: messages.at(-1)?.buttons,
    ...(unasked.length > 0 && {
      declined: `Only the user can confirm, and this client could not ask them, so this was declined: ${unasked.join('; ')}`,
    }),
  };
  return {
    content: [{ type: 'text', text: JSON.stringify(answer) }],
    structuredContent: answer,
    isError: status === 'failed',
  };
}
