import type { FastifyReply } from 'fastify';
import { lineFor, unmetNeeds, type ChannelSettings } from '../../compiler/setup/channels.ts';
import { listed } from '../../diagnostics/report.ts';
import type { Routes, ServedBot } from '../context.ts';
import { Refusal } from '../refusals.ts';
import { admit } from './admit.ts';
import type { Service } from './service.ts';
import { SERVICES, settingsOf } from './services.ts';

interface Webhook {
  Params: { bot: string };
  Body: Buffer | undefined;
}

const config = { access: 'anyone' } as const;

export const channelRoutes: Routes = (app, context) => {
  // A signature is over the bytes as they came.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_, body, done) => done(null, body));

  for (const service of SERVICES) {
    const { name, handshake } = service;
    const path = `/v1/${name}/webhook/:bot`;
    const about = (summary: string): object => ({ tags: ['channels'], summary, security: [] });

    if (handshake) {
      const schema = about(`Answer the handshake of ${name}`);
      app.get<Webhook>(path, { config, schema }, (request, reply) => {
        const settings = completeSettings(service, context.botNamed(request.params.bot));
        const query = new URLSearchParams(request.url.replace(/^[^?]*/, ''));
        return plainly(reply, handshake(query, settings));
      });
    }

    const schema = about(`Take signed events from ${name}`);
    app.post<Webhook>(path, { config, schema }, async (request, reply) => {
      const { bot } = request.params;
      const settings = completeSettings(service, context.botNamed(bot));
      const posted = { headers: request.headers, body: request.body ?? Buffer.of() };
      service.verify(posted, settings);
      const arrivals = service.read(posted, settings);
      if ('challenge' in arrivals) return plainly(reply, arrivals.challenge);

      // One user's trouble holds up their own later messages, and no one else's.
      const faults = new Map<string, unknown>();
      for (const arrival of arrivals) {
        if (faults.has(arrival.conversation)) continue;
        await admit(context, { bot, service, request }, arrival).catch((fault: unknown) =>
          faults.set(arrival.conversation, fault),
        );
      }
      for (const fault of faults.values()) throw asCallToRepeat(fault);
      return plainly(reply, '');
    });
  }
};

function completeSettings(service: Service, served: ServedBot): ChannelSettings {
  const settings = settingsOf(service, served);
  const [lacking] = unmetNeeds(service.name, Object.keys(settings));
  if (!lacking) return settings;
  throw new Refusal(
    403,
    'channel_closed',
    `This webhook is closed until the bot has ${listed([...lacking], 'or')}. Write "${lineFor(service.name, lacking[0] ?? '')}" under "${service.name}" in its config.yml, and set that variable.`,
  );
}

function asCallToRepeat(fault: unknown): unknown {
  return fault instanceof Refusal
    ? new Refusal(503, fault.code, fault.message, fault.retryAfter)
    : fault;
}

function plainly(reply: FastifyReply, text: string): FastifyReply {
  return reply.type('text/plain; charset=utf-8').send(text);
}
