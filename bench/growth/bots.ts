export interface Scenario {
  name: string;
  yaml: string;
  /** The user's message in each turn, from 1. */
  says: (turn: number) => string;
}

const loop = (words: string): string => `
main:
  args: [shop: { type: string, default: Corner }, count: integer, total: { type: integer, default: 0 }]
  steps:
    - label: again
    - ask: count
    - set: { total: "\${total + count}" }
    - bot: ${words}
    - set: { count: None }
    - next: again`;

const assistant = (memory: string): string => `
main:
  type: llm agent
  prompt: You answer questions about orders.
  uses: [look_up]
  ${memory}`;

const GOODS =
  'books lamps chairs boots coats bikes tents phones rugs clocks pans toys maps pens kites mugs drums skis hats vases';
const DEEDS =
  'Orders Returns Repairs Rents Insures Wraps Ships Tracks Prices Reserves Recycles Cleans Engraves Exchanges Stores Appraises Donates Imports Paints Measures Lends Auctions Inspects Assembles Registers';

/** An ensemble of up to 500 members. With `front`, an llm agent that can hand off is one of them. */
export function desks(count: number, { front = false } = {}): string {
  const members = GOODS.split(' ')
    .flatMap((goods) => DEEDS.split(' ').map((deed) => ({ goods, deed })))
    .slice(0, count - Number(front))
    .map(
      ({ goods, deed }, at) => `
desk_${at}:
  type: flow agent
  description: ${deed} ${goods} for a customer.
  examples: [Who ${deed.toLowerCase()} ${goods} here?, I hear that your shop ${deed.toLowerCase()} ${goods}]
  args: [count: integer]
  steps: [ask: count, bot: "That is \${count} ${goods}."]`,
    );
  const names = [...members.map((_, at) => `desk_${at}`), ...(front ? ['front'] : [])];
  const llm = front
    ? '\nfront: { type: llm agent, examples: [Hello], prompt: Help., uses: [look_up] }'
    : '';
  return `${members.join('')}${llm}\nmain: { type: ensemble agent, contains: [${names.join(', ')}] }`;
}

/** Each task takes two turns: one is routed by the model, and one answers its question. */
export const ENSEMBLE: Scenario = {
  name: 'ensemble of 10, tasks start and end',
  yaml: desks(10),
  says: (turn) => (turn % 2 === 1 ? `Put me through to desk_${(turn >> 1) % 10}` : '3'),
};

const aboutAnOrder = (turn: number): string => `Where is order A-${1000 + turn}, please?`;

export const SCENARIOS: Scenario[] = [
  { name: 'looping flow', yaml: loop('That makes ${total}.'), says: () => '3' },
  {
    name: 'looping flow that reads an arg it never sets',
    yaml: loop('That makes ${total} at ${shop}.'),
    says: () => '3',
  },
  ENSEMBLE,
  { name: 'llm agent with a tool', yaml: assistant(''), says: aboutAnOrder },
  { name: 'the same, `memory: own`', yaml: assistant('memory: own'), says: aboutAnOrder },
];
