import type { BotFlags } from '../load.ts';

export interface RunFlags extends BotFlags {
  agent?: string;
  arg?: Record<string, string>;
  system?: string;
  image?: string[];
  maxSteps?: number;
  batch?: string;
  output?: string;
  concurrency?: number;
}
