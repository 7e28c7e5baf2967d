import type { ConsentRules } from '../consent.ts';
import type { Lists } from '../pack.ts';
import { COURTESY, YES } from './dialogue-acts.ts';

const IT_IS =
  '(?:(?:das|es|die (?:angaben|daten)) (?:ist|sind|klingt|wäre) |klingt |ist )?(?:(?:alles|so|sehr|ganz|völlig|vollkommen) )*';
const FOR_ME = '(?: so)?(?: für mich| mir| uns)?';
const GOOD =
  '(?:gut|prima|perfekt|wunderbar|ausgezeichnet|bestens|toll|klasse|spitze|top|super|ok|okay)';
const DETAIL = '(?:adresse|telefonnummer|nummer|preis|summe|beleg|quittung|referenz)';

export const CONSENT: Lists<ConsentRules> = {
  agreement: `${YES}, jap, jawoll, freilich, sicher(?:lich)? \\., aber (?:ja|klar|gerne?|natürlich|sicher), absolut, definitiv, unbedingt, exakt,
    ${IT_IS}(?:richtig|korrekt)${FOR_ME}, (?:das |alles )?stimmt${FOR_ME}, (?:ganz )?genau(?: so| die| das)?, sehr gerne?, so ist es,
    ich bin (?:damit )?einverstanden, (?:ich )?stimme zu, abgemacht, genehmigt, freigeben, geht klar, von mir aus, meinetwegen,
    los \\., leg los, legen sie los, (?:los|auf) geht es, nur zu, so machen(?: wir (?:das|es))?, machen wir(?: so)?`,
  praise: `${IT_IS}in ordnung${FOR_ME}, (?:das |alles )?passt${FOR_ME}, bitte (?:machen|ausführen),
    ${IT_IS}${GOOD}${FOR_ME}, (?:das )?sieht (?:sehr )?gut aus, (?:das )?hört sich gut an, na gut, sehr schön, gute idee,
    akzeptiert, fortfahren, fahren sie fort, weiter, weitermachen, das (?:will|möchte) ich`,
  acknowledgement: 'klar, alles klar, in ordnung, passt',
  asides: `${COURTESY}, (?:vielen )?lieben dank, danke (?:dir|ihnen), für (?:die|ihre|deine) hilfe, jetzt, sofort, und, kein problem, warum nicht \\.`,
  falseFriends: `^alles gut, ^(?:ist|dann) gut$, und so weiter, ^gut danke$, ^ja ja$, und$, ^(?:stimmt|passt|ist) (?:das|es|alles)`,
  typos: 'richtig, korrekt, perfekt, einverstanden, bestätigen, danke, bitte',

  verbs: {
    booking: '(?:buch|reservier)(?:en|e|ung)?, termin',
    buying: 'kauf(?:en|e)?',
    ordering: 'bestell(?:en|e|ung)?',
    paying: '(?:(?:ab)?(?:schick|send)|überweis|(?:be)?zahl)(?:en|e|ung)?',
    blocking: 'sperr(?:en|e)?',
    cancelling: 'stornier(?:en|e)?',
  },
  undoing: `storn\\w+, lösch\\w*, entfern\\w+, sperr\\w*, kündig\\w+, abbrechen, abbruch, absagen, beenden, schließen, stopp\\w*, widerruf\\w*,
    zurück(?:geben|schicken|senden|nehmen), rückgängig, vergiss, vergessen, lass, lassen, behalte\\w*, pausieren, ablehnen, melden`,
  reports: '\\w+te?',
  doing: 'mach, mache, machen sie, tu, tun sie',
  things: 'buchung, bestellung, reservierung, termin, überweisung, geld',
  objects: 'sie, es, ab$, das(?= bitte| jetzt| sofort| an|$), ihn, bitte, jetzt, sofort',
  links:
    'der, die, das, den, dem, mein, meine, meinem, vom, von, auf, aufs, nach, zu, zum, für, mit, und',
  verdicts: `(?:ist|sind) (?:${GOOD}|richtig), passt, stimmt`,
  roles: 'von, vom, aus, an, auf, aufs, nach, zu, zum, zur, mit, ohne',
  conjunctions: 'und, oder',

  question: `(?:und )?(?:wann|wo) (?:ist|sind|kommt|kommen|wird|geht|fährt|beginnt|bekomme|erhalte|finde), (?:und )?welche[mnrs]?,
    (?:und )?wie (?:viele?|lange?|hoch|spät|weit|lautet|heißt|ist (?:die|der)), (?:und )?was (?:kostet|kosten|ist (?:der|die)), (?:und )?(?:gibt es|bekomme ich|erhalte ich),
    (?:(?:und|bitte) )*(?:gib|geben sie|nenn|nennen sie|sag|sagen sie) mir (?:bitte |noch )*(?:die|den|das) ${DETAIL}`,
  sequels: 'und',
  plans: 'ich, wir, mir, mein\\w*, es, das$, sie, nimm',
  reservation: `^welche\\w? \\S+$, auch als, wenn, falls, sofern, sobald, solange, vorausgesetzt, aber, jedoch, allerdings, obwohl, außer, nur, ohne, oder, sonst, erst, zuerst, vorher, bevor, ehe,
    nachdem, nachher, danach, dann, später, morgen, (?:mon|diens|donners|frei|sams|sonn)tag, mittwoch, bis, warte\\w*, moment, vielleicht, eventuell, wohl,
    glaube, denken?, sicher, wirklich, überhaupt, echt, seriös, betrug, warum, wieso, weshalb, soll, sollte, muss, zu (?:viel|hoch|teuer|spät|früh),
    so (?:viel|hoch|teuer), ander\\w+, billiger, günstiger, besser, früher, mehr, weniger, möglich, bedeutet`,
};
