import type { WebSocket } from '@fastify/websocket';
import { isJsonObject, parseJson } from '../../json/json.ts';
import type { ServerContext } from '../context.ts';
import { CLOSE, relayFrames } from '../http/socket.ts';
import { Refusal, refusalFor } from '../refusals.ts';
import type { RefusedFrame } from '../wire.ts';
import { keyOf, messageOf, SENT, type OfConversation, type Sent } from './caller.ts';

/** Each frame is JSON: a message from the client, and an event or a refusal from the server. */
export async function chatOver(
  socket: WebSocket,
  events: AsyncIterable<object>,
  request: OfConversation,
  context: ServerContext,
): Promise<void> {
  const validate = request.compileValidationSchema(SENT);
  const isSent = (frame: unknown): frame is Sent => validate(frame);

  async function* frames(): AsyncGenerator<string> {
    for await (const event of events) yield JSON.stringify(event);
  }

  await relayFrames(socket, frames(), async (text) => {
    const frame = parseJson(text);
    try {
      context.count(request);
      if (!isSent(frame)) {
        throw new Refusal(400, 'invalid_request', 'Send JSON such as {"text": "Hello"}.');
      }
      await context.accept(keyOf(request), messageOf(frame, request), request);
      return undefined;
    } catch (error) {
      const { code, message, retryAfter } = refusalFor(error, request);
      const id = isJsonObject(frame) && typeof frame.id === 'string' ? frame.id : undefined;
      const refused: RefusedFrame = { type: 'refused', id, error: { code, message }, retryAfter };
      return JSON.stringify(refused);
    }
  });
  socket.close(context.isDraining ? CLOSE.goingAway : CLOSE.normal);
}
