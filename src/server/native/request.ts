import { randomUUID } from 'node:crypto';
import type { FastifyRequest } from 'fastify';
import { inputFor } from '../../runtime/conversation.ts';
import type { ConversationKey, StoredConversation, StoredMessage } from '../../store/store.ts';
import type { ServerContext } from '../context.ts';
import { hashOf, tokenOf } from '../guards/tokens.ts';
import { noSuchConversation, Refusal } from '../refusals.ts';
import type { Viewer } from './events.ts';
import { ID, listOf, QUESTION, strictObject, TEXT } from './schemas.ts';

export type ConversationRequest = FastifyRequest<{ Params: ConversationKey }>;

export interface MessageBody {
  id?: string;
  text: string;
  images?: string[];
  question?: string;
}

export const MESSAGE_BODY = strictObject(
  {
    id: { ...ID, description: 'The same id again gives the same turn.' },
    text: { ...TEXT, description: 'A button is "/click: Title".' },
    images: { ...listOf(TEXT), maxItems: 20 },
    question: QUESTION,
  },
  ['text'],
);

export function keyOf(request: ConversationRequest): ConversationKey {
  const { bot, id } = request.params;
  const token = request.role === 'visitor' ? tokenOf(request) : undefined;
  return { bot, id, visitor: token && hashOf(token) };
}

export function viewerOf(request: ConversationRequest, context: ServerContext): Viewer {
  return { bot: context.botNamed(request.params.bot).bot, isVisitor: request.role === 'visitor' };
}

export async function conversationOf(
  request: ConversationRequest,
  context: ServerContext,
): Promise<StoredConversation> {
  const conversation = await context.runtime.store.get(keyOf(request));
  if (!conversation) throw noSuchConversation();
  return conversation;
}

export function messageOf(body: MessageBody, { role }: FastifyRequest): StoredMessage {
  const { id = randomUUID(), text, images = [], question } = body;
  if (id.startsWith('troupe:')) {
    throw new Refusal(400, 'invalid_request', 'Ids that begin "troupe:" are taken. Use another.');
  }
  // A model's server would fetch a link, perhaps from inside the operator's network.
  if (role === 'visitor' && !images.every((image) => image.startsWith('data:image/'))) {
    throw new Refusal(400, 'invalid_request', 'Send an image as a data: URL, not as a link.');
  }
  return { id, input: inputFor(text, images, question) };
}
