import type { BotSource } from '../../compiler/compile.ts';
import { openStore } from '../../store/open.ts';
import type { Store } from '../../store/store.ts';
import { openBot, type Bot } from '../bot.ts';
import { Conversation } from '../conversation.ts';
import type { BotOptions } from '../options.ts';
import { InStore } from './in-store.ts';

/** Loads a bot, again and again, whose every conversation is the same stored one. */
export class KeptChat {
  readonly #place: { location: string; id: string; trace: boolean };
  #store: Store | undefined;
  #kept: InStore | undefined;

  constructor(place: { location: string; id: string; trace: boolean }) {
    this.#place = place;
  }

  async load(source: BotSource, options: BotOptions = {}): Promise<Bot> {
    const { location, id, trace } = this.#place;
    const { face, hosted } = await openBot(source, options);
    try {
      this.#store ??= await openStore(location);
      const kept = (this.#kept ??= await InStore.open(this.#store, id, hosted, trace));
      const conversation = (): Conversation =>
        new Conversation((announce) => {
          kept.use(hosted);
          kept.announce = announce;
          return kept;
        });
      return { ...face, conversation };
    } catch (error) {
      await face.close();
      throw error;
    }
  }

  async close(): Promise<void> {
    await this.#kept?.end();
    await this.#store?.close();
  }
}
