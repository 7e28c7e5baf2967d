import type { RequestRules } from '../requests.ts';

// A line that starts with the name of an English concept adds to that concept.
const ACTIONS = `
  cancel, annuler, résilier
  remove, supprimer, suppression, effacer, enlever
  change, changer, modifier, mettre à jour
  reschedule, reporter, décaler, déplacer
  add, ajouter, créer
  refund, rembourser
  return, retourner, renvoyer, rendre
  exchange, échanger
  block, bloquer, blocage, faire opposition, opposition
  unblock, débloquer`;

const OTHERS = `
  find, chercher, rechercher, trouver
  book, réserver, prendre rendez vous
  buy, acheter, achat, passer commande
  pay, payer, paiement, régler
  transfer, virement, virer, transférer, transfert, envoyer de l'argent
  money, argent, espèces, fonds
  show, montrer, afficher, consulter, voir
  recommend, recommander, conseiller, suggérer
  delivery, livraison, expédition
  parcel, colis, paquet
  lost, perdu, perdue, perdre, perte, égaré
  stolen, volée
  broken, cassé, abîmé, endommagé, défectueux
  problem, problème, souci, panne
  complain, réclamation, plainte, plaindre
  bill, facture
  forgot, oublié
  login, connecter, connexion
  speak, parler
  human, humain, vraie personne, opérateur
  phone, téléphone, portable
  rent, louer
  discount, réduction, remise
  abroad, étranger
  balance, solde, combien d'argent
  open, horaires, ouvert, heures d'ouverture`;

const ASPECTS = `
  cost, coût, coûte, prix, tarif, frais, est gratuit
  how long, combien de temps, délai
  why, pourquoi
  limit, limite, plafond
  what happens, que se passe`;

export const REQUESTS: RequestRules = {
  concepts: { action: ACTIONS, aspect: ASPECTS, other: OTHERS },
  lightWords: `aller aussi autre bien chose demain fait merci possible prendre prochaine quelque semaine très vais`,
  wish: /\b(?:veux|voulons|voudrais|voudrions|aimerais|souhaite|souhaiterais|besoin|je (?:dois|cherche)|(?:pouvez|pourriez) vous|peux tu|aidez moi|il me faut)\b|^(?:svp|merci de)\b/,
  inquiry:
    /^(?:comment|que|quand|où|quel(?:le)?s?|pourquoi|y a)\b|\b(?:savoir|connaître|me dire|expliquer|renseignements?|combien)\b/,
  remark:
    /^(?:quand|avez vous|as tu|qui a)\b|\b(?:a t (?:il|elle)|ont (?:ils|elles)) été\b|^est ce que (?:vous avez|tu as)\b|\b(?:a échoué|est (?:il|elle)(?! possible)|question sur)\b/,
  idioms:
    /\b(?:pourquoi pas|pas de (?:probl[eè]me|souci)|ou (?:pas|non)|n['’]est-ce pas|n['’]importe|(?:ne )?sais pas si)\b/gi,
  avoidance:
    /\b(?:sans|au lieu de|plut[oô]t que|je refuse de|arr[eê]te[rz]? de)\b|[eé]vite[rz]? de\b/gi,
  capitalisesOnlyNames: true,
};
