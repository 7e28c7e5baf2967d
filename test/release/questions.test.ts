import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { PHRASES } from '../../src/language/en/phrases.ts';
import { inputFor } from '../../src/runtime/conversation.ts';
import { connectStore } from '../../src/store/open.ts';
import { folderWith } from '../support/folder.ts';
import { ROOT } from './releases.ts';
import { CONVERSATIONS, fromMessenger, startServer } from './server.ts';
import { restore } from './store.ts';

const PATIENCE = { timeout: 30_000 };

test('a button that 0.1.0 posted, and a press that it queued, each count once', async () => {
  const location = await restore(join(ROOT, 'test/release/fixtures/0.1.0'), folderWith());
  const store = await connectStore(location);
  const [held] = (await store.answered({ bot: 'clerk', id: 'facebook:held' }, 0, 1))!;
  const [asking] = (await store.answered({ bot: 'clerk', id: 'confirming' }, 0, 1))!;
  for (const [at, asOf] of [1, 1, -1].entries()) {
    const message = { id: `press ${at}`, input: inputFor('/click: Yes'), asOf };
    await store.accept({ bot: 'clerk', id: 'confirming' }, message);
  }
  await store.close();
  const { call, messenger, kill } = await startServer(ROOT, location, folderWith());
  onTestFinished(kill);

  const large = `troupe:1:${held!.acceptedAt}:1:1`;
  await Promise.all(['one', 'two'].map((id) => call(fromMessenger('held', id, large))));
  await expect
    .poll(() => messenger.sent.held?.slice(0, 3), PATIENCE)
    .toEqual(['Which one?', expect.stringContaining('Large, then.'), PHRASES.old_button]);

  const read = async () => (await call({ path: `${CONVERSATIONS}/confirming` })).body;
  await expect.poll(read, PATIENCE).toMatchObject({ turns: 4 });
  const said = (await read()).messages.map(({ text }: { text: string }) => text);
  expect(said.filter((text: string) => /^(Sent|That answer)/.test(text))).toEqual([
    'Sent 20.',
    PHRASES.old_button,
    PHRASES.old_button,
  ]);

  // Its stored confirmation has no buttons of its own.
  const path = `${CONVERSATIONS}/confirming/messages`;
  const { body } = await call({ path, body: { id: asking!.message.id, text: '20' } });
  expect(body.messages).toMatchObject([{ buttons: ['Yes', 'No'] }]);
});
