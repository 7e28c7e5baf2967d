import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { loadBot, openStore, tool, UsageError } from '../../src/index.ts';
import { folderWith } from '../support/folder.ts';
import { means, talkTo, talkToBot } from '../support/talk.ts';

const BAKERY = 'bots/examples/languages';

/** A bot in English and Spanish. */
function bilingual(yaml: string, es: object, options: Parameters<typeof talkTo>[1] = {}) {
  const indent = /^ *(?=\S)/m.exec(yaml)![0];
  return talkTo(`${indent}languages: [en, es]\n${yaml}`, {
    language: 'es',
    ...options,
    files: { 'locales/es.yml': JSON.stringify(es), ...options.files },
  });
}

describe("the host's language", () => {
  test('holds whatever the user writes', async () => {
    const chat = await talkToBot(BAKERY, { language: 'es' });
    expect((await chat.start()).buttons).toEqual(['Pedir una tarta', '¿Cuándo abren?']);
    expect(await chat.says('I want to buy a cake')).toEqual(['¿De qué sabor la quieres?']);
  });

  test.each(['es-MX', 'ES', 'es_AR'])('%s is served by es', async (language) => {
    const chat = await talkToBot(BAKERY, { language });
    expect((await chat.start()).events.at(-1)).toMatchObject({ type: 'end', language: 'es' });
  });

  test.each(['fr', '', '../es'])('"%s" is refused', async (language) => {
    const bot = await loadBot(BAKERY);
    expect(() => bot.conversation({ language })).toThrow(UsageError);
    expect(() => bot.conversation({ language })).toThrow('It has en and es.');
  });

  test('may be that of a bot without `languages`, which stays as it was', async () => {
    const chat = await talkTo('main: { steps: [bot: Hi] }', { language: 'en-GB' });
    expect((await chat.start()).events.at(-1)).not.toHaveProperty('language');
    expect(chat.conversation.state).not.toHaveProperty('language');
  });

  test('may change while buttons are open, which then still work', async () => {
    const chat = await talkToBot(BAKERY);
    await chat.start();
    for (const text of ['I want a lemon cake', 'Ann', 'yes']) await chat.send(text);
    const { state } = chat.conversation;
    for (const text of ['/click: It is a gift', 'it is a gift', '/click: Es un regalo']) {
      const reply = await chat.bot.conversation({ state, language: 'es' }).send(text);
      expect(reply.messages).toContain('La envolveremos.');
    }
  });

  test('is kept in a store', async () => {
    const location = join(folderWith(), 'conversations.db');
    const bot = await loadBot(BAKERY);
    onTestFinished(() => bot.close());
    const first = await openStore(location, { bots: [bot] });
    await (await first.conversation({ bot: bot.name, id: 'a', language: 'es' })).start();
    await first.close();
    const second = await openStore(location, { bots: [bot] });
    const reply = await (
      await second.conversation({ bot: bot.name, id: 'a' })
    ).send('Order a cake');
    await second.close();
    expect(reply.messages).toEqual(['¿De qué sabor la quieres?']);
  });
});

