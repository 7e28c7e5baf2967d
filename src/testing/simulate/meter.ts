import { HostError } from '../../engine/errors.ts';
import type { Model } from '../../engine/ports.ts';

export interface ModelSpend {
  calls: number;
  /** Tokens. */
  input: number;
  output: number;
}

export type Cost = Record<'bot' | 'user', ModelSpend>;

export class OutOfCalls extends HostError {
  override name = 'OutOfCalls';
}

export interface Meter {
  cost: Cost;
  /** The model, with its calls counted. One past the budget rejects with `OutOfCalls`. */
  metered(model: Model, side: keyof Cost): Model;
}

export function meterFor(budget: number): Meter {
  const cost = { bot: { calls: 0, input: 0, output: 0 }, user: { calls: 0, input: 0, output: 0 } };
  return {
    cost,
    metered: (model, side) => ({
      ...model,
      async complete(request, call) {
        if (cost.bot.calls + cost.user.calls >= budget) throw new OutOfCalls();
        cost[side].calls += 1;
        const reply = await model.complete(request, call);
        cost[side].input += reply.usage.input;
        cost[side].output += reply.usage.output;
        return reply;
      },
    }),
  };
}
