import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Model, ModelCall, ModelRequest } from '../../engine/ports.ts';
import type { ModelChoice } from '../../program/settings.ts';
import type { RawReply } from '../adapter.ts';
import { answerIn } from '../answer.ts';
import type { Env } from '../endpoint.ts';
import { DEFAULTS } from '../providers.ts';
import { samplingOf } from '../sampling.ts';
import { afterThinking } from '../thinking.ts';
import { fromWire, toWire } from '../wire.ts';
import { lazyModel, type Loaded } from './load.ts';
import { promptFor } from './prompt.ts';
import { apartFromCalls } from './tool-calls.ts';

/** A chat model that runs in this process. */
export function localModel(choice: ModelChoice, env: Env): Model {
  const label = choice.name;
  const withModel = lazyModel(label, 'AutoModelForCausalLM', env);
  const warned = new Set<string>();

  return {
    understands: true,
    complete(request, call) {
      const warn = (text: string): void => {
        if (!warned.has(text)) call.warn(`${label}: ${text}`);
        warned.add(text);
      };
      for (const [name] of samplingOf(choice).filter(([name]) => name !== 'temperature')) {
        warn(`this model takes no \`${name}\`, so it is left out.`);
      }
      const work = { signal: call.signal, warn, progress: call.progress ?? (() => undefined) };
      return withModel(work, async (loaded) => {
        const wire = toWire(request, label);
        const reply = await generate(loaded, wire.request, choice, { ...call, warn });
        const calls = reply.outcome === 'done' ? fromWire(reply.calls, wire.names) : [];
        return { ...reply, calls, text: answerIn(reply.text, request), model: label };
      });
    },
  };
}

async function generate(
  { library, folder, tokenizer, model }: Loaded,
  request: ModelRequest,
  { maxTokens = DEFAULTS.localMaxTokens, temperature = 0 }: ModelChoice,
  { signal, warn, onText }: ModelCall,
): Promise<Omit<RawReply, 'opaque'>> {
  const template = await readFile(join(folder, 'chat_template.jinja'), 'utf8').catch(() => null);
  const prompt = promptFor(request, tokenizer, template, warn);
  const inputs = tokenizer(prompt, { add_special_tokens: false });
  const usage = { input: inputs.input_ids.size, output: 0, cached: 0 };
  const context = model.config.max_position_embeddings || Infinity;
  const room = Math.min(maxTokens, context - usage.input);
  if (room < 1) {
    throw new Error(
      `the conversation is too long for this model (${usage.input} tokens of ${context}). Start a new one, or choose a larger model.`,
    );
  }

  const thinking = afterThinking();
  const reply = apartFromCalls(request.tools, onText);
  const stopper = new library.InterruptableStoppingCriteria();
  let written = '';
  await model.generate({
    ...inputs,
    max_new_tokens: room,
    do_sample: temperature > 0,
    ...(temperature > 0 && { temperature }),
    stopping_criteria: stopper,
    streamer: new library.TextStreamer(tokenizer, {
      skip_prompt: true,
      callback_function: (piece) => {
        const text = thinking.next(piece);
        reply.add(text);
        written += text;
        if (request.stop?.some((word) => written.includes(word))) stopper.interrupt();
      },
      token_callback_function: () => {
        usage.output += 1;
        if (signal.aborted) stopper.interrupt();
      },
    }),
  });
  signal.throwIfAborted();
  reply.add(thinking.rest());
  return { ...reply.end(), outcome: usage.output < room ? 'done' : 'too-long', usage };
}
