import type { FrameRules } from '../frames.ts';
import type { Lists } from '../pack.ts';
import { COURTESY } from './dialogue-acts.ts';

const WANT =
  '(?:je (?:veux|voudrais|aimerais|souhaite|préfère|prends|choisis|vais prendre)|(?:donnez|mettez) moi|il me faut)';

export const FRAMES: Lists<FrameRules> = {
  filler: `à ah ai aimerais aller alors appelle au aussi aux avec avez avoir ben besoin bien bon bonjour bonsoir ça ce cela ces cet cette
    cherche chez daccord dans de depuis des désolé désolée dire donc du elle en est et être euh faire fait faut finalement habite ici il ils je
    jusqu la le les leur lui ma me merci mes moi mon nom non nos notre nous on oui par pardon parfait peux plutôt pour pourriez pouvez
    préfère prendre prends puis que qui sa salut se sera serait ses sommes son sont souhaite suis sur svp te tu un une vais vers veux
    voilà votre voudrais voulais vous y
    ville endroit jour heure numéro personne personnes
    réserver réservation acheter commander changer changez envoyer envoie envoyez payer virer partir pars partant arriver revenir
    voyager voir manger voyage disponible
    plaisir sûr sûre volontiers entendu exact exactement ouais prêt prête content contente intéressé intéressée`,
  qualifiers: `an année après assez aucun aucune aujourd hui autre autres avant beaucoup bientôt chaque cher comme combien déjà demain demi dernier
    dernière encore entre environ grand hier jamais jours loin maintenant mais maison matin même midi moins mois moitié ne ni nouveau nouvelle nuit
    ou pas pendant petit peu peut plus premier première près presque prochain prochaine quand rien sans sauf semaine seulement si soir sous tard tôt
    toujours tous tout toute très trop fois
    lundi mardi mercredi jeudi vendredi samedi dimanche ami amie mère père frère soeur`,
  nameLinks: 'des les sur sous en aux et',

  courtesy: COURTESY,
  leadIn: `svp, merci, bonjour, bonsoir, salut, oui, ouais, bien sûr, daccord, non, euh, alors, pardon, désolée?, en fait, plutôt, de, depuis, à, pour, vers, en,
    je (?:me appelle|suis|habite|pars|vais|viens|voulais dire), (?:il|elle) se appelle, (?:mon|son|le) (?:prénom|nom)(?: de famille)? (?:ce )?est,
    au nom de, (?:moi )?ce est, appelez moi, ${WANT}(?: une?| du| des)?`,
  closing:
    'svp, merci(?: beaucoup)?, alors, plutôt, (?:ce )?(?:est|sera|serait) (?:bien|parfait), (?:ça )?me (?:va|convient), si possible, je pense, à le appareil',
  copula:
    'le, la, les, un, une, mon, ma, mes, son, sa, notre, est, ce est, sont, était, sera, se appelle, nommée?, nom, juste',
  possession: '(?:mon|ma|son|sa|notre|le|la) (\\S+)(?: de)?(?: \\S+)? (?:est|sont|était)',

  kinds: {
    prose: `commentaires?, remarques?, avis, motif, raison, pourquoi, problèmes?, réclamation, décrivez, décrire, texte, objet, libellé,
      demande, passé, expliquez, réponse`,
    code: 'adresse, rue, numéro, identifiant, clé, fichier',
    name: 'nom, prénom, appelez, appelles?, titre, chanson, livre, entreprise, société, marque, équipe',
    venue: 'magasin, boutique, clinique',
    person:
      'qui, destinataire, bénéficiaire, expéditeur, personne, client, titulaire, artiste, auteur, médecin',
    place: 'lieu, endroit, origine, gare, aéroport, agence, ^(?:de )?où',
    city: 'ville, commune, pays, quartier',
    category: 'catégorie, sorte, couleur, thème, parfum',
    headcount:
      'personnes, convives, invités, couverts, adultes, passagers, voyageurs, places, billets',
    money: 'montant, prix, coût, somme, argent, paiement',
  },
  roles: {
    start: 'depuis, origine, provenance, expéditeur, début, de où',
    end: 'destinataire, bénéficiaire, fin, retour, revenir, reviens, jusqu',
    departure: 'partir, pars, partez, partons, partant',
    arrival: 'arrivée',
  },
  directions: { start: 'de, du, depuis', end: 'à, au, vers, sur' },
  cues: {
    changedTo:
      '(?:chang\\w+|modifi\\w+|corrig\\w+|remplac\\w+)(?! .*depuis)(?: \\S+)* (?:à|en|pour|par)',
    inPlace: 'à, en, dans, près de, ville de',
    atVenue: 'chez, au',
    forPerson: 'à, pour, avec, nom de, appelle, suis',
    byPerson: 'par',
    with: 'avec, veux, voudrais, ajoutez?',
    without: 'sans, pas de, enlevez?',
    denied:
      '(?:pas|non pas)(?: à| au| de| pour| en| depuis)?, au lieu d[eu], à la place d[eu], plutôt que, sauf',
  },
  suffixes: {
    people:
      'personnes?, convives, invités, couverts, adultes?, passagers?, voyageurs?, places?, billets?',
    measure: '(?:seconde|heure|jour|nuit|semaine|année|étoile)s?, ans, mois, fois, pour cent',
    rejected: '(?:ce )?est trop, ne (?:est|va|me va|convient) pas',
  },
  adjustments: {
    more: '# (?:\\S+ )?(?:de plus|en plus|supplémentaires?), (?:r?ajout\\w+(?: en)?|encore) #',
    fewer: '# (?:\\S+ )?(?:de|en) moins, (?:enlèv\\w+|retir\\w+)(?: en)? #',
  },
};
