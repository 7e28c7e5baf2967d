// A triage agent that hands off, on one Runner, as the SDK's manual advises.
import {
  Agent,
  OpenAIChatCompletionsModel,
  Runner,
  setTracingDisabled,
  tool,
} from '@openai/agents';
import OpenAI from 'openai';
import { z } from 'zod';
import { find, task } from '../../overhead/task.js';

setTracingDisabled(true);

export function open({ url }) {
  const model = new OpenAIChatCompletionsModel(new OpenAI({ baseURL: url }), task.model);
  const parameters = z.object({ id: z.string() });
  const handoffs = task.specialists.map(
    (specialist) =>
      new Agent({
        name: specialist.name,
        handoffDescription: specialist.description,
        instructions: specialist.prompt,
        model,
        tools: [tool({ ...specialist.tool, parameters, execute: find })],
      }),
  );
  const triage = Agent.create({ name: 'triage', instructions: task.router, model, handoffs });
  const runner = new Runner({ tracingDisabled: true });
  return {
    async turn(question, onText) {
      const result = await runner.run(triage, question, { stream: true });
      for await (const text of result.toTextStream()) onText(text);
      await result.completed;
    },
  };
}
