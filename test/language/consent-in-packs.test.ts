import { describe, expect, test } from 'vitest';
import { tool } from '../../src/index.ts';
import { talkTo } from '../support/talk.ts';
import * as de from './answers/de.ts';
import * as es from './answers/es.ts';
import * as fr from './answers/fr.ts';

const answersIn = (table: string) => table.trim().split(/\s*[|\n]\s*/);

/** The answers that make the tool run. Each gets a conversation of its own. */
async function confirming(locale: string, question: string, answers: string[], name = 'pay') {
  const { bot } = await talkTo(
    `
    config: { locale: ${locale} }
    main:
      args: [amount: { type: number, default: 50 }, payee: { type: string, default: Ana }]
      steps:
        - call: ${name}
          confirm: ${JSON.stringify(question)}
        - bot: RAN`,
    { tools: { [name]: tool({ signature: 'amount, payee', run: () => 'ok' }) } },
  );
  const confirmed: string[] = [];
  for (const answer of answers) {
    const conversation = bot.conversation();
    await conversation.start();
    if ((await conversation.send(answer)).messages.includes('RAN')) confirmed.push(answer);
    conversation.close();
  }
  return confirmed;
}

describe.each(Object.entries({ es, de, fr }))('in %s', (locale, table) => {
  test('every yes confirms', async () => {
    const yeses = answersIn(table.yeses);
    const confirmed = await confirming(locale, table.question, yeses);
    expect(yeses.filter((yes) => !confirmed.includes(yes))).toEqual([]);
  });

  test('no near miss confirms', async () => {
    expect(await confirming(locale, table.question, answersIn(table.nearMisses))).toEqual([]);
  });
});

test.each([
  [
    'es',
    '¿Desea cancelar el pedido 12?',
    'sí, cancélalo | Sí, cancelar | sí, cancela el pedido',
    'sí, envíalo | sí, mantenlo | sí, déjalo | no lo canceles | sí, el 13',
  ],
  [
    'de',
    'Möchten Sie die Bestellung 12 vom letzten Montag wirklich stornieren?',
    'ja, stornieren | Ja, stornieren Sie die Bestellung | ja, storniere es',
    'ja, schicken Sie es | ja, bestellen | ja, behalten | bitte nicht stornieren | ja, die 13',
  ],
  [
    'fr',
    'Voulez-vous annuler la commande 12 ?',
    'oui, annulez-la | Oui, annuler | oui, annule la commande',
    "oui, envoyez-la | oui, gardez-la | n'annulez pas | annule pas | oui, la 13",
  ],
])(
  'in %s, only the verb of the question agrees to "%s"',
  async (locale, question, yeses, others) => {
    const answers = answersIn(`${yeses} | ${others}`);
    expect(await confirming(locale, question, answers, 'cancel_order')).toEqual(answersIn(yeses));
  },
);
