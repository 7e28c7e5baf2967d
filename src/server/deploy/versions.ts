import type { Routes } from '../context.ts';
import {
  BOT_PARAMS,
  COUNT,
  FLAG,
  ID,
  listOf,
  object,
  REFUSED,
  sendPlainJson,
  strictObject,
  TEXT,
} from '../native/schemas.ts';
import type { Deployer } from './deployer.ts';

export interface ListedVersion {
  version: string;
  current: boolean;
  /** A rollback that names no version goes to this one. */
  previous: boolean;
  /** ISO 8601. */
  deployedAt?: string;
  /** How many conversations have a task open on it. */
  conversations: number;
  /** Those tasks start again at their next turn. */
  restarts: boolean;
}

/** The answer to a rollback, and part of the answer to a deploy. */
export interface VersionSwitch {
  bot: string;
  version: string;
  previous?: string;
}

export const RESTART = { ...FLAG, description: 'Tasks in progress start again on this version.' };

const LIST = {
  summary: "List a bot's versions, the last one to be deployed first",
  tags: ['Versions'],
  params: BOT_PARAMS,
  response: {
    200: object({
      versions: listOf(
        object({
          version: TEXT,
          current: FLAG,
          previous: FLAG,
          deployedAt: TEXT,
          conversations: { ...COUNT, description: 'How many have a task open on it.' },
          restarts: FLAG,
        }),
      ),
    }),
    default: REFUSED,
  },
};

const ROLL_BACK = {
  summary: 'Go back to a kept version: by default, the one that the current one replaced',
  tags: ['Versions'],
  params: BOT_PARAMS,
  body: strictObject({ version: ID, restart: RESTART }),
  response: { 200: object({ bot: TEXT, version: TEXT, previous: TEXT }), default: REFUSED },
};

export function versionRoutes(deployer: Deployer): Routes {
  return (app, context) => {
    const { store } = context.runtime;
    sendPlainJson(app);

    app.get<{ Params: { bot: string } }>(
      '/v1/bots/:bot/versions',
      { schema: LIST },
      async ({ params: { bot } }): Promise<{ versions: ListedVersion[] }> => {
        const kept = deployer.isOnCommandLine(bot) ? [] : await deployer.catchUp(bot);
        const inUse = await store.versionsInUse(bot);
        const previous = kept.find(({ isCurrent }) => isCurrent)?.replaced;
        const listed = (version: string): ListedVersion => ({
          version,
          current: true,
          previous: version === previous,
          conversations: inUse.get(version) ?? 0,
          restarts: false,
        });
        if (kept.length === 0) return { versions: [listed(context.botNamed(bot).version)] };
        const versions = kept.map(({ version, isCurrent, deployedAt, restarts }) => ({
          ...listed(version),
          current: isCurrent,
          restarts,
          ...(deployedAt && { deployedAt: new Date(deployedAt).toISOString() }),
        }));
        return { versions };
      },
    );

    app.post<{ Params: { bot: string }; Body: { version?: string; restart?: boolean } }>(
      '/v1/bots/:bot/rollback',
      {
        config: { access: 'admin' },
        schema: ROLL_BACK,
        preValidation(request, _reply, done) {
          request.body = { ...request.body };
          done();
        },
      },
      async ({ params: { bot }, body }): Promise<VersionSwitch> => {
        const { served, previous } = await deployer.rollBack(bot, body.version, body);
        return { bot, version: served.version, previous };
      },
    );
  };
}
