import { choiceWords as english, positions as englishPositions } from '../en/choices.ts';
import { defineChoices, type ChoiceWords } from '../values/choice-words.ts';
import { positionReader, type PositionWords } from '../values/positions.ts';

const words: ChoiceWords = {
  refusals:
    'pas|non|jamais|ni|sans|sauf|aucun|aucune|au lieu de|au lieu du|plutôt que|déteste|allergique',
  afterRefusal: 'mais|plutôt|je',
  refusalsAfter: "n'est pas|ne va pas|ne convient pas|ne me convient pas",
  refusesAtEnd: 'non',
  functionWords: 'a|à|l|d|j|de|le|la|en|et|ou|on',
  singular: (word) => word.replace(/(?<=..[^e])aux$/, 'al').replace(/(?<=...)[sx]$/, ''),
  fillers: `le la les l un une de du des d au aux a en dans sur avec pour mon ma mes ce cet cette celui
    celle je j c est veux voudrais prends prendre prefere choisis vais aimerais oui merci s il vous te
    plait svp plutot aussi seulement option depuis vers`,
  qualifiers: 'non pas sans plus moins anti ex',
  contrasts: `garde garder conserver autre autres apres avant avais erreur`,
  praise: 'bien bon bonne parfait parfaite marche reste',
  listEnds: `c'est tout|ce sera tout|rien d'autre|personne d'autre|rien|personne|aucun|aucune`,
  exceptions: 'mais pas|mais sans|sauf',
  listLead: String.raw`j'(?:invite|apporte|amène)|nous (?:invitons|apportons)|je vais \p{L}+er`,
  and: 'et',
  or: 'ou',
  all: 'tout tous toutes',
  both: 'deux',
};

const positions: PositionWords = {
  cardinals: 'un|une deux trois quatre cinq six sept huit neuf dix'.split(' '),
  ordinals: `premier|premiere deuxieme|second|seconde troisieme quatrieme cinquieme sixieme septieme
    huitieme neuvieme dixieme`.split(/\s+/),
  fromEnd: ['dernier|derniere', 'avant dernier|avant derniere'],
  ofTwo: [],
  suffixes: ['er', 're', 'ere', 'e', 'eme'],
  nouns: ['option', 'numero', 'choix', 'bouton', 'n°'],
  before: "oui ok je prends veux voudrais choisis prefere vais prendre le la l' pour".split(' '),
  after: ["s'il vous plait", "s'il te plait", 'svp', 'stp', 'merci'],
  idiom: /\bune seconde\b/,
};

export const choices = defineChoices(words, english);
export const positionIn = positionReader(positions, englishPositions);
