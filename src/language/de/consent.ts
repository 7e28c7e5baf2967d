import type { ConsentRules } from '../consent.ts';
import type { Lists } from '../pack.ts';
import { YES } from './dialogue-acts.ts';

const VERB = `(?:(?:ab)?(?:schick|send)|überweis|buch|reservier|bestell|kauf|(?:be)?zahl|ausführ|durchführ)(?:en|e)?`;
const DETAIL = '(?:adresse|telefonnummer|nummer|preis|summe|beleg|quittung|referenz|details|namen)';

export const CONSENT: Lists<ConsentRules> = {
  approval: `${YES}, jap, jawoll, freilich, ^(?:ja |aber )?sicher(?:lich)?$, aber (?:ja|klar|gerne?|natürlich), absolut, definitiv, unbedingt, exakt,
    gut, na gut, prima, perfekt, wunderbar, ausgezeichnet, bestens, toll, klasse, spitze, top, sehr schön, gute idee, abgemacht,
    akzeptiert, genehmigt, freigeben, fortfahren, weiter, weitermachen, los, leg los, legen sie los, los geht es, auf geht es, nur zu,
    fahren sie fort, (?:ich )?stimme zu, (?:tu|tun sie) (?:das|es), so machen(?: wir (?:das|es))?, machen wir(?: so)?, geht klar, so ist es, von mir aus, meinetwegen,
    (?<=bitte )(?:machen|ausführen), das (?:will|möchte) ich`,
  acknowledgement:
    '(?:ach |ah )?(?:ok|okay|gut|na gut|klar|alles klar|genau|in ordnung)(?: und| also)?',
  harmless: `ach alles also angaben bin bitte damit dank danke dankeschön dann das daten dem den der die dir du es ganz hört ich
    ihnen ist jetzt klingt können kannst lieben machen mach sehr sich sie sieht sind so sofort und vielen besten herzlichen völlig
    vollkommen möchte will buchung bestellung reservierung termin`,
  harmlessPhrases: `danke schön, (?<=(?:passt|gut|ok|okay|ordnung|perfekt) )(?:für mich|mir|uns), für mich(?= (?:passt|gut|ok|okay|in|ist|perfekt)),
    (?<=gut )aus, kein problem, für (?:die|ihre|deine) hilfe, warum nicht$`,
  falseFriends: `^(?:(?:und|also|ja|ok) )?(?:ist|sind|stimmt|passt|geht|soll|kann|muss|wird) (?:das|es|ich|sie|die|der|alles), ^alles gut, ^(?:ist|dann) gut$,
    (?:das ist|ist) alles$, ^(?:na|ach) (?:ja|toll|super|prima|klasse), ^ach so, ich (?:mache?|überweise|buche|zahle|bestelle), (?:mache?|überweise|buche) ich,
    ${VERB}(?: sie)? alles, alles ${VERB}, ich bin (?:gut|ok), (?:ist|sind)(?: \\S+)? los, ich (?:will|möchte|muss) (?:los|weiter), und so weiter,
    (?:an|für) (?:sie|dich|die|den)$, ^gut (?:dann )?danke$`,
  doing: `${VERB}(?: sie)?(?: es| das| ihn)?`,
  undoing: `storn\\w+, lösch\\w*, entfern\\w+, sperr\\w*, kündig\\w+, abbrechen, abbruch, absagen, beenden, schließen, stopp\\w*, widerruf\\w*,
    zurück(?:geben|schicken|senden|nehmen), rückgängig, vergiss, vergessen, lass, lassen, behalte\\w*, pausieren`,
  conjunctions: 'und, oder',
  roles: 'von, vom, aus, an, auf, aufs, nach, zu, zum, zur, mit, ohne',
  requestForDetail: `(?:(?:und|bitte) )*(?:gib|geben sie|nenn|nennen sie|sag|sagen sie) mir (?:bitte |noch )*(?:die|den|das) ${DETAIL}`,
  reservation: `wenn, falls, sofern, sobald, solange, vorausgesetzt, aber, jedoch, allerdings, obwohl, außer, nur, ohne, oder, erst, zuerst, vorher, bevor,
    nachdem, nachher, danach, später, morgen, bis, warte\\w*, moment, vielleicht, eventuell, wohl, glaube, denken?, sicher, wirklich, überhaupt, echt, seriös,
    betrug, warum, wieso, weshalb, soll, sollte, muss, was passiert, zu (?:viel|hoch|teuer|spät|früh), so (?:viel|hoch|teuer), ander\\w+, billiger,
    günstiger, besser, früher, mehr, weniger, möglich, bedeutet, (?:richtig|korrekt|ok|okay|alles)$, wie (?:wäre|wär), was ist (?:mit|das$)`,
};
