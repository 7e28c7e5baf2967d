import type { ActRules } from '../dialogue-acts.ts';
import type { Lists } from '../pack.ts';

// These lists see elided words in full: "j'ai" is "je ai". "S'il vous plaît" is "svp".
const A_PERSON =
  '(?:(?:une?|le|la) )?(?:vraie? )?(?:personne|humain|être humain|agent|conseill(?:er|ère)|opérat(?:eur|rice)|quelqu un|que un|service client)';

export const YES = `oui, ouais, ouaip, daccord, bien sûr, exact, exactement, tout à fait, absolument, volontiers,
  (?:je )?confirme, confirmer, confirmé, (?:allez|vas|allons) y, ce est (?:bien )?(?:ça|cela|exact|correct), ça marche, entendu`;
const NO = `non, nan, pas du tout, (?:absolument|certainement|surtout|plutôt) pas, pas (?:maintenant|question|encore|vraiment), jamais,
  (?:bien sûr|je pense|je crois) que non, je (?:ne )?(?:veux|pense|crois|préfère) pas, rien(?: de autre| de plus)?,
  ce (?:est|sera) tout, ça ira, hors de question`;
const CANCEL = `(?:annule|annuler|annulez|arrête|arrêter|arrêtez)(?: (?:ça|cela|tout))?, quitter, abandonner,
  (?:laisse|laissez|laissons) tomber, (?:oublie|oubliez)(?: ça| cela)?, je ai changé de avis, tant pis`;
export const COURTESY = 'svp, merci(?: beaucoup| bien)?, monsieur, madame';
const A_WHILE = '(?:une?|deux|cinq|quelques|\\d+) (?:petite? )?(?:instant|moment|seconde|minute)s?';
const CAN_YOU =
  '(?:(?:pouvez|pourriez) vous|(?:peux|pourrais) tu|vous (?:pouvez|pourriez)|tu peux)';
/** "Quand arrive-t-il" asks, and "quand il arrive" puts something off. */
export const INVERSION = `(?:\\S+ez vous|\\S+ons nous|\\S+(?: t|[dt]) (?:ils?|elles?|on)|\\S+(?:s|x|ai) (?:je|tu))`;

