// The routing workflow of the SDK's manual: a structured answer picks the agent.
import { createOpenAI } from '@ai-sdk/openai';
import { Output, streamText, tool, ToolLoopAgent } from 'ai';
import { z } from 'zod';
import { find, names, routerPrompt, task } from '../../overhead/task.js';

export function open({ url }) {
  const model = createOpenAI({ baseURL: url }).chat(task.model);
  const output = Output.object({ schema: z.object({ specialist: z.enum(names) }) });
  const inputSchema = z.object({ id: z.string() });
  const agents = new Map(
    task.specialists.map(({ name, prompt, tool: { name: toolName, description } }) => {
      const tools = { [toolName]: tool({ description, inputSchema, execute: find }) };
      return [name, new ToolLoopAgent({ model, instructions: prompt, tools })];
    }),
  );
  return {
    async turn(prompt, onText) {
      const route = await streamText({ model, system: routerPrompt, prompt, output }).output;
      const { textStream } = await agents.get(route.specialist).stream({ prompt });
      for await (const text of textStream) onText(text);
    },
  };
}
