// One flat graph with no checkpointer: a router, and a model node and a tool node for each specialist.
import { SystemMessage } from '@langchain/core/messages';
import { tool } from '@langchain/core/tools';
import { Command, END, MessagesAnnotation, START, StateGraph } from '@langchain/langgraph';
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt';
import { ChatOpenAI } from '@langchain/openai';
import { z } from 'zod';
import { find, names, routerPrompt, task } from '../../overhead/task.js';

export function open({ url }) {
  const model = new ChatOpenAI({ model: task.model, configuration: { baseURL: url } });
  const router = model.withStructuredOutput(z.object({ specialist: z.enum(names) }));
  const route = async ({ messages }) => {
    const { specialist } = await router.invoke([new SystemMessage(routerPrompt), ...messages]);
    return new Command({ goto: specialist });
  };
  const builder = new StateGraph(MessagesAnnotation)
    .addNode('router', route, { ends: names })
    .addEdge(START, 'router');

  for (const { name, prompt, tool: described } of task.specialists) {
    const tools = [tool(find, { ...described, schema: z.object({ id: z.string() }) })];
    const specialist = model.bindTools(tools);
    builder
      .addNode(name, async ({ messages }) => ({
        messages: await specialist.invoke([new SystemMessage(prompt), ...messages]),
      }))
      .addNode(described.name, new ToolNode(tools))
      .addConditionalEdges(name, toolsCondition, { tools: described.name, [END]: END })
      .addEdge(described.name, name);
  }
  const graph = builder.compile();

  return {
    async turn(content, onText) {
      const input = { messages: [{ role: 'user', content }] };
      for await (const [message, from] of await graph.stream(input, { streamMode: 'messages' })) {
        if (names.includes(from.langgraph_node) && message.text) onText(message.text);
      }
    },
  };
}
