import { join } from 'node:path';
import type { TestContext } from 'vitest';
import { createEncoders } from '../../src/models/encoders.ts';

export const MINI_LM = 'local/Xenova/all-MiniLM-L6-v2';

/** One cache for every test and every run. */
export const HUB_ENV = { HF_HOME: join(import.meta.dirname, '../../node_modules/.cache/models') };

export const quiet = { signal: new AbortController().signal, warn() {}, progress() {} };

/** Skips a test if the model is not cached and the hub is out of reach. In CI, that is a failure. */
export async function needsModel(context: TestContext, name = MINI_LM) {
  const embedder = createEncoders(HUB_ENV).embedder({ name });
  await embedder.embed([], 'query', quiet).catch((error: Error) => {
    if (process.env.CI || !/cannot reach|the hub has no/.test(error.message)) throw error;
    context.skip(error.message);
  });
  return embedder;
}
