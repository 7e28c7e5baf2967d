import type { ModelMessage, ModelRequest, ToolOffer } from '../../src/engine/ports.ts';
import { createModels } from '../../src/models/models.ts';
import type { ModelChoice } from '../../src/program/settings.ts';
import { startProvider } from '../support/provider.ts';

export const APIS = ['openai', 'anthropic'] as const;

export const user = (text: string): ModelMessage => ({ role: 'user', text });
export const bot = (text: string): ModelMessage => ({ role: 'assistant', text });
export const result = (callId: string, text: string, failed = false): ModelMessage => ({
  role: 'tool',
  callId,
  text,
  failed,
});
export const tool = (name: string, properties = {}): ToolOffer => ({
  name,
  description: `Does ${name}`,
  parameters: { type: 'object', properties },
});

/** A model to ask, and what it streamed and warned of. */
export function asking(env: Record<string, string | undefined>, choice?: ModelChoice) {
  const models = createModels(env);
  const deltas: string[] = [];
  const warnings: string[] = [];
  const ask = (request: Partial<ModelRequest> = {}, signal = new AbortController().signal) =>
    models(choice)!.complete(
      { system: '', messages: [user('Hi')], tools: [], ...request },
      { signal, onText: (delta) => deltas.push(delta), warn: (line) => warnings.push(line) },
    );
  /** The line with which a request fails. */
  const failure = (request?: Partial<ModelRequest>) =>
    ask(request).then(
      (reply) => Promise.reject(new Error(`It answered: ${reply.text}`)),
      (error: Error) => (error.name === 'ModelError' ? error.message : Promise.reject(error)),
    );
  return { ask, failure, deltas, warnings };
}

export async function connected(
  api: (typeof APIS)[number],
  choice: Partial<ModelChoice> = {},
  options?: Parameters<typeof startProvider>[0],
) {
  const provider = await startProvider(options);
  return { provider, ...asking(provider.env[api], { name: `${api}/stand-in`, ...choice }) };
}

/** A compatible server without a key. */
export async function local(
  choice: Partial<ModelChoice> = {},
  options?: Parameters<typeof startProvider>[0],
) {
  const provider = await startProvider({ keyless: true, ...options });
  return { provider, ...asking({}, { name: 'custom/stand-in', server: provider.url, ...choice }) };
}
