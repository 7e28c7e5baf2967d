import type { React } from '../../../program/react.ts';
import type { Model, ModelCall, ModelReply, ModelRequest } from '../../ports.ts';
import { grammarOf, parseStep, parseToolCall, withoutCodeFence, type Grammar } from './parse.ts';
import { NO_TOOL, REACT_PROVIDER, textRequest } from './prompt.ts';

/** An unfinished line this short may still become a label, so it is not streamed yet. */
const MAX_LABEL_LENGTH = 32;

/** Lets a model that can only write text call tools, by the ReAct format. */
export function withReact(model: Model, react: React): Model {
  const grammar = grammarOf(react);
  const asSent = (request: ModelRequest): ModelRequest =>
    involvesTools(request) ? textRequest(request, react) : request;

  async function complete(request: ModelRequest, call: ModelCall): Promise<ModelReply> {
    if (!involvesTools(request) || !model.understands) return model.complete(asSent(request), call);
    const stream = call.onText && answerStream(grammar, call.onText);
    const sent = await model.complete(asSent(request), { ...call, onText: stream?.add });
    const { outcome, usage, text: raw } = sent;
    const reply: ModelReply = { text: '', calls: [], outcome, model: sent.model, usage, raw };

    const step = parseStep(raw, grammar);
    if (step.kind === 'answer') {
      stream?.end(step.text);
      return { ...reply, text: request.answer ? withoutCodeFence(step.text) : step.text };
    }
    if (outcome !== 'done') return reply;
    // An incomplete step is a round like any other, so `max_steps` limits the reminders too.
    const asked =
      step.kind === 'tool'
        ? parseToolCall(step.tool, step.input, request.tools)
        : { id: 'step', name: NO_TOOL, arguments: '{}' };
    return { ...reply, calls: [asked], opaque: { provider: REACT_PROVIDER, data: step.written } };
  }

  return { understands: model.understands, asSent, complete };
}

function involvesTools({ tools, messages }: ModelRequest): boolean {
  return tools.length > 0 || messages.some(({ role }) => role === 'tool');
}

/** Passes on the final answer as it is written, and nothing else. */
function answerStream(
  grammar: Grammar,
  onText: (delta: string) => void,
): { add: (delta: string) => void; end: (answer: string) => void } {
  let [written, shown] = ['', ''];
  const show = (answer: string): void => {
    if (answer === shown || !answer.startsWith(shown)) return;
    onText(answer.slice(shown.length));
    shown = answer;
  };
  const add = (delta: string): void => {
    written += delta;
    const lineStart = written.lastIndexOf('\n') + 1;
    const isSettled = written.length - lineStart > MAX_LABEL_LENGTH;
    const step = parseStep(isSettled ? written : written.slice(0, lineStart), grammar);
    if (step.kind === 'answer' && step.isLabelled) show(step.text);
  };
  return { add, end: show };
}
