import { randomUUID } from 'node:crypto';
import type { FastifyRequest } from 'fastify';
import { identitiesOf } from '../../program/trust.ts';
import { inputFor } from '../../runtime/conversation.ts';
import type { ConversationKey, StoredConversation, StoredMessage } from '../../store/store.ts';
import type { ServerContext } from '../context.ts';
import { expiredJwt } from '../guards/jwt.ts';
import { noSuchConversation, Refusal } from '../refusals.ts';
import type { Viewer } from './events.ts';
import { listOf, MESSAGE_ID, QUESTION, strictObject, TEXT } from './schemas.ts';

export type ConversationRequest = FastifyRequest<{ Params: ConversationKey }>;

export interface MessageBody {
  id?: string;
  text: string;
  images?: string[];
  question?: string;
}

export const MESSAGE_BODY = strictObject(
  {
    id: MESSAGE_ID,
    text: { ...TEXT, description: 'A button is "/click: Title".' },
    images: { ...listOf(TEXT), maxItems: 20 },
    question: QUESTION,
  },
  ['text'],
);

export function keyOf(request: ConversationRequest): ConversationKey {
  const { bot, id } = request.params;
  return { bot, id, visitor: request.visitor };
}

export function viewerOf(request: ConversationRequest, context: ServerContext): Viewer {
  const { params, role, signIn } = request;
  return { bot: context.botNamed(params.bot).bot, isVisitor: role === 'visitor', signIn };
}

export async function conversationOf(
  request: ConversationRequest,
  context: ServerContext,
): Promise<StoredConversation> {
  const conversation = await context.runtime.store.get(keyOf(request));
  if (!conversation) throw noSuchConversation();
  return conversation;
}

export function hasExpired({ signIn }: FastifyRequest): boolean {
  return signIn !== undefined && signIn.expiresAt <= Date.now();
}

export async function messageOf(
  body: MessageBody,
  request: ConversationRequest,
  context: ServerContext,
): Promise<StoredMessage> {
  const { role } = request;
  // A frame, or a slow body, comes later than the check of its request.
  if (hasExpired(request)) throw expiredJwt();
  const { id = randomUUID(), text, images = [], question } = body;
  if (id.startsWith('troupe:')) {
    throw new Refusal(400, 'invalid_request', 'Ids that begin "troupe:" are taken. Use another.');
  }
  // A model's server would fetch a link, perhaps from inside the operator's network.
  if (role === 'visitor' && !images.every((image) => image.startsWith('data:image/'))) {
    throw new Refusal(400, 'invalid_request', 'Send an image as a data: URL, not as a link.');
  }
  return { id, input: inputFor(text, images, question), ...(await customerOf(request, context)) };
}

/** Whom a visitor's message is for. It runs as that customer or not at all, whatever is queued before it. */
async function customerOf(
  request: ConversationRequest,
  context: ServerContext,
): Promise<Pick<StoredMessage, 'session' | 'isSignedIn' | 'epoch'>> {
  const { bot, isVisitor, signIn } = viewerOf(request, context);
  if (signIn) return { session: signIn.session, isSignedIn: true };
  if (!isVisitor || identitiesOf(bot).length === 0) return {};
  return { epoch: (await conversationOf(request, context)).state.epoch ?? 0 };
}
