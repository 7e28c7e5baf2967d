import { describe, expect, test } from 'vitest';
import { loadBot } from '../../src/index.ts';
import { folderWith } from '../support/folder.ts';
import { talkTo, talkToBot } from '../support/talk.ts';

const BOT = `
main:
  type: flow agent
  steps:
    - label: again
    - user
    - call: add
      args: { item: "\${_user_input}" }
    - if: add.success
      then:
        - bot: "\${add.result}"
      else:
        - bot: "\${add.error}"
    - next: again
`;

const CARTS = {
  'tools.ts': `
const EMPTY: unknown[] = [];
/** A cart. @tools */
export class Cart {
  items = EMPTY;
  client = new AbortController();
  async add(item: string) {
    this.items.push(item === 'odd' ? new Map() : item);
    if (item === 'bad') throw new Error('sold out');
    return this.items.join('+');
  }
  private hidden() {}
}
export class Database { query() {} }`,
  'tools.py': `
class Cart:
    """A cart. @tools"""
    items = []

    def __init__(self):
        self.client = object()

    async def add(self, item: str):
        self.items.append({1} if item == "odd" else item)
        if item == "bad":
            raise ValueError("sold out")
        return "+".join(map(str, self.items))

    @property
    def hidden(self): ...

class Database:
    def query(self): ...
`,
};

describe.each(Object.entries(CARTS))('a class in %s', (file, code) => {
  const files = { [file]: code };

  test('keeps its fields for one conversation, through failures and a restart', async () => {
    const talk = await talkTo(BOT, { files });
    await talk.start();
    expect(await talk.says('tea')).toEqual(['tea']);
    expect(await talk.says('bad')).toEqual([expect.stringContaining('sold out')]);
    expect(await talk.says('odd')).toEqual([expect.stringContaining('"items" is not JSON')]);

    const other = talk.bot.conversation();
    await other.start();
    expect((await other.send('rice')).messages).toEqual(['rice']);

    const { state } = talk.conversation;
    expect(state.instances).toEqual({ [`${file}#Cart`]: { items: ['tea'] } });
    await talk.bot.close();
    const { bot } = await talkTo(BOT, { files });
    expect((await bot.conversation({ state }).send('jam')).messages).toEqual(['tea+jam']);
  });

  test.each(['hidden', 'query'])('does not offer %s', async (name) => {
    const yaml = `main:\n  type: flow agent\n  steps:\n    - call: ${name}\n`;
    await expect(loadBot(folderWith({ 'agents.yml': yaml, ...files }))).rejects.toThrow(name);
  });
});

test.each([
  ['tools.ts', '/** @tools */ export class Cart { constructor(size: number) {} add(item) {} }'],
  ['tools.py', 'class Cart:\n  "@tools"\n  def __init__(self, size): ...\n'],
])('a class in %s that needs arguments is refused', async (file, code) => {
  await expect(talkTo(BOT, { files: { [file]: code } })).rejects.toThrow('made without arguments');
});

test('the example greets, and fills a cart', async () => {
  const talk = await talkToBot('bots/examples/cart');
  expect(talk.bot.warnings).toEqual([]);
  expect((await talk.start()).messages[0]).toContain('Hello, Ada. The code for Ada is ADA.');
  await talk.says('tea');
  expect(await talk.says('jam')).toEqual(['Your cart holds 2: tea, jam.']);
});
