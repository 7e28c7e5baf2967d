import type { FastifyRequest } from 'fastify';
import type { ConversationKey, ConversationStore } from '../../store/store.ts';
import type { ServeOptions } from '../options.ts';
import { noSuchConversation, Refusal } from '../refusals.ts';
import { clientOf, RateLimiter } from './rate-limiter.ts';
import { hasHash, hashOf, isVisitorToken, tokenOf } from './tokens.ts';

type Role = FastifyRequest['role'];

/** Gives each request its role, and refuses one that its route's `access` does not let in. */
export function createAuthHook(
  options: ServeOptions,
  store: ConversationStore,
): (request: FastifyRequest) => Promise<void> {
  const operator = options.token && hashOf(options.token);
  const admin = options.adminToken && hashOf(options.adminToken);
  const failures = new RateLimiter(options.rate);

  function roleOf(token: string | undefined): Role {
    if (token !== undefined) {
      if (hasHash(token, admin)) return 'admin';
      if (hasHash(token, operator)) return 'operator';
      if (isVisitorToken(token)) return 'visitor';
    }
    // If the server needs no token it accepts any, since an OpenAI client always sends one.
    return operator ? 'stranger' : 'operator';
  }

  async function refusalOf(request: FastifyRequest, token?: string): Promise<Refusal | undefined> {
    const { role } = request;
    const { access = 'operator' } = request.routeOptions.config;
    if (role === 'admin') return undefined;
    if (access === 'admin') {
      if (!admin) return forbidden('This is off. Start the server with TROUPE_ADMIN_TOKEN.');
      return role === 'operator' && operator
        ? forbidden("This needs the admin's token, TROUPE_ADMIN_TOKEN.")
        : unauthorized();
    }
    if (role === 'operator') return undefined;
    if (access === 'stranger' && (options.public || !operator)) {
      if (role === 'stranger' && token !== undefined) return unauthorized();
      request.role = 'stranger';
      return undefined;
    }
    if (role === 'stranger' || token === undefined) return unauthorized();
    if (access !== 'visitor') return unauthorized("A visitor's token opens only its conversation.");
    const conversation = isKey(request.params) ? await store.get(request.params) : undefined;
    return hasHash(token, conversation?.visitor) ? undefined : noSuchConversation();
  }

  return async (request) => {
    if (request.is404 || request.routeOptions.config.access === 'anyone') return;
    const token = tokenOf(request);
    // Past the limit even the right token is refused. Otherwise the limit would not slow down guessing.
    if (token !== undefined) failures.check(clientOf(request));
    request.role = roleOf(token);
    const refusal = await refusalOf(request, token);
    if (!refusal) return;
    if (token !== undefined) failures.consume(clientOf(request));
    throw refusal;
  };
}

function isKey(params: unknown): params is ConversationKey {
  if (typeof params !== 'object' || !params || !('bot' in params && 'id' in params)) return false;
  return [params.bot, params.id].every((part) => typeof part === 'string' && !part.includes('\0'));
}

function unauthorized(message = 'Send a valid token, as "Authorization: Bearer TOKEN".'): Refusal {
  return new Refusal(401, 'unauthorized', message);
}

function forbidden(message: string): Refusal {
  return new Refusal(403, 'forbidden', message);
}
