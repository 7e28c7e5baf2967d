import { own } from '../../json/json.ts';
import type { AuthoredText, ExitStep } from '../language.ts';
import { wordSet } from '../words.ts';

const NUMBERS: Record<string, number> = {
  'half a': 0.5,
  'half an': 0.5,
  a: 1,
  an: 1,
  one: 1,
  two: 2,
  three: 3,
  four: 4,
  five: 5,
  ten: 10,
  fifteen: 15,
  twenty: 20,
  thirty: 30,
  sixty: 60,
};
const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600 };

const DELAY = new RegExp(
  String.raw`\bafter\s+(?:(?:another|a further|an additional)\s+)?` +
    String.raw`(\d+(?:\.\d+)?|${Object.keys(NUMBERS).join('|')}|another)\s*(?:more\s+)?` +
    String.raw`(s|secs?|seconds?|mins?|minutes?|hours?)\b`,
  'gi',
);
const QUOTED = /"[^"]*"|“[^”]*”|(?<!\p{L})'.*?'(?!\p{L})/gsu;
const ENDS = /(?<!(?:not|n['’]t|never) )\b(?:leave|end|exit|terminate|goodbye|hang up)\b/i;
/** An order to end that follows the words to say: "...: Bye for now. Then leave." */
const TRAILING_ORDER =
  /(?:(?<=[.?!])\s+(?:and\s+)?(?:then\s+)?|,?\s+(?:and\s+)?then\s+)(?:leave|end|exit|terminate)\b[^.?!]*\.?\s*$/i;

const DISTINGUISHING = wordSet('to from in into on how what when where who');

export const authored: AuthoredText = {
  parseExitPolicy,
  isAsking: (sentence) => /[?？؟]|:\s*$|\b(?:please|tell me|enter)\b/i.test(sentence),
  isDistinguishing: (word) => DISTINGUISHING.has(word),
};

function parseExitPolicy(prose: string): ExitStep[] {
  // Text in quotes is what the bot says, so it is never read as an order.
  const orders = prose.replace(QUOTED, (quoted) => '"'.repeat(quoted.length));
  const delays = [...orders.matchAll(DELAY)];
  // In 'Leave after 30 seconds.' the order comes before its delay.
  const starts = delays.map(({ index }, at) => {
    const previous = delays[at - 1];
    const from = previous ? previous.index + previous[0].length : 0;
    const sentence = /^[^]*[.?!;\n]\s*/.exec(orders.slice(from, index))?.[0].length;
    return sentence === undefined && previous ? index : from + (sentence ?? 0);
  });
  return delays.map(([, amount = '', unit = ''], at) => {
    const count =
      Number(amount) || (own(NUMBERS, amount.toLowerCase()) ?? (/\d/.test(amount) ? 0 : 1));
    const seconds = count * (own(SECONDS, unit.charAt(0).toLowerCase()) ?? 1);
    const [start, end] = [starts[at], starts[at + 1]];
    return { seconds, ...actionOf(prose.slice(start, end), orders.slice(start, end)) };
  });
}

function actionOf(clause: string, orders: string): Omit<ExitStep, 'seconds'> {
  const quoted = clause.match(QUOTED)?.[0];
  if (quoted !== undefined) return { say: quoted.slice(1, -1), ends: ENDS.test(orders) };
  const colon = clause.search(/[:：]/);
  const before = colon < 0 ? clause : clause.slice(0, colon);
  const after = colon < 0 ? '' : clause.slice(colon + 1).trim();
  // "After 30 seconds: leave." gives an order, not words to say.
  if (/^(?:then )?(?:leave|end|exit|terminate)(?: the \w+)?\.?$/i.test(after))
    return { ends: true };
  const say = after.replace(TRAILING_ORDER, '');
  return { ...(say !== '' && { say }), ends: ENDS.test(before) || say !== after };
}
