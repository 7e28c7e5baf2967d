import { onTestFinished } from 'vitest';
import { serveProvider, type ProviderOptions } from './provider/server.ts';

export type { Answer, SeenRequest } from './provider/dialect.ts';
export type { Provider } from './provider/server.ts';

/** A stand-in for OpenAI and Anthropic until the test ends. Outside vitest, use `serveProvider`. */
export async function startProvider(options?: ProviderOptions) {
  const provider = await serveProvider(options);
  onTestFinished(provider.close);
  return provider;
}
