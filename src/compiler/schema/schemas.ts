import type { SchemaObject } from 'ajv';
import bot from '../../../schemas/bot.schema.json' with { type: 'json' };
import config from '../../../schemas/config.schema.json' with { type: 'json' };
import test from '../../../schemas/test.schema.json' with { type: 'json' };

/** The compiler sorts a bot's top level itself, so it needs only that schema's definitions. */
export const SCHEMAS: Record<string, SchemaObject> = {
  bot: { definitions: bot.definitions },
  config,
  test,
};
