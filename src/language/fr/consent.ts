import type { ConsentRules } from '../consent.ts';
import type { Lists } from '../pack.ts';
import { COURTESY, INVERSION, YES } from './dialogue-acts.ts';

const IT_IS = '(?:(?:ce|tout) est |(?:ça|cela|tout) (?:me )?(?:semble|paraît) )';
const FOR_ME = '(?: pour (?:moi|nous))?';
const GOOD = '(?:parfait|très bien|génial|impeccable|nickel|top|super|formidable)';
const DETAIL = '(?:adresse|téléphone|numéro|prix|total|reçu|référence)';

export const CONSENT: Lists<ConsentRules> = {
  agreement: `${YES}, mais (?:oui|bien sûr), oké, dac, affirmatif, certainement, évidemment, effectivement, en effet, carrément, parfaitement,
    ${IT_IS}(?:tout à fait )?(?:exact|correct), je suis daccord, bien entendu, je (?:approuve|autorise|valide), (?:validez|valider|confirmez) \\.,
    procédez, ce est parti, on y va, vous pouvez y aller, go, banco, marché conclu, on fait (?:comme )?ça, ce est ce que je (?:veux|voulais)`,
  praise: `${IT_IS}?${GOOD}${FOR_ME}, ${IT_IS}(?:bon|bien)${FOR_ME}, tout bon, (?:ça|cela) (?:me|nous) (?:va|convient), (?:ça|cela) convient,
    ça roule, bonne idée, je veux bien, avec plaisir, je accepte, continuez, continuer`,
  acknowledgement: 'daccord, entendu',
  asides: `${COURTESY}, merci (?:à vous|pour (?:votre|ton) aide), je (?:vous|te) remercie, alors, donc, et, maintenant,
    tout de suite, au plus vite, (?:sans|pas de|aucun) (?:problème|souci)s?, pourquoi pas \\.`,
  falseFriends: '^(?:ah|eh|et) (?:oui|ouais)$, ^ce est ça oui$, et$, ^ce est bon merci$',
  typos: 'parfait, exactement, confirme, merci',

  verbs: {
    booking: 'réserv(?:e|ez|er|ation)',
    buying: 'achet(?:e|ez|er), achat',
    ordering: 'command(?:e|ez|er)',
    paying: '(?:pay|vir|transfér)(?:e|ez|er), envoie, envoyez, envoyer, paie, paiement, virement',
    blocking: 'bloqu(?:e|ez|er)',
    cancelling: 'annul(?:e|ez|er)',
  },
  undoing: `annul\\w+, supprim\\w+, suppression, effac\\w+, retir\\w+, bloqu\\w+, résili\\w+, clôtur\\w+, ferm(?:e|ez|er), arrêt\\w*, renvo\\w+, retourn\\w+,
    oubli\\w+, laiss\\w+, gard\\w+, conserv\\w+, suspend\\w+, refus\\w+, signal\\w+`,
  reports: '\\w+(?:ee|ant)',
  orderLead: '(?:vous pouvez|tu peux|je veux)(?: le| la| les)?',
  doing: 'fais, faites, faisons, confirmez, validez, lancez, effectuez',
  things: 'réservation, commande, paiement, virement, argent',
  objects: 'l(?:e|a|es)$, l(?:e|a|es)(?= (?:à|svp|maintenant)), ça, cela, svp, maintenant',
  links: 'le, la, les, mon, ma, cette, à, au, de, du, depuis, vers, sur, pour, avec, et',
  verdicts: `ce est (?:${GOOD}|bon|bien)`,
  roles: 'de, du, depuis, à, au, vers, sur, pour, avec, sans',
  conjunctions: 'et, ou',

  markedQuestion: `(?:et )?(?:(?:à|de|en|dans|sous|ce est) )?(?:combien|quel(?:le)?s?(?! que)), (?:et )?(?:quand|où) ${INVERSION}, (?:et )?où (?:est|sont|se trouve),
    (?:et )?(?:y a t il|avez vous|ça coûte)`,
  question: `(?:et )?(?:combien (?:de temps|ça)|quel(?:le)? est), (?:(?:et|svp) )*(?:(?:donne|donnez|indiquez) moi|(?:pouvez|pourriez) vous me donner) (?:le|la|les|leur|son) ${DETAIL}`,
  sequels: 'et',
  plans: 'je, moi, mon, ma, mes, l[ea]$, l[ea] (?:ce|le|à|demain), ça, utilisez',
  reservation: `^quel(?:le)? \\S+$, si, mais, sauf, condition, pourvu, tant, moins, plus, seulement, uniquement, juste, sans, cependant, toutefois, sinon, autrement, abord, avant, après,
    préalable, ensuite, alors, demain, (?:lun|mar|mercre|jeu|vendre|same)di, dimanche, dès, lorsque, une fois, attend\\w*, peut être, pense, crois, suppose,
    dépend, sûre?, vraiment, arnaque, pourquoi, dois, devrais, obligée?, trop, cher, autres?, différente?, mieux, possible, signifie, veut dire`,
};
