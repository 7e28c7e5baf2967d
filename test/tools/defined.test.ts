import { symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as v from 'valibot';
import { describe, expect, expectTypeOf, test } from 'vitest';
import { z } from 'zod';
import { loadBot, tool } from '../../src/index.ts';
import { folderWith } from '../support/folder.ts';
import { calls, talkTo, talkToBot } from '../support/talk.ts';

const calling = (args: string, says: string) => `
main:
  type: flow agent
  steps:
    - call: greet
      args: ${args}
    - if: greet.success
      then:
        - bot: "${says}"
      else:
        - bot: "\${greet.error}"
`;
const USING = `
main:
  type: llm agent
  prompt: Greet people.
  uses: [greet]
`;
const said = async (talk: ReturnType<typeof talkTo>) => (await (await talk).start()).messages[0];

describe('a signature', () => {
  const bot = calling('{ name: Ada, age: "36" }', '${greet.name} ${greet.message} ${greet.code}');

  test.each([
    [['hi', 7], 'Ada hi 7'],
    [{ code: 7, message: 'hi' }, 'Ada hi 7'],
    [{ message: 'hi' }, 'greet returned no code.'],
    ['hi', 'greet returned no code.'],
    [undefined, 'greet returned no message or code.'],
    [[1, 2, 3], 'greet returned 3 values.'],
  ])('matches %j to its outputs', async (value, expected) => {
    const greet = tool({
      signature: 'name, age: number -> message, code',
      run({ age }) {
        expectTypeOf(age).toEqualTypeOf<number>();
        expect(age).toBe(36);
        return value;
      },
    });
    expect(await said(talkTo(bot, { tools: { greet } }))).toContain(expected);
  });

  test.each([
    ['tools.ts', "import { tool } from 'troupe';\nexport const hello = "],
    ['tools.js', "const { tool } = require('troupe');\nexports.hello = "],
  ])('works in %s, under its own name, with nothing installed', async (file, opening) => {
    const code = `${opening} tool({ name: 'greet', signature: 'name, age: number -> message, code',
      run: async ({ age }) => ['hi', age + 1] });`;
    expect(await said(talkTo(bot, { files: { [file]: code } }))).toBe('Ada hi 37');
  });

  test('that is wrong is refused when the bot loads', async () => {
    const tools = { greet: tool({ signature: 'age: numbr', run: () => 1 }) };
    await expect(talkTo(bot, { tools })).rejects.toThrow('"numbr" in its signature is not a type');
  });

  test.each([
    ["signature: 'a -> b -> c', run() {}", 'more than one'],
    ["signature: 'a -> error', run() {}", 'says how a call went'],
    ['confirm: question(), run() {}', 'its "confirm" is not plain text'],
    ["confrim: 'Sure?', run() {}", 'no such field'],
    ["signature: 'a'", 'no "run"'],
  ])('the checker places the fault in tool({ %s })', async (fields, cause) => {
    const code = `import { tool } from 'troupe';\nexport const greet = tool({ ${fields} });`;
    await expect(
      loadBot(folderWith({ 'agents.yml': bot, 'tools.ts': code })),
    ).rejects.toMatchObject({
      diagnostics: [
        { code: 'tool-definition', message: expect.stringContaining(cause), span: { line: 2 } },
      ],
    });
  });
});

describe('a Standard Schema', () => {
  test.each([
    ['zod', z.object({ to: z.email(), times: z.number().default(2) }).refine(({ to }) => to < 'b')],
    [
      'valibot',
      v.object({ to: v.pipe(v.string(), v.startsWith('a')), times: v.optional(v.number(), 2) }),
    ],
  ])('of %s validates before a host tool runs', async (_, input) => {
    const greet = tool<{ times: number }>({ input, signature: '-> n', run: ({ times }) => times });
    const to = (address: string) =>
      said(talkTo(calling(`{ to: ${address} }`, '${greet.to} ${greet.n}'), { tools: { greet } }));
    expect(await to('ada@example.com')).toBe('ada@example.com 2');
    expect(await to('bob@example.com')).toContain('Wrong arguments');
  });

  test.each([
    `import { z } from 'zod';
     const input = z.object({ name: z.string().min(3).describe('Who'), tone: z.enum(['warm', 'dry']).default('warm') });`,
    `import * as v from 'valibot';
     const input = v.object({ name: v.pipe(v.string(), v.minLength(3), v.description('Who')), tone: v.optional(v.picklist(['warm', 'dry']), 'warm') });`,
  ])('is read from a file, and validates in the sandbox: %#', async (schema) => {
    const folder = folderWith({
      'agents.yml': USING,
      'tools.ts': `import { tool } from 'troupe';\n${schema}
        export const greet = tool({ input, run: ({ name, tone }) => tone + ' hello, ' + name });`,
    });
    symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
    const talk = await talkToBot(folder, { api: 'openai' });
    talk.model.script(calls('greet', { name: 'A' }), calls('greet', { name: 'Ada' }), 'Done.');
    const { events } = await talk.send('Greet Ada');

    expect(events.filter(({ type }) => type === 'tool_result')).toMatchObject([
      { error: expect.stringContaining('Wrong arguments: name:') },
      { value: 'warm hello, Ada' },
    ]);
    const request = JSON.stringify(talk.model.requests[0]);
    expect(request).toContain('"name":{"type":"string","description":"Who"}');
    expect(request).toContain('"enum":["warm","dry"]');
  });

  test('that only running the file would reveal takes any arguments, and still validates', async () => {
    const code = `import { tool } from 'troupe';
      const make = () => ({ '~standard': { validate: (value) => value.n > 1 ? { value } : { issues: [{ message: 'too few' }] } } });
      export const greet = tool({ input: make(), run: ({ n }) => n * 2 });`;
    const files = { 'tools.ts': code };
    expect(await said(talkTo(calling('{ n: 2 }', '${greet.result}'), { files }))).toBe('4');
    expect(await said(talkTo(calling('{ n: 1 }', 'ran'), { files }))).toContain('too few');
  });
});
