import { RunnableLambda } from '@langchain/core/runnables';
import { tool } from '@langchain/core/tools';
import { z } from 'zod';

/** @readonly */
export const countWords = tool(({ text }) => text.split(/\s+/).length, {
  name: 'count_words',
  description: 'Counts the words of a text.',
  schema: z.object({ text: z.string().max(80) }),
});

/** It needs no key. Any chat model can take its place, such as `new ChatOllama(...)`. */
export const poet = RunnableLambda.from((messages: { role: string; content: string }[]) => {
  const theme = messages.findLast(({ role, content }) => role === 'user' && content[0] !== '[');
  return `O ${theme?.content ?? 'silence'}, how you shine!`;
});
