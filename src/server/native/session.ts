import { randomUUID } from 'node:crypto';
import type { JsonObject } from '../../json/json.ts';
import { identitiesOf } from '../../program/trust.ts';
import { isOtherCustomer } from '../../runtime/durable/visitor.ts';
import { changesSession } from '../../runtime/initial-state.ts';
import type { ConversationKey, StoredMessage } from '../../store/store.ts';
import type { Routes, ServerContext } from '../context.ts';
import { visitorOf } from '../guards/sign-in.ts';
import { tokenOf } from '../guards/tokens.ts';
import { noSuchConversation, Refusal } from '../refusals.ts';
import { SIGN_IN } from './conversation-schemas.ts';
import { keyOf, type ConversationRequest } from './request.ts';
import { CONVERSATION, sendPlainJson } from './schemas.ts';

export const signInRoutes: Routes = (app, context) => {
  const { runtime } = context;
  sendPlainJson(app);

  app.put<{ Params: ConversationKey }>(
    `${CONVERSATION}/session`,
    { config: { access: 'visitor', jwt: 'signs-in' }, schema: SIGN_IN },
    async (request, reply) => {
      const { signIn } = request;
      const token = tokenOf(request);
      if (!signIn || token === undefined) {
        const text = `Send the visitor's token, and "Troupe-JWT: JWT". An operator signs a customer in with PATCH.`;
        throw new Refusal(400, 'invalid_request', text);
      }
      // First shut out whoever has only the token. Their open streams end before the next turn.
      const visitor = visitorOf(token, signIn);
      const wasGuest = visitor !== request.visitor;
      if (wasGuest) await runtime.store.setVisitor(keyOf(request), visitor);
      request.visitor = visitor;

      const conversation = await runtime.store.get(keyOf(request));
      if (!conversation) throw noSuchConversation();
      const { bot } = context.botNamed(conversation.bot);
      const { state } = conversation;
      // Clearing an identity that the JWT lacks makes the conversation start afresh, if it had one.
      const isNew = wasGuest || isOtherCustomer(bot, visitor, state.session);
      const cleared = isNew ? identitiesOf(bot).map((name) => [name, null] as const) : [];
      const session = { ...Object.fromEntries(cleared), ...signIn.session };
      // A guest's turn that is under way may yet name someone.
      const isBusy = wasGuest && conversation.accepted > conversation.answered;
      if (!isBusy && !changesSession(bot, { ...state, transcript: [] }, session)) return {};
      const { turn, isAnswered } = await setSession(request, session, context);
      return reply.code(isAnswered ? 200 : 202).send({ turn });
    },
  );
};

/** Queues a turn that writes valid session values, and waits for it unless the server stops first. */
export async function setSession(
  request: ConversationRequest,
  session: JsonObject,
  context: ServerContext,
): Promise<{ turn: number; isAnswered: boolean }> {
  const key = keyOf(request);
  const id = `troupe:session:${randomUUID()}`;
  const message: StoredMessage = {
    id,
    input: { kind: 'session' },
    session,
    ...(request.signIn && { isSignedIn: true }),
  };
  const turn = await context.accept(key, message, request);
  const signal = context.signalOf(request);
  const answered = await context.runtime.answer(key, turn, signal);
  if (!answered && !signal.aborted) throw noSuchConversation();
  return { turn, isAnswered: answered !== undefined };
}