describe("the user's language", () => {
  async function languageAfter(...messages: string[]) {
    const chat = await talkToBot(BAKERY);
    await chat.start();
    for (const message of messages) await chat.send(message);
    return chat.conversation.state.language?.tag ?? 'en';
  }

  test.each([
    'Hola',
    'quiero una tarta',
    '¿Cuándo abren?',
    'cuando abren',
    'QUIERO UNA TARTA',
    'Tienen algo sin gluten para mi hija?',
  ])('changes at "%s"', async (message) => {
    expect(await languageAfter(message)).toBe('es');
  });

  test.each([
    'ok',
    'no',
    '25',
    '/click: Pedir una tarta',
    'I want a tarta de limón',
    'It is for José de los Santos',
    'ana.para.una@correo.es',
    'Las Vegas',
  ])('stays at "%s"', async (message) => {
    expect(await languageAfter(message)).toBe('en');
  });

  test.each(['María de la Cruz', 'juan de los santos', 'Fresa Limón', 'una tarta'])(
    'stays at the name "%s"',
    async (name) => {
      expect(await languageAfter('I want a lemon cake', name)).toBe('en');
    },
  );

  test.each(['ok', 'no', 'yes please', 'thank you', 'Will Smith', 'Cake of the Day', 'Lemon'])(
    'stays Spanish at "%s"',
    async (message) => {
      expect(await languageAfter('Quiero comprar una tarta', message)).toBe('es');
    },
  );

  test('is told from three others by the packs alone', async () => {
    const chat = await talkTo(`
      languages: [en, es, de, fr]
      main: { steps: [label: again, user, next: again] }`);
    await chat.start();
    for (const [text, tag] of [
      ['Ich möchte bitte meine Karte sperren', 'de'],
      ['Je voudrais savoir où est ma commande', 'fr'],
      ['¿Dónde está mi pedido?', 'es'],
      ['Can you tell me where my parcel is', 'en'],
    ] as const) {
      await chat.send(text);
      expect(chat.conversation.state.language).toEqual({ tag, from: 'user' });
    }
  });

  test('a change is no edit: the task goes on, and asks again in the new language', async () => {
    const chat = await talkToBot(BAKERY);
    await chat.start();
    for (const text of ['I want a lemon cake', 'Ann', 'yes']) await chat.send(text);
    const reply = await chat.send('¿Las tartas llevan frutos secos?');
    expect(reply.warnings).toEqual([]);
    expect(reply.messages).toEqual([
      'Solo la de chocolate lleva frutos secos.',
      'Tu pedido es el número 17. ¿Es un regalo?',
    ]);
    expect(await chat.says('/click: Es un regalo')).toContain('La envolveremos.');
  });

  test('a confirmation takes no yes to words that the user has not seen', async () => {
    const chat = await talkToBot(BAKERY);
    await chat.start();
    for (const text of ['I want a lemon cake', 'Ann']) await chat.send(text);
    const state = chat.conversation.state;
    const reply = await chat.bot.conversation({ state, language: 'es' }).send('sí');
    expect(reply.events.map(({ type }) => type)).not.toContain('tool_call');
    expect(reply.messages.at(-1)).toBe('¿Pido una tarta de Limón para Ann?');
  });
});

describe("values are the author's", () => {
  const SIZES = {
    Small: 'Pequeño',
    Large: 'Grande',
    'Size?': '¿Tamaño?',
    'A ${size}.': 'Uno ${size}.',
  };
  const sized = (arg: string, ask: string) => `
    main:
      args: [${arg}]
      steps:
        - { ask: size, text: Size?, ${ask} }
        - if: size == "Large"
          then: [bot: 'A \${size}.']`;

  describe.each([
    ['an enum', sized('size: { enum: [Small, Large] }', '')],
    ['buttons', sized('size', 'buttons: [Small, Large]')],
    ['choices', sized('size', 'choices: [Small, Large]')],
    [
      'titled choices',
      sized('size', 'choices: [{ title: Small, value: S }, { title: Large, value: Large }]'),
    ],
  ])('of %s', (_, yaml) => {
    test.each(['/click: Grande', 'grande', '2'])('at "%s"', async (answer) => {
      const chat = await bilingual(yaml, SIZES);
      expect(chat.bot.warnings).toEqual([]);
      expect((await chat.start()).buttons).toEqual(['Pequeño', 'Grande']);
      expect(await chat.says(answer)).toEqual(['Uno Grande.']);
      expect(chat.conversation.args.main).toEqual({ size: 'Large' });
    });
  });

  test.each([
    ['${colours}?', 'Verde, Rojo?'],
    ['${list(colours)}?', 'Verde y Rojo?'],
    ['OK?', 'colours: Verde y Rojo\nOK?'],
  ])('the confirmation "%s" shows a list once, by its titles', async (confirm, question) => {
    const chat = await bilingual(
      `
      main:
        args: [colours: { type: array, items: { enum: [Green, Red] } }]
        steps: [ask: colours, { call: book, args: { colours: colours }, confirm: "${confirm}" }]`,
      { Green: 'Verde', Red: 'Rojo' },
      { tools: { book: tool({ signature: 'colours', run: () => true }) } },
    );
    await chat.start();
    expect(await chat.says('verde y rojo')).toEqual([question]);
  });

  test('a list, Handlebars and free text show titles only for members', async () => {
    const chat = await bilingual(
      `
      main:
        args: [colours: { type: array, items: { enum: [Green, Red] } }, name]
        steps:
          - { ask: colours, text: Colours? }
          - { ask: name, text: Name? }
          - bot: \${list(colours)} \${name}
          - bot: '{{colours}} {{name}}'`,
      { Green: 'Verde', Red: 'Rojo', 'Colours?': '¿Colores?', 'Name?': '¿Nombre?' },
    );
    await chat.start();
    await chat.send('verde y rojo');
    expect(await chat.says('Green')).toEqual(['Verde y Rojo Green', 'Verde, Rojo Green']);
    expect(chat.conversation.args.main).toEqual({ colours: ['Green', 'Red'], name: 'Green' });
  });
});

