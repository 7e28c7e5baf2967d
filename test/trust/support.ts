import { vi } from 'vitest';
import type { JsonObject, TurnEvent } from '../../src/index.ts';

/** A host's tool with this signature, which remembers what it was given. */
export function spy(signature: string, result: (args: JsonObject) => unknown = () => 'ok') {
  const run = vi.fn((args: JsonObject) => result(args));
  return { signature, run, given: () => run.mock.calls.map(([args]) => args) };
}

export function ofType<Type extends TurnEvent['type']>(events: TurnEvent[], type: Type) {
  return events.filter((event): event is Extract<TurnEvent, { type: Type }> => event.type === type);
}

/** Signs in "ann" with the PIN 4321 as c-ann, and "bob" with it as c-bob. */
export const SIGN_IN = `
  sign_in:
    type: flow agent
    description: Sign in.
    examples: [sign in]
    args: [name: { enum: [ann, bob] }, pin: { pattern: '^\\d{4}$', sensitive: true }]
    steps:
      - { ask: name, text: Name? }
      - { ask: pin, text: PIN? }
      - call: verify
      - if: verify.success
        then: [set: { session.customer_id: verify.id }]
        else: [bot: Wrong PIN.]
`;

export const verifier = () =>
  spy('name, pin', ({ name, pin }) => {
    if (pin !== '4321') throw new Error(`${pin} is wrong`);
    return { id: `c-${name}` };
  });
