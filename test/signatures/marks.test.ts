import { describe, expect, test } from 'vitest';
import { MARKS } from '../../src/signatures/marks.ts';
import { toolsOf } from './reading.ts';

const TROUPE = "import { tool } from 'troupe';\n";
const LANGCHAIN = "import { tool } from '@langchain/core/tools';\n";

async function marksOf(name: string, text: string) {
  const [tool] = await toolsOf({ [name]: text });
  const { description, confirm } = tool!;
  return { description, confirm, marks: MARKS.filter((mark) => tool![mark]) };
}

describe.each(MARKS)('@%s', (mark) => {
  test.each([
    ['tools.ts', `/** Acts. @${mark} */ export function f() {}`],
    [
      'tools.ts',
      `/**\r\n * Acts.\r\n * @${mark} \r\n * @param a One.\r\n */ export const f = (a) => {};`,
    ],
    ['tools.js', `/**\n * Acts.\n * @${mark}\n * A remark.\n */ export function f() {}`],
    ['tools.ts', `/** @${mark} */ export function f(): void;\n/** Acts. */ export function f() {}`],
    ['tools.ts', `/** @tools */ export class A { /** Acts. @${mark} */ f() {} }`],
    [
      'tools.ts',
      `${TROUPE}export const f = tool({ description: 'Acts.', ${mark}: true, run() {} });`,
    ],
    ['tools.ts', `${TROUPE}/** Acts. @${mark} */ export const f = tool({ run() {} });`],
    [
      'tools.ts',
      `${LANGCHAIN}/** Acts. @${mark} */ export const f = tool(() => 1, { name: 'f' });`,
    ],
    ['tools.py', `def f():\n    """Acts. @${mark}"""`],
    ['tools.py', `def f(a):\n    """Acts.\n\n    Args:\n        a: One.\n\n    @${mark}\n    """`],
    [
      'tools.py',
      `class A:\n    """@tools"""\n    def f(self):\n        """Acts.\n\n        @${mark}\n        """`,
    ],
  ])('marks the tool, and is no part of its description, in %s: %j', async (name, text) => {
    expect(await marksOf(name, text)).toEqual({ description: 'Acts.', marks: [mark] });
  });
});

describe.each([
  ['tools.ts', (doc: string) => `/** ${doc} */ export function f() {}`],
  ['tools.py', (doc: string) => `def f():\n    """${doc}"""`],
])('in %s', (name, fileWith) => {
  test.each(['Reads the @data folder.', 'Not @once yet.', 'Writes to ann@data', 'See @database'])(
    '%j is only a description',
    async (description) => {
      expect(await marksOf(name, fileWith(description))).toEqual({ description, marks: [] });
    },
  );

  test.each(['Pays. @once @data @confirm Pay?', 'Pays. @confirm Pay? @once @data'])(
    'tags share the line %j',
    async (doc) => {
      expect(await marksOf(name, fileWith(doc))).toEqual({
        description: 'Pays.',
        confirm: 'Pay?',
        marks: ['once', 'data'],
      });
    },
  );
});
