import { setTimeout as sleep } from 'node:timers/promises';
import type { Routes } from './context.ts';
import { Refusal } from './refusals.ts';

const PING_TIMEOUT_MS = 2000;
const OK = { status: 'ok' };

export const healthRoutes: Routes = (app, context) => {
  const open = (summary: string) =>
    ({
      config: { access: 'anyone' },
      logLevel: 'warn',
      schema: { summary, security: [] },
    }) as const;

  app.get('/healthz', open('The process is alive'), () => OK);

  app.get('/readyz', open('The server can take a message'), async () => {
    if (context.isDraining) throw new Refusal(503, 'draining', 'The server is stopping.', 1);
    const ping = context.runtime.store.ping().then(
      () => true,
      () => false,
    );
    if (await Promise.race([ping, sleep(PING_TIMEOUT_MS, false, { ref: false })])) return OK;
    throw new Refusal(503, 'store_unavailable', "The store can't be reached.", 1);
  });

  app.get('/openapi.json', open('This document'), () => app.swagger());
};