export const ACTS: Lists<ActRules> = {
  yes: { phrases: `${YES}, ^(?:mais )?si(?= ?$), ^[oy](?= ?$)`, fillers: COURTESY },
  no: {
    phrases: NO,
    fillers: `${COURTESY}, ${CANCEL}, finalement, ah, pour (?:le moment|le instant|aujourd hui)`,
  },
  cancel: { phrases: CANCEL, fillers: `${COURTESY}, ${NO}, en fait, finalement, bon, on` },
  greeting: {
    phrases: 'bonjour, bonsoir, salut, coucou, allô, bjr, aide',
    fillers: 'monsieur, madame, à (?:tous|vous), (?:comment )?ça va, comment allez vous',
  },
  farewell: {
    phrases: 'au revoir, à (?:bientôt|plus), bonne (?:journée|soirée|nuit), adieu, ciao',
    fillers: `${COURTESY}, non, et, ce (?:est|sera) tout`,
  },
  thanks: {
    phrases: 'merci, je (?:vous|te) remercie, ce est gentil',
    fillers:
      'beaucoup, bien, infiniment, mille, à (?:vous|toi), super, parfait, très bien, daccord, quand même, pour (?:tout|(?:votre|ton|le) aide)',
  },
  stalling: {
    phrases: `(?:attends|attendez|(?:donne|donnez|laisse|laissez) moi|juste) ${A_WHILE}, attends, attendez, un (?:instant|moment),
      (?:laisse|laissez) moi (?:réfléchir|voir|vérifier), je (?:réfléchis|vérifie|regarde), euh+`,
    fillers: `${COURTESY}, pardon`,
  },
  help: {
    phrases: `aide, aidez moi, que (?:peux tu|pouvez vous|sais tu|savez vous|puis je) faire, (?:comment|en quoi) ${CAN_YOU} me aider,
      (?:que est )?ce que (?:tu (?:peux|sais)|vous (?:pouvez|savez)|je peux) faire, (?:tu (?:peux|sais)|vous (?:pouvez|savez)) faire quoi,
      comment ça (?:marche|fonctionne), qui (?:es tu|êtes vous), menu, quelles sont (?:mes|les) options,
      (?:tu fais|vous faites) quoi, à quoi (?:tu sers|sers tu|servez vous)`,
    fillers: `${COURTESY}, bonjour, je ai besoin de, (?:dis|dites|montre|montrez) moi, pour moi, ici, de autre`,
  },
  repeat: {
    phrases: `(?:répète|répétez|répéter)(?: ça| la question)?, comment, quoi, hein, vous (?:dites|disiez), je (?:ne )?ai pas entendu,
      que avez vous dit, quelle était la question`,
    fillers: `${COURTESY}, désolée?, excusez moi, ${CAN_YOU}`,
  },
  skip: {
    phrases: `(?:passer|je passe|passons|ignorer|sauter)(?: (?:ça|cette (?:question|étape)))?, aucune?, pas (?:besoin|la peine), je (?:ne )?en ai pas,
      je préfère (?:ne )?pas (?:le dire|répondre), (?:laisse|laissez) vide, (?:pas de|sans|aucune?) (?:note|commentaire|message|préférence|motif)`,
    fillers: `${COURTESY}, non, on peut`,
  },
  atALoss: {
    phrases: `je (?:ne )?(?:sais|comprends|me (?:en )?souviens) (?:pas|plus), (?:je ne ai )?aucune idée, je (?:ne )?suis pas sûre?, chais pas,
      peu importe, ne importe, je ai oublié, retour`,
    fillers: `${COURTESY}, désolée?, vraiment, encore, trop`,
  },
  person: {
    phrases: `(?:parler|discuter|échanger) (?:à|au|avec) ${A_PERSON},
      (?:passe|passez) moi ${A_PERSON}, me passer ${A_PERSON},
      (?:une? )?(?:humain|agent|conseill(?:er|ère)|opérat(?:eur|rice)|vraie personne), service client`,
    fillers: `${COURTESY}, bonjour, je, veux, voudrais, souhaite, aimerais, préfère, puis, peux, pouvez vous, peux tu, est ce que, comment, maintenant, plutôt`,
  },
  undo: {
    phrases: `(?:annule|annulez|annuler) (?:ce|le|la|cette|ma) (?:dernier |dernière )?(?:changement|modification|correction),
      (?:remets|remettez|laisse|laissez)(?: le| la| ça)? comme (?:avant|ce était), (?:reviens|revenez|revenir) en arrière, je retire ce que je ai dit`,
    fillers: `${COURTESY}, non, pardon, en fait, finalement`,
  },

  negation:
    'non, nan, ne, pas, jamais, rien, aucune?, ni, nullement, (?:veux|voulons|souhaite) plus(?! de| que)',
  hedge: `peut être, probablement, sans doute, éventuellement, je suppose, plus tard, mais, si(?= ), sauf, à condition, à moins, pourvu, ça dépend`,
  change: `en fait, plutôt, finalement, au lieu, à la place, je (?:voulais|veux) dire, chang(?:er|ez), modifi(?:e|er|ez), corrig(?:e|er|ez),
    trompée?, erreur, faux, ce est pas ça, tout compte fait`,
  addition: 'aussi, également, en plus',
  withdrawal: `^(?:(?:svp|non|en fait|finalement) )*(?:annul(?:e|ez|er)|oubliez?|(?:laisse|laissez) tomber),
    ne (?:le |en )?(?:veux|souhaite) plus, veux pas (?:ça|continuer)$`,
  prohibition: `(?:veux|voulons|souhaite|voudrais|désire|faut) (?:surtout )?(?:pas|plus|rien|aucune?|jamais), pas besoin,
    ^(?:(?:svp|non|surtout|merci de|prière de) )*(?:ne(?! (?:marche|fonctionne))|pas de), ^\\S+ez (?:pas|rien|jamais),
    ^(?:annule|supprime|bloque|envoie|efface|fais|change|ferme) (?:pas|rien)`,
  replacement: 'à la place(?! de), plutôt(?! que)',
  proposal: `et si, pourquoi pas, que (?:diriez|pensez|dites) vous, possible, disponibles?, disponibilités?, libres?, ^et pour`,

  particles:
    'et, alors, bon, ben, euh, ah, mais, pardon, désolée?, svp, au fait, daccord, bonjour, sinon',
  correctionOpening:
    '(?:non|nan|pas|pardon|désolée?|excusez moi|attends|attendez|oups|ah non)(?= )',
  refusal: `(?:non|nan)$, non (?:merci|je|ce|ça|pas|ne), je (?:ne )?(?:le |en )?(?:veux|souhaite) (?:pas|plus)(?! attendre), je (?:ne )?suis pas daccord,
    pas (?:aujourd hui|cette fois|encore|pour le), ne (?:le|la|les) (?!oubli|retard)\\S+ pas, ne (?:fais|faites) (?:rien|pas ça)`,
  inquiry: `(?:(?:à|de|en|dans|pour|avec|sous|ce est) )?(?:combien|quel(?:le)?s?(?! que)|lequel|laquelle|comment|pourquoi(?! pas)), ce est (?:quoi|quand|où), ça coûte,
    (?:quand|où|qui|que) (?:est|sont|sera|se trouve|en est|${INVERSION}), est ce que(?! (?:vous|tu|je|on) (?:pou|peu)\\w+),
    y a t il, avez vous, ${CAN_YOU} me (?:dire|indiquer), (?:dis|dites) moi, je (?:voudrais|veux|aimerais) savoir`,
  question: `${CAN_YOU}, (?:puis|pourrais|dois) je, (?:peut|pourrait) on, est ce, est il, serait il`,
};
