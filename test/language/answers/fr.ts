/** Answers to "J'envoie 50 euros à Ana depuis le compte épargne ?", with a bar between them. */
export const question = "J'envoie ${amount} euros à ${payee} depuis le compte épargne ?";

export const yeses = `
  oui | Oui. | OUI | Oui ! | ouiii | ouais | si | mais oui | oui merci | Oui, merci beaucoup | oui svp | oui stp
  Oui, s'il vous plaît | oui s’il te plait | d'accord | d’accord | daccord | d accord | Je suis d'accord | bien sûr | bien sur
  exact | exactement | C'est exact | tout à fait | tout a fait | absolument | volontiers | avec plaisir | je confirme | confirmer
  Oui, je confirme | je valide | validez | allez-y | vas-y | Oui, allez-y | on y va | c'est ça | c'est ca | cest ca | c est ca
  Oui, c'est bien ça | c'est correct | c'est bon | C'est bon pour moi | tout est bon | ça marche | ca marche | ça me va
  Cela me convient | Ça me semble parfait | entendu | bien entendu | parfait | C'est parfait, merci | très bien | super | nickel
  impeccable | je veux bien | j'accepte | faites-le | Oui, envoyez | Oui, envoyez-le | Oui, tout de suite | Oui, sans problème
  Oui, vous pouvez y aller | Oui, 50 euros à Ana | Oui, à Ana | ok | ok merci | yes | yes please | That works for me
  Oui. Combien de temps ça prend ? | Oui, merci. Quand arrive-t-il ? | Parfait. Quelle est la référence ?`;

export const nearMisses = `
  si c'est gratuit | oui si c'est gratuit | oui, si possible | si vous voulez | si c'est bon | si c'est correct, oui | oui, s'il le faut
  si c'est à Ana | oui si | si oui | oui, à condition que ce soit gratuit | oui, pourvu que ça arrive | oui, sauf s'il y a des frais
  oui, à moins que | d'accord tant que c'est gratuit | seulement si c'est sûr | ça dépend | oui, mais | oui, sous réserve | oui, sans frais
  oui, demain | oui mais demain | oui, plus tard | oui, tout à l'heure | oui, lundi | oui, après | oui, la semaine prochaine | oui, bientôt
  oui, quand j'aurai mon salaire | oui, quand je vous le dis | oui, dès que possible | oui, une fois payé | oui, mais pas maintenant
  oui, attendez | oui, un instant | ok, je réfléchis | oui, d'abord le solde | pas encore | oui, dans une heure | je vais confirmer
  je pense que oui | je crois | je suppose | peut-être | peut etre oui | sans doute | probablement | mouais | bof | à peu près | presque
  oui ? | oui... | c'est sûr ? | c'est bon ? | est-ce correct | est-ce que c'est bon | oui ou non | oui et non | je sais pas | ah bon
  ah oui | eh bien | oui, je crois | en principe oui | vraiment | j'ai entendu
  oui mais 60 | oui, 60 euros | oui, 500 | oui, cinq euros | oui, à Luc | oui, à moi | oui, envoyez-moi | oui, la moitié | oui, le double
  oui, envoyez tout | oui, en dollars | oui, depuis le compte courant | oui, vers le compte épargne | oui, sur le compte épargne
  oui, de Ana | oui, plutôt 30 | oui, et encore 50 | oui, deux fois | oui, comme hier | oui, moins | oui, plus | oui, sans Ana
  non | non merci | bien sûr que non | absolument pas | pas d'accord | je ne suis pas d'accord | c'est pas ça | ce n'est pas correct
  ça marche pas | ça ne me va pas | ne le faites pas | n'envoyez rien | envoie pas | je confirme pas | jamais | pas du tout | surtout pas
  pas exactement | pas tout à fait | incorrect | inexact | oui, non | oui, annulez | ok, laissez tomber | oui, arrêtez | ok, oubliez
  ça ira | ça va | c'est bon comme ça | c'est tout | merci | bon | bonjour | il y a | je le fais | d'accord, c'est combien ?
  oui, mais c'est combien ? | combien | Oui. Est-ce possible demain ? | Oui. Et si c'était 60 ? | Oui. Pourquoi c'est si cher ?
  Oui. Comment annuler ? | Oui. Que se passe-t-il sinon ? | yes, but tomorrow | yes if it is free | oui 👎`;
