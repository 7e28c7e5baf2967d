import type { chat } from './chat.tsx';

/**
 * React and Ink read these once, as they load. Left alone, React would run its slow development
 * build, and Ink would stop drawing wherever CI is set, terminal or not.
 */
const WHILE_LOADING = {
  NODE_ENV: 'production',
  CI: 'false',
  CONTINUOUS_INTEGRATION: 'false',
};

export async function loadChat(): Promise<typeof chat> {
  const real = process.env;
  // Ink would load React's developer tools for DEV, which it reads again as it starts.
  delete real.DEV;
  const before = Object.keys(WHILE_LOADING).map((name) => [name, real[name]] as const);
  Object.assign(real, WHILE_LOADING);
  try {
    return (await import('./chat.tsx')).chat;
  } finally {
    for (const [name, value] of before) {
      if (value === undefined) Reflect.deleteProperty(real, name);
      else real[name] = value;
    }
  }
}
