import { choiceWords as english, positions as englishPositions } from '../en/choices.ts';
import { defineChoices, type ChoiceWords } from '../values/choice-words.ts';
import { positionReader, type PositionWords } from '../values/positions.ts';

const words: ChoiceWords = {
  refusals:
    'no|nunca|ni|sin|excepto|salvo|tampoco|odio|alergia a|nada de|en vez de|en lugar de|todo menos|todos menos|todas menos|cualquiera menos',
  afterRefusal: 'sino|pero|mejor|yo',
  refusalsAfter: 'no es|no sirve|no me sirve|no quiero',
  refusesAtEnd: 'no',
  functionWords: 'a|y|o|e|de|el|la|en|mi|me|se|es',
  singular: (word) =>
    word
      .replace(/(?<=..)ces$/, 'z')
      .replace(/(?<=...)s$/, '')
      .replace(/(?<=..[dlnrj])e$/, ''),
  fillers: `el la los las lo un una uno unos unas de del al a en con por para mi mis que ese esa este
    esta es si vale bueno pues favor gracias quiero quisiera prefiero elijo gustaria me dame deme
    ponme usa usar mejor tambien solo opcion hoy desde cambia`,
  qualifiers: 'no sin mas menos anti ex',
  contrasts: `quedarme conservar mantener otro otra otros otras despues antes tuve tenia error`,
  praise: 'bien perfecto perfecta funciona queda',
  listEnds: `eso es todo|nada más|nadie más|ya está|nada|nadie|ninguno|ninguna`,
  exceptions: 'pero no|pero sin|excepto|salvo',
  listLead: String.raw`(?:voy|vamos) a \p{L}+[aei]r(?: a)?|invit(?:o|amos) a`,
  and: 'y e',
  or: 'o u',
  all: 'todo todos todas',
  both: 'ambos ambas',
};

const positions: PositionWords = {
  cardinals: 'uno|una dos tres cuatro cinco seis siete ocho nueve diez'.split(' '),
  ordinals: [
    'primero|primera|primer',
    'segundo|segunda',
    'tercero|tercera|tercer',
    ...'cuart quint sext septim octav noven decim'.split(' ').map((stem) => `${stem}o|${stem}a`),
  ],
  fromEnd: ['ultimo|ultima', 'penultimo|penultima'],
  ofTwo: [],
  suffixes: ['º', 'ª', '.º', '.ª', '°', 'o', 'a', 'ro', 'ra', 'do', 'da'],
  nouns: ['opcion', 'numero', 'boton'],
  before:
    'si vale bueno pues el la quiero quisiera prefiero elijo escojo dame deme me quedo con para por favor'.split(
      ' ',
    ),
  after: ['por favor', 'porfa', 'gracias'],
  idiom: /\bun segundo\b/,
};

export const choices = defineChoices(words, english);
export const positionIn = positionReader(positions, englishPositions);
