import type { FastifyRequest } from 'fastify';
import { isOtherCustomer, tokenHashIn } from '../../runtime/durable/visitor.ts';
import type { ConversationKey } from '../../store/store.ts';
import type { ServerContext } from '../context.ts';
import { noSuchConversation, Refusal } from '../refusals.ts';
import type { JwtVerifier } from './jwt.ts';
import { clientOf, RateLimiter } from './rate-limiter.ts';
import { signInOf, visitorOf } from './sign-in.ts';
import { hasHash, hashOf, isVisitorToken, jwtOf, tokenOf } from './tokens.ts';

type Role = FastifyRequest['role'];

/** Gives each request its role, and refuses one that its route's `access` does not let in. */
export function createAuthHook(
  context: ServerContext,
  verifyJwt: JwtVerifier,
): (request: FastifyRequest) => Promise<void> {
  const { options, runtime } = context;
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

  async function admit(request: FastifyRequest, token: string | undefined): Promise<void> {
    const { role } = request;
    const { access = 'operator' } = request.routeOptions.config;
    if (access === 'stranger') await readJwt(request);
    if (role === 'admin') return;
    if (access === 'admin') {
      if (!admin) throw forbidden('This is off. Start the server with TROUPE_ADMIN_TOKEN.');
      throw role === 'operator' && operator
        ? forbidden("This needs the admin's token, TROUPE_ADMIN_TOKEN.")
        : unauthorized();
    }
    if (role === 'operator') return;
    if (access === 'stranger' && (options.public || !operator || request.signIn)) {
      if (role === 'stranger' && token !== undefined) throw unauthorized();
      request.role = 'stranger';
      return;
    }
    if (role === 'stranger' || token === undefined) throw unauthorized();
    if (access !== 'visitor') throw unauthorized("A visitor's token opens only its conversation.");
    await admitVisitor(request, token);
  }

  async function admitVisitor(request: FastifyRequest, token: string): Promise<void> {
    const { params, routeOptions } = request;
    const conversation = isKey(params) ? await runtime.store.get(params) : undefined;
    const visitor = conversation?.visitor;
    if (!conversation || !hasHash(token, visitor && tokenHashIn(visitor)))
      throw noSuchConversation();
    request.visitor = visitor;
    if (routeOptions.config.jwt === 'ignored') return;

    await readJwt(request);
    const { signIn } = request;
    const signsIn = routeOptions.config.jwt === 'signs-in';
    if (visitor === visitorOf(token, signIn)) {
      if (signsIn || !signIn) return;
      // The turn that signs it in may still be waiting.
      const { bot } = context.botNamed(conversation.bot);
      if (!isOtherCustomer(bot, visitor, conversation.state.session)) return;
    } else if (!signIn) {
      const text = 'This conversation is signed in. Send its JWT too, as "Troupe-JWT: JWT".';
      throw new Refusal(401, 'jwt_required', text);
    } else if (visitor === hashOf(token)) {
      if (signsIn) return;
      const text = "This is a guest's conversation. Sign it in first, with PUT on its /session.";
      throw new Refusal(409, 'not_signed_in', text);
    }
    throw noSuchConversation();
  }

  async function readJwt(request: FastifyRequest): Promise<void> {
    const jwt = jwtOf(request);
    const { params } = request;
    if (jwt === undefined || typeof params !== 'object' || !params || !('bot' in params)) return;
    const name = String(params.bot);
    // Verify it first, so that only the site learns which bots there are.
    const verified = await verifyJwt(jwt, name);
    request.signIn = signInOf(context.botNamed(name).bot, verified);
  }

  return async (request) => {
    if (request.is404 || request.routeOptions.config.access === 'anyone') return;
    const token = tokenOf(request);
    const isTry = (token ?? jwtOf(request)) !== undefined;
    // Past the limit even the right token is refused. Otherwise the limit would not slow down guessing.
    if (isTry) failures.check(clientOf(request));
    request.role = roleOf(token);
    try {
      await admit(request, token);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (isTry) failures.consume(clientOf(request));
      if (error.code === 'jwt_invalid') request.log.warn({ cause: error.message }, 'JWT refused');
      throw error;
    }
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
