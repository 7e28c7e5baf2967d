import type { TestEnvironment } from '../conversation.ts';
import type { ScriptedReply } from '../format/test.ts';
import { withoutNetwork } from '../recording/isolation.ts';
import { seeded } from '../samples/random.ts';
import { modelSaying } from '../script.ts';
import type { User } from './user.ts';
import { withDesk } from './desk.ts';
import { hostileReply } from './hostile-model.ts';
import type { Repertoire } from './repertoire.ts';
import { hostileUser } from './hostile-user.ts';

/** The players of one conversation. Each turn's `model` is filled with what the model said. */
export function hostilePlayers(
  known: Repertoire,
  seed: number,
  run: number,
): { user: User; environment: TestEnvironment } {
  const random = seeded(seed, run);
  let replies: ScriptedReply[] = [];
  const model = modelSaying((request) => {
    const reply = hostileReply(request, known, random);
    replies.push(reply);
    return reply;
  });
  const environment = withoutNetwork({
    portsFor: ({ ports }) => ({ ...ports, model: () => model }),
    beforeTurn(turn) {
      replies = turn.model;
    },
  });
  return { user: withDesk(hostileUser(known, random), 'hostile', random), environment };
}