test("claims, retries, fallbacks, phrases and a tool's confirmation are translated", async () => {
  const chat = await bilingual(
    `
    phrases: { yes: Do it }
    main:
      args: [guest_count: integer]
      fallback: Pardon?
      steps:
        - { ask: guest_count, until: guest_count < 5, retry: Too many. }
        - bot: Book it?
        - user
        - if: the user claims "book the table"
          then: [call: book]`,
    {
      'guest count': 'cantidad de invitados',
      'Too many.': 'Demasiados.',
      'Book it?': '',
      'Pardon?': '¿Perdón?',
      'book the table': 'reserva la mesa',
      'Do it': 'Hazlo',
      'Sure?': '¿Seguro?',
    },
    { tools: { book: { confirm: 'Sure?', run: () => true } } },
  );
  expect((await chat.start()).text).toContain('cantidad de invitados');
  expect(await chat.says('9')).toContain('Demasiados.');
  expect(await chat.says('2')).toEqual(['Book it?']);
  expect(await chat.says('zzz')).toContain('¿Perdón?');
  const asked = (await chat.send('reserva la mesa')).events.at(-2);
  expect(asked).toMatchObject({ type: 'confirmation', text: '¿Seguro?', buttons: ['Hazlo', 'No'] });
});

test('a confirmation names its tool and arguments in the language', async () => {
  const chat = await bilingual(
    `
    main:
      steps: [{ call: send_money, args: { to_name: Ann }, confirm: true }]`,
    { 'send money': 'el envío', 'to name': 'para' },
    { tools: { send_money: () => true } },
  );
  expect(chat.bot.warnings).toEqual([]);
  expect((await chat.start()).text).toMatch(/^para: Ann\n.*el envío/);
});

test('a language without a pack takes the stock phrases from its file, and is known by its script', async () => {
  const chat = await talkTo(
    `
    languages: [en, ru]
    main:
      args: [age: integer]
      steps: [user, ask: age]`,
    { files: { 'locales/ru.yml': 'What is the ${arg}?: Укажите ${arg}\nage: возраст' } },
  );
  await chat.start();
  expect(await chat.says('хочу записаться к врачу')).toContain('Укажите возраст');
});

describe('a model', () => {
  const AGENT = `
    main: { type: llm agent, prompt: Be kind. }`;

  test('is told the language', async () => {
    const chat = await bilingual(AGENT, {}, { api: 'openai' });
    chat.model.script('Hola');
    await chat.send('Hi');
    expect(chat.model.requests[0]!.system).toBe('Be kind.\n\nWrite to the user in Spanish.');
  });

  test('is told nothing by a bot without `languages`', async () => {
    const chat = await talkTo(AGENT, { api: 'openai' });
    chat.model.script('Hello');
    await chat.send('Hi');
    expect(chat.model.requests[0]!.system).toBe('Be kind.');
  });

  test('that reads a message is told too, and may give a member by its title', async () => {
    const chat = await talkToBot(BAKERY, { api: 'openai', language: 'es' });
    await chat.start();
    chat.model.script(means('route', { agents: ['order'], args: { 'order.flavour': 'fresa' } }));
    await chat.send('Ponme una de esas rojas');
    expect(chat.model.requests[0]!.system).toContain('Write to the user in Spanish.');
    expect(chat.conversation.args.order).toMatchObject({ flavour: 'Strawberry' });
  });
});
