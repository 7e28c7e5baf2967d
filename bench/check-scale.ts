import { checkBot } from '../src/check/check.ts';

const ROUNDS = 7;

/** The time to check 1,000 agents over that for 100: medians of alternating runs, after a warm-up. */
export async function scaleRatio(): Promise<number> {
  const sizes = [100, 1000].map((count) => ({ yaml: botOf(count), times: new Array<number>() }));
  for (let round = 0; round <= ROUNDS; round++) {
    for (const { yaml, times } of sizes) {
      const start = performance.now();
      const [first] = (await checkBot({ yaml })).diagnostics;
      if (first) throw new Error(`The generated bot is not correct: ${first.message}`);
      if (round > 0) times.push(performance.now() - start);
    }
  }
  const [small = NaN, large = NaN] = sizes.map(
    ({ times }) => times.sort((a, b) => a - b)[ROUNDS >> 1],
  );
  return large / small;
}

/** One ensemble of flows and llm agents, in which each flow also calls the next. */
function botOf(count: number): string {
  const names = Array.from({ length: count }, (_, index) => `desk_${index}`);
  const agents = names.map((name, index) =>
    index % 2 === 1
      ? `${name}:
  type: llm agent
  description: Advises on product ${index}.
  args: [topic]
  prompt: Find out the topic, which so far is {{topic}}.`
      : `${name}:
  type: flow agent
  description: Sells product ${index}.
  args: [amount]
  steps:
    - label: ask
    - bot: How many?
    - user
    - if: the user claims "Something else"
      then:
        - call: ${names[index + 2] ?? 'desk_1'}
    - else if: amount == None or amount < 1
      then:
        - next: ask
    - bot: You get \${amount}.`,
  );
  const ensemble = `all:\n  type: ensemble agent\n  contains: [${names.join(', ')}]`;
  return [...agents, ensemble, 'main:\n  steps:\n    - call: all\n'].join('\n');
}
