import type { ActRules } from '../dialogue-acts.ts';
import type { Lists } from '../pack.ts';
const A_PERSON =
  '(?:(?:einem|einer|einen|eine|ein|dem|der|den) )?(?:(?:echte|richtige)[nmr]? )?(?:mensch(?:en)?|person|mitarbeiter(?:in)?|berater(?:in)?|jemande[mn]|jemand|kundenservice|kundendienst)';

export const YES = `j, ja, jawohl, jo, jep, jup, (?:na |alles )?klar, genau, richtig, korrekt, (?:das )?stimmt, gerne?,
  einverstanden, in ordnung, natürlich, selbstverständlich, auf jeden fall, (?:ich )?bestätige,
  bestätigen, bestätigt, (?:das )?passt, mach (?:das|es), machen sie (?:das|es)`;
const NO = `nein, nee+, ne, nö, (?:auf )?keinen fall, keinesfalls, niemals, (?:lieber|besser|eher|jetzt|noch|doch|bitte|natürlich|sicher) nicht,
  nicht jetzt, ich (?:glaube|denke|möchte|will) (?:das )?nicht, nichts(?: mehr| weiter)?, sonst nichts,
  das (?:war|wäre|wär|ist) (?:es|alles), kein (?:interesse|bedarf)`;
const CANCEL = `abbrechen, abbruch, (?:brich|brechen sie)(?: das| es)? ab, stopp, halt, beenden, aufhören, hör auf, schluss,
  (?:vergiss|vergessen sie) (?:es|das), (?:lass|lassen sie|lassen wir) (?:es|das)(?: sein| bleiben)?,
  ich habe? es mir anders überlegt, (?:das )?hat sich erledigt`;
export const COURTESY =
  'bitte, danke(?: schön| sehr)?, dankeschön, (?:vielen|besten|herzlichen) dank';
const A_WHILE = '(?:einen|eine|ein paar|zwei|fünf|\\d+) (?:moment|augenblick|sekunden?|minuten?)';
const CAN_YOU = '(?:kannst du|könntest du|können sie|könnten sie|würden sie|könnt ihr)';
const WISH = '(?:will|wollen|möchte|möchten|brauche|brauchen|wünsche|soll|sollen)';
/** What may stand between a verb and its "nicht". */
const FEW_WORDS = `${'(?: \\S+'.repeat(7)}${')?'.repeat(7)}`;

