import { withoutAccents, type SpellingRules } from '../pack.ts';

/** Only its accent tells "payé", paid, from the order "paye". */
const DONE = /(?<!\p{L})(?:pay|vir|annul|bloqu|réserv|command|achet)é(?!\p{L})/giu;

export const WORDS: SpellingRules = {
  fold: (text) => withoutAccents(text.replace(/œ/g, 'oe')),
  expandContractions: (text) =>
    text
      .replace(/\bs['’ ]?il[ -](?:vous|te)[ -]pla[iî]t\b|\bstp\b|\bs\.v\.p\b/g, 'svp')
      .replace(/\bd['’ ]?acc(?:ord)?\b/g, 'daccord')
      .replace(/\bs['’](?=ils?\b)/g, 'si ')
      // An elided word gets its vowel back, also where a space stands for the apostrophe.
      .replace(/(?<![\p{L}\p{N}'’])([cdjlmnst]|qu)(?:['’]| (?=[aeéèêiouhy]\p{L}))/gu, '$1e ')
      .replace(/(?<!\p{L})(?:([cn])(?=est\b)|(j)(?=ai\b|aimerais\b|veux\b|sais\b))/gu, '$1$2e ')
      .replace(/\boui{2,}\b/g, 'oui'),
  respellAnswer: (text) => text.replace(DONE, 'déjà $&'),
  stopWords: `à ai aimerais au aux avec avez avoir besoin bonjour ça ce cela ces cet cette comment dans de des
    dois du elle en est et êtes être faire faut il ils je la le les leur lui ma mais me mes moi mon nos
    notre nous on ont ou par peut peux pour pourrais pourriez pouvez puis quand que quel quelle quelles
    quels qui quoi sa se ses si son sont souhaite souhaiterais suis sur svp ta te tes ton tu un une
    veut veux vos votre voudrais voulez vous y`,
  requestWords: 'utilisateur client aide aider',
  endings: [
    /(?<=...)(?:ons|[sx])$/,
    /(?<=...)(?:(?:ic)?ati(?:on)?|i?ement|ais(?:on)?|age|ant|i?e[rz]|ir|i?ee?|ai|i|on)$/,
    /(?<=...)er$/,
  ],
  homographs: 'y si sí comments? nice plus suits?',
};
