import type { ModelCall, ModelReply, ToolOffer, ToolRequest } from '../../engine/ports.ts';
import { isJsonObject, parseJson } from '../../json/json.ts';

const OPEN = '<tool_call>';
const TAGGED = /<tool_call>([^]*?)(?:<\/tool_call>|$)/g;

/**
 * Streams a reply's words and holds back its calls: JSON in `<tool_call>` tags, as Qwen writes
 * them, or as the whole reply, as Llama does.
 */
export function apartFromCalls(
  tools: ToolOffer[],
  onText: ModelCall['onText'],
): { add(piece: string): void; end(): Pick<ModelReply, 'text' | 'calls'> } {
  let written = '';
  let shown = 0;
  const show = (text: string): void => {
    if (text.length > shown) onText?.(text.slice(shown));
    shown = Math.max(shown, text.length);
  };

  return {
    add(piece) {
      written += piece;
      show(tools.length > 0 ? surelyWords(written) : written);
    },
    end() {
      const tagged = [...written.matchAll(TAGGED)].map(([, json = '']) => json);
      const found = tagged.length > 0 ? tagged : [written];
      const calls = tools.length > 0 ? found.flatMap(callsIn) : [];
      const words = tagged.length > 0 ? written.replace(TAGGED, '') : '';
      const text = calls.length > 0 ? words : written;
      show(text);
      return { text, calls };
    },
  };
}

function surelyWords(written: string): string {
  if (/^\s*([{[]|$)/.test(written)) return '';
  const [words = ''] = written.split(OPEN);
  const last = words.lastIndexOf('<');
  return last >= 0 && OPEN.startsWith(words.slice(last)) ? words.slice(0, last) : words;
}

function callsIn(json: string): ToolRequest[] {
  const value = parseJson(json);
  return (Array.isArray(value) ? value : [value]).flatMap((call) => {
    if (!isJsonObject(call) || typeof call.name !== 'string') return [];
    const args = call.arguments ?? call.parameters;
    if (args === undefined) return [];
    const written = typeof args === 'string' ? args : JSON.stringify(args);
    return [{ id: '', name: call.name, arguments: written }];
  });
}