export const ACTS: Lists<ActRules> = {
  yes: { phrases: YES, fillers: `${COURTESY}, sehr` },
  no: { phrases: NO, fillers: `${COURTESY}, ${CANCEL}, ach, für heute, erstmal` },
  cancel: { phrases: CANCEL, fillers: `${COURTESY}, ${NO}, ach, doch, einfach, alles, lieber` },
  greeting: {
    phrases: 'hallo, moin, servus, grüezi, grüß gott, guten (?:morgen|tag|abend), hilfe',
    fillers: 'zusammen, nochmal, schönen, wie geht es(?: dir| ihnen)?',
  },
  farewell: {
    phrases:
      'tschüss?, ciao, (?:auf )?wieder(?:sehen|hören), bis (?:bald|dann), gute nacht, schönen (?:tag|abend)(?: noch)?',
    fillers: `${COURTESY}, nein, gut, und, das (?:war|wäre) (?:es|alles)`,
  },
  thanks: {
    phrases: 'danke, dankeschön, (?:vielen|besten|herzlichen) dank, merci',
    fillers:
      'schön, sehr, dir, ihnen, super, prima, perfekt, gut, alles klar, trotzdem, für (?:die|ihre|deine) hilfe',
  },
  stalling: {
    phrases: `(?:warte|warten sie|gib mir|geben sie mir|nur) ${A_WHILE}, warte, warten sie, (?:einen )?(?:moment|augenblick),
      sekunde, (?:lass|lassen sie) mich (?:kurz )?(?:überlegen|nachsehen|nachdenken), ich (?:schaue?|überlege)(?: kurz)?(?: nach)?, äh+m*`,
    fillers: `${COURTESY}, mal, kurz, noch`,
  },
  help: {
    phrases: `hilfe, menü, optionen, was (?:kannst du|können sie|kann ich)(?: alles| noch)*(?: für mich)?(?: tun| machen| fragen)?,
      (?:wie|wobei|womit) ${CAN_YOU}(?: mir)? helfen, wie funktioniert das, wer (?:bist du|sind sie),
      welche (?:möglichkeiten|optionen) (?:habe ich|gibt es), was (?:du|sie)(?: alles)?(?: tun| machen)? (?:kannst|können),
      wofür (?:bist du|sind sie) da`,
    fillers: `${COURTESY}, hallo, ich brauche, (?:sag|zeig|sagen sie|zeigen sie) mir, hier, denn, und`,
  },
  repeat: {
    phrases: `wiederholen?(?: sie)?, wie bitte, (?:sag|sagen sie) (?:das|es) (?:bitte )?(?:nochmal|noch (?:ein)?mal), hä, was,
      was (?:hast du|haben sie) gesagt, (?:was|wie) war die frage`,
    fillers: `${COURTESY}, entschuldigung, ${CAN_YOU}, das, die frage, nochmal, noch (?:ein)?mal`,
  },
  skip: {
    phrases: `überspringen?, auslassen, keine[rsn]?, nicht nötig, (?:ich habe?|habe? ich) keine[ns]?, leer lassen,
      (?:das )?(?:möchte|will) ich nicht (?:sagen|angeben), (?:keine?|ohne) (?:angabe|notiz|nachricht|kommentar|verwendungszweck)`,
    fillers: `${COURTESY}, nein, einfach, das, die frage`,
  },
  atALoss: {
    phrases: `(?:ich |das )?(?:weiß|verstehe)(?: ich| es| das)? nicht(?: mehr)?, keine ahnung, (?:ich )?bin (?:mir )?nicht sicher,
      (?:ist )?(?:mir )?egal, niemand, (?:ich )?habe? (?:ich|es) vergessen, zurück`,
    fillers: `${COURTESY}, entschuldigung, leider, wirklich`,
  },
  person: {
    phrases: `mit ${A_PERSON} (?:sprechen|reden|schreiben|chatten|verbinden|verbunden werden), ${A_PERSON} sprechen,
      (?:verbinde|verbinden sie) mich (?:bitte )?mit ${A_PERSON},
      (?:einen |ein )?(?:echte[nr] )?(?:mensch(?:en)?|mitarbeiter(?:in)?|berater(?:in)?), kundenservice, kundendienst`,
    fillers: `${COURTESY}, hallo, ich, will, möchte, muss, würde, brauche, gern, gerne, lieber, kann, wie, können sie, kannst du, mich, jetzt, sofort, mal`,
  },
  undo: {
    phrases: `rückgängig(?: machen)?, (?:mach|machen sie) (?:das|es|die änderung) (?:bitte |wieder )*rückgängig,
      (?:lass|lassen sie) es (?:so )?wie (?:es war|vorher), (?:doch|wieder) wie vorher, ich nehme (?:das|es) zurück`,
    fillers: `${COURTESY}, nein, ach, doch, lieber, entschuldigung`,
  },

  negation:
    'nein, nee, nö, nicht, nich, nichts, nix, nie, niemals, niemand, kein(?:e[mnrs]?|s)?, keinesfalls, keineswegs, weder',
  hedge: `vielleicht, eventuell, evtl, womöglich, möglicherweise, vermutlich, wahrscheinlich, später, aber, wenn, falls,
    sofern, sobald, solange, es sei denn, jein`,
  change: `eigentlich, stattdessen, (?:an)?statt, lieber, sondern, ich meinte?, ändern?, ändere, korrigieren?, korrektur,
    falsch, vertippt, vertan, geirrt, daraus, ^(?:nein |ach )*doch(?= )`,
  addition: 'auch, außerdem, zusätzlich, ebenfalls, hinzu, dazu$',
  withdrawal: `^(?:(?:bitte|nein|ach|doch) )*(?:abbrechen|vergiss|vergessen sie), abbrechen$,
    ${WISH}${FEW_WORDS} (?:nicht mehr|doch nicht|doch kein\\w*)`,
  prohibition: `${WISH}${FEW_WORDS} (?:nicht|nichts|kein\\w*), ^(?:(?:bitte|nein|doch|lieber) )*(?:nicht|nichts|niemals|auf keinen fall),
    bitte${FEW_WORDS} (?:nicht|kein\\w*), ^(?!können|haben|sind)\\S+en sie${FEW_WORDS} (?:nicht|nichts|kein\\w*), ^kein\\w* \\S+(?: bitte)?$`,
  replacement: 'stattdessen, ^(?:nein )?(?:doch )?lieber',
  proposal: `wie (?:wäre|wär) es, (?:was ist|wie sieht es) mit, warum nicht, möglich, verfügbar, frei, (?:geht|ginge)(?: es)? auch, ^(?:geht|ginge)`,

  particles: 'und, also, ach, äh, ähm, na, aber, entschuldigung, bitte, übrigens, gut, hallo',
  correctionOpening:
    '(?:nein|nee|ne|nicht|entschuldigung|verzeihung|moment|warte|halt|ups|ach nein|tut mir leid)(?= )',
  refusal: `(?:nein|nee|nö)$, (?:nein|nee|nö) (?:danke|ich|das|nicht|bitte nicht), (?:heute|jetzt|noch|so|bitte|lieber|doch) nicht(?! warten| zögern| vergessen),
    (?:ich|das) (?:will|möchte) (?:das |es |ich )?(?:doch )?nicht(?! warten), das (?:stimmt|passt) nicht, nicht (?!warten|zögern|vergessen|schlecht|übel|wissen)\\S+en$`,
  inquiry: `(?:(?:ab|bis|an|auf|in|mit|um|von|für|zu) )?(?:wann|wo|wohin|woher|wer|wen|wem|warum|wieso|weshalb|welche[mnrs]?|wieviele?)(?! ich| immer| es | sie | du | möglich),
    wie (?:viele?|lange?|hoch|oft|spät|teuer|weit|schnell|ist|sind|kann|geht|lautet|heißt|funktioniert|komme|bekomme),
    was (?:ist|sind|kostet|kosten|bedeutet|heißt|gibt|für|haben|habt|kann|muss|passiert), gibt es, (?:haben sie|habt ihr|bekomme ich|erhalte ich|kostet),
    (?:ist|sind|wird|hat) (?:das|es|der|die), ${CAN_YOU} mir (?:bitte |noch )*sagen, (?:sag|sagen sie) mir, ich (?:möchte|will|würde)(?: gerne?| noch)* wissen`,
  question: `${CAN_YOU}, (?:kann|darf|soll|muss|könnte) (?:ich|man), können wir, geht (?:das|es)`,
};
