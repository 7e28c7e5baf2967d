import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { loadBot } from 'troupe';

// With an empty `env` the keys in your shell go unused, so these tests call no model
// unless the bot's own .env holds a key.
const bot = await loadBot(import.meta.dirname, { env: {} });
after(() => bot.close());

async function replyTo(...messages) {
  const conversation = bot.conversation();
  let reply = await conversation.start();
  for (const message of messages) reply = await conversation.send(message);
  return reply.text;
}

test('tracks an order', async () => {
  assert.equal(await replyTo('Where is my order?', '1001'), 'Order 1001 is on its way.');
});

test('says when there is no such order', async () => {
  assert.match(await replyTo('Where is my order?', '7'), /can't find/);
});

test('answers a question', async () => {
  assert.match(await replyTo('When are you open?'), /9 to 6/);
});
