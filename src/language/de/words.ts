import { withoutAccents, type SpellingRules } from '../pack.ts';

export const WORDS: SpellingRules = {
  // "Ü" is also typed as "ue" and as "u".
  fold: (text) =>
    withoutAccents(text.replace(/ß/g, 'ss')).replace(/(?<=[ao]|(?<![aeq])u)e(?=[a-z])/g, ''),
  expandContractions: (text) =>
    text
      .replace(/\b(geht|gibt|mach|passt|stimmt|war|wär|hab|lass|vergiss)['’]?s\b/g, '$1 es')
      .replace(/\bja{2,}\b/g, 'ja'),
  stopWords: `aber als am an auch auf aus bei bin bitte brauche da dann das dass dein deine dem den denn der
    des dich die diese diesem diesen dieser dieses dir doch du ein eine einem einen einer eines er es
    etwas euch für gern gerne gibt hab habe haben hallo hat hätte ich ihnen ihr ihre ihrem ihren im in ins
    ist kann kannst können könnte könnten mal man mein meine meinem meinen meiner meines mich mir mit
    möchte möchten muss nach ob oder sein sich sie sind so soll über um und uns unser unsere vom von wann
    war was welche welchen welcher welches wenn wer werden wie will wir wird wo wollen würde zu zum zur`,
  requestWords: 'nutzer benutzer kunde hilfe helfen',
  endings: [
    /^ge(?=.{3,}t$)/,
    /(?<=...)(?:ung(?:en)?|e[mnrs]|e|(?<!s)s)$/,
    /(?<=...)(?:(?<=[dt])et|(?<=[^aeiout])t)$/,
    /(?<=...)(?:ier|er|o)$/,
    /(?<=..[^aeiout])t$/,
  ],
  homographs: 'um+ also fast her listen man see was will',
};
