import type { Json } from '../../../json/json.ts';
import { inputFor } from '../../../runtime/input.ts';
import { listAt, payloadOf, textAt, valueAt } from '../payload.ts';
import { turnOfButton } from '../replies.ts';
import type { Arrival, Posted } from '../service.ts';

export function read({ body }: Posted): Arrival[] {
  const payload = payloadOf(body.toString());
  if (textAt(payload, 'object') !== 'page') return [];
  return listAt(payload, 'entry')
    .flatMap((entry) => listAt(entry, 'messaging'))
    .sort((first, second) => timeOf(first) - timeOf(second))
    .flatMap((event) => {
      // A user has a different id on each page, so it names the place too.
      const user = textAt(event, 'sender.id');
      const input = inputOf(event);
      if (!user || !input) return [];
      const id =
        textAt(event, 'message.mid') ?? textAt(event, 'postback.mid') ?? `${timeOf(event)}`;
      return [{ conversation: user, address: { id: user }, id, input }];
    });
}

function timeOf(event: Json): number {
  return Number(valueAt(event, 'timestamp')) || 0;
}

/** Nothing for an echo, a receipt, an edit or a reaction. */
function inputOf(event: Json): Arrival['input'] | undefined {
  if (valueAt(event, 'message.is_echo') === true) return undefined;
  const value = textAt(event, 'message.quick_reply.payload') ?? textAt(event, 'postback.payload');
  if (value && turnOfButton(value) !== undefined) return { kind: 'button', value };
  if (value && /^(?:get[-_ ]?started|\/init)$/i.test(value)) return inputFor('/init');

  const text = textAt(event, 'message.text') ?? textAt(event, 'postback.title') ?? '';
  const images = listAt(event, 'message.attachments')
    .filter((each) => textAt(each, 'type') === 'image')
    .flatMap((each) => textAt(each, 'payload.url') ?? [])
    .filter((url) => url.startsWith('https://'));
  return text.trim() === '' && images.length === 0 ? undefined : inputFor(text, images);
}
