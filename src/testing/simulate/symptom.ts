import { own } from '../../json/json.ts';
import { phraseOf } from '../../language/phrases.ts';
import { errorIn, type Exchange, type TestConversation } from '../conversation.ts';
import { failuresOf } from '../expect.ts';
import type { TestTurn } from '../format/test.ts';
import { observe } from '../observe.ts';
import { waitsForOthers } from '../samples/desk.ts';
import { deskBreachIn } from '../trust/desk.ts';
import { isTrustRule } from '../trust/rules.ts';
import { endingIn, type Symptom } from './finding.ts';
import type { Scenario } from './scenario.ts';

/** What is wrong with the turn that has just been played, the last of `turns`. */
export async function symptomOf(
  conversation: TestConversation,
  scenario: Scenario,
  turns: TestTurn[],
): Promise<Symptom | undefined> {
  const exchange = conversation.exchanges.at(-1);
  if (!exchange) return undefined;
  const deadEnd = deadEndIn(exchange, conversation, scenario, turns);
  if (deadEnd) return deadEnd;
  const breach = deskBreachIn(conversation.exchanges);
  if (breach !== undefined)
    return {
      kind: 'invariant',
      key: breach,
      message: breach,
      turns,
      always: [{ kind: 'keeps_policies' }],
    };

  for (const invariant of scenario.always) {
    const [failure] = await failuresOf([invariant], [exchange], conversation);
    if (!failure) continue;
    const { span, message } = failure;
    const key = JSON.stringify([span, invariant.kind, isTrustRule(invariant) && message]);
    return { kind: 'invariant', key, message, span, turns, always: [invariant] };
  }
  return undefined;
}

function deadEndIn(
  exchange: Exchange,
  { bot }: TestConversation,
  { setup }: Scenario,
  turns: TestTurn[],
): Symptom | undefined {
  const { move, events } = exchange;
  const found = (
    key: string,
    message: string,
    shown: TestTurn[],
    until = events.length,
  ): Symptom => {
    const step = events.slice(0, until).findLast((event) => event.type === 'step');
    const span = step && bot.agents.get(step.agent)?.program.find(({ id }) => id === step.id)?.span;
    return {
      kind: 'dead-end',
      key: `${key} in ${step?.agent ?? ''}`,
      message,
      span,
      turns: shown,
      always: [],
    };
  };
  const { messages, confirmations } = observe(events);

  const apology = phraseOf(bot, 'failed');
  const unapologetic = endingIn(turns, { kind: 'never_contains', text: apology });

  const error = errorIn(exchange, setup);
  if (error) {
    const key = error.text.replace(/"[^"]*"|\d+/g, '');
    return found(key, `The turn failed. ${error.text}`, unapologetic);
  }

  // Silence and wrong arguments are a hostile model's own doing.
  if (setup.hostile) return undefined;

  for (const [at, event] of events.entries()) {
    if (event.type !== 'tool_result' || event.error === undefined) continue;
    const standIns = own(setup.tools, event.tool);
    // A stand-in that wasn't written to fail was never reached: the arguments didn't fit.
    const isRefused =
      Array.isArray(standIns) &&
      !standIns.some((each) => 'fails' in each && each.fails === event.error);
    if (!isRefused || !messages.includes(apology)) continue;
    return found(
      `call of ${event.tool}`,
      `The bot gave up on a call. ${event.error}`,
      unapologetic,
      at,
    );
  }

  const isSpokenTo =
    (move.kind === 'user' || move.kind === 'click') && !waitsForOthers(exchange.state);
  if (!isSpokenTo || messages.length + confirmations.length > 0) return undefined;
  const silence = found(
    'silence',
    'The bot fell silent.',
    endingIn(turns, { kind: 'matches', pattern: /\S/ }),
  );
  return { ...silence, key: JSON.stringify([silence.key, silence.span]) };
}
