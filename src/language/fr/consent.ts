import type { ConsentRules } from '../consent.ts';
import type { Lists } from '../pack.ts';
import { INVERSION, YES } from './dialogue-acts.ts';

const VERB = `(?:(?:réserv|command|achet|pay|vir|transfér|lanc|effectu)(?:e|ez|er)|envoie|envoyez|envoyer|paie)`;
const DETAIL = '(?:adresse|téléphone|numéro|prix|total|reçu|référence|détails|nom)';

export const CONSENT: Lists<ConsentRules> = {
  approval: `${YES}, ^(?:si )?si$, ^[oy]$, mais (?:oui|si$|bien sûr), oké, dac, affirmatif, certainement, évidemment, effectivement, en effet, carrément,
    parfait, parfaitement, très bien, ce est (?:bon|bien), tout (?:est )?bon, ^bien$, génial, impeccable, nickel, top, formidable, bonne idée,
    (?:ça|cela) (?:me|nous) (?:va|convient), (?:ça|cela) convient, ça roule, je veux bien, avec plaisir, je (?:accepte|approuve|autorise),
    valide, validez, valider, confirmez, continuez, continuer, procédez, ce est parti, on y va, go, banco, marché conclu,
    (?:fais|faites|faisons) (?:le|ça|cela|donc), on fait (?:comme )?ça, ce est ce que je (?:veux|voulais), ^voilà$`,
  acknowledgement: '(?:ah |bon )?(?:ok|daccord|bien|très bien|entendu|si)(?: et| alors| donc)?',
  harmless: `ah alors beaucoup bien bon ça ce cela cette donc est et gentil informations je la le les madame maintenant merci monsieur
    peux pouvez que remercie semble sont suis svp te tout très tu vous vraiment totalement entièrement réservation commande`,
  harmlessPhrases: `tout de suite, (?:sans|pas de|aucun) (?:problème|souci)s?, (?<=(?:bon|bien|parfait|ok|va|marche|daccord) )pour (?:moi|nous), ^pour moi,
    pour (?:votre|ton) aide, (?<=merci )à vous, pourquoi pas$, y aller, le faire, comme ça`,
  falseFriends: `est ce, ^(?:ah|eh|et) (?:bon|bien|oui|ouais)$, ce est tout$, (?:bon|bien) comme ça, je suis bien, tout à le heure, ${VERB} (?:tout|le tout|moi),
    je (?:le |la |les )?(?:fais|paie|vire|envoie), vraiment$, ^(?:ça|ce|il) semble, (?:je|bien) entendu que, ai entendu, ^ce est ça oui$, comment, bien que, (?:à|pour) (?:elle|lui|eux), ^(?:pouvez|peux|êtes) (?:vous|tu)`,
  doing: `${VERB}(?: le| la| les| ça| cela)?`,
  undoing: `annul\\w+, supprim\\w+, suppression, effac\\w+, retir\\w+, bloqu\\w+, résili\\w+, clôtur\\w+, ferm(?:e|ez|er), arrêt\\w*, renvo\\w+, retourn\\w+,
    oubli\\w+, laiss\\w+, gard\\w+, conserv\\w+, suspend\\w+`,
  conjunctions: 'et, ou',
  roles: 'de, du, depuis, à, au, vers, sur, pour, avec, sans',
  requestForDetail: `(?:(?:et|svp) )*(?:(?:donne|donnez|indiquez) moi|(?:pouvez|pourriez) vous me donner) (?:le|la|les|leur|son) ${DETAIL}`,
  reservation: `si, mais, sauf, condition, pourvu, tant, moins, plus, seulement, uniquement, juste, sans, cependant, toutefois, sinon, abord, avant, après,
    ensuite, demain, dès, lorsque, une fois, attend\\w*, peut être, pense, crois, suppose, dépend, sûre?, vraiment, arnaque, pourquoi, dois, devrais, obligée?,
    se passe, trop, cher, autres?, différente?, mieux, possible, signifie, veut dire, (?:correct|bon|ça)$,
    ou(?! (?:est|sont|se trouve|puis je)), quand(?! (?:est|sera|${INVERSION}))`,
};
