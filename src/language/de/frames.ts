import type { FrameRules } from '../frames.ts';
import type { Lists } from '../pack.ts';
import { COURTESY } from './dialogue-acts.ts';

const WANT =
  '(?:ich|wir) (?:möchten?|will|wollen|nehmen?|brauchen?|hätten?|wählen?)(?: bitte| gerne?| lieber)*';
const ARTICLE = '(?:der|die|das|den|dem|ein(?:e[mnr]?)?)';

export const FRAMES: Lists<FrameRules> = {
  filler: `ab ach äh also am an auch auf aus bei beim bin bis bitte brauche brauchen da dank danke dann das dem den denn der des die dies
    diese dieser dir doch dort du eigentlich ein eine einem einen einer entschuldigung er es etwas für geht gern gerne gibt gut guten
    habe haben hallo hat hätte hätten heiße heißt hier ich ihnen ihr ihre im in ins ist ja kann kannst können könnten lautet lieber
    machen mal mein meine meinem meinen meiner meinte mich mir mit möchte möchten nach name namen namens nehme nein sein seine sie sind
    so soll suche um und uns unser unsere vielen vom von wäre was werden wie will wir wo wohne wollen würde zu zum zur
    stadt ort datum tag uhr uhrzeit art nummer person personen
    buchen buchung reservieren reservierung kaufen bestellen ändern schicken schicke senden sende zahlen bezahlen überweisen überweise
    fahren fahre fliegen fliege reisen zurück essen sehen reise
    einverstanden ordnung klar genau richtig passt prima perfekt super sicher bereit fertig zufrieden interessiert`,
  qualifiers: `abend abends aber alle alles andere anderen anderes außer bald beide billig billiger danach davor doppelt erst erste ersten etwa fast
    früh früher ganz gestern gleich groß günstig halb hälfte hause heute immer jahr jede jeden jetzt kein keine keinen klein letzte letzten mehr
    mittag moment monat morgen morgens nachmittag nächste nächsten nacht neu neue neuen nicht nichts nie niemand noch nur oder ohne schon sehr
    sofort sondern spät später statt tage über übermorgen unter viel vielleicht vor wann weniger wenn wieder woche wochenende zweite zwischen
    montag dienstag mittwoch donnerstag freitag samstag sonntag freund freundin mutter vater bruder schwester`,
  nameLinks: 'zu zum zur am im ob',

  courtesy: COURTESY,
  leadIn: `${COURTESY}, hallo, guten (?:morgen|tag|abend), ja, klar, gerne?, nein, also, äh, ach, entschuldigung, lieber, doch, nach, von, aus, ab, an, für,
    ich (?:heiße|bin|meinte?|wohne|komme|fahre|fliege), (?:er|sie|es) heißt, (?:mein|sein|ihr|der) (?:vor|nach)?name (?:ist|lautet), auf den namen,
    (?:das|es|hier) ist, hier spricht, nennen sie mich, nenn mich, ${WANT}(?: ein(?:en?)?)?, wie wäre es mit`,
  closing: `${COURTESY}, hier, (?:ist|wäre) (?:gut|super|perfekt|in ordnung), passt, wenn möglich, glaube ich, ist mein name`,
  copula: `${ARTICLE}, (?:mein|sein|ihr|unser)(?:e[mnr]?)?, ist, sind, war, lautet, heißt, namens, nur`,
  possession:
    '(?:meine?|seine?|ihre?|unsere?|der|die|das) (?:\\S+ )?(\\S+) (?:ist|lautet|sind|war)',

  kinds: {
    prose: `notiz, nachricht, kommentar, anmerkung, grund, warum, anliegen, beschwerde, beschreiben, beschreibung, frage, betreff,
      verwendungszweck, passiert, antwort, passwort`,
    code: '\\S*adresse, anschrift, straße, postleitzahl, plz, \\S*nummer, kennung, benutzername, datei',
    name: '(?:vor|nach|familien)?namen?, heißen, heißt, titel, lied, buch, firma, marke',
    venue: 'kino, geschäft, laden, klinik, praxis',
    person:
      'wer, wen, wem, empfänger(?:in)?, absender(?:in)?, kunde, kundin, inhaber, künstler, autor, arzt, ärztin, kontakt',
    place:
      'wo, wohin, woher, \\S*ort(?<!wort|sofort|dort|port), \\S*ziel, bahnhof, flughafen, filiale',
    city: 'stadt, land, gegend',
    category: 'kategorie, küche, art, sorte, stil, farbe, thema',
    headcount: 'personen, leute, gäste, erwachsene, passagiere, reisende, plätze',
    money: 'betrag, preis, kosten, summe, geld, zahlung',
  },
  roles: {
    start: 'von, woher, absender, beginn, anfang, hinfahrt, hinflug, abholung',
    end: '\\S*ziel, zielort, wohin, empfänger, ende, rückfahrt, rückflug, rückgabe, zurück, bis',
    departure: 'abfahrt\\w*, abflug\\w*, abreise\\w*',
    arrival: 'ankunft\\w*, anreise\\w*, ankommen',
  },
  directions: { start: 'von, vom, aus, ab', end: 'nach, bis, an, auf, aufs, zu, zum, zur' },
  cues: {
    changedTo: '(?:änder\\w*|korrigier\\w*|verschieb\\w*)(?! .*von)(?: \\S+)* (?:auf|zu|in)',
    inPlace: 'nähe von',
    atVenue: 'im, bei, beim',
    forPerson: 'an, für, mit, namen, heiße, bin',
    with: 'mit, möchte, brauche',
    without: 'ohne, kein(?:e[mnr]?)?',
    denied: 'nicht(?: an| am| um| nach| von| für| in| aus)?, kein(?:e[mnr]?)?, (?:an)?statt, außer',
  },
  suffixes: {
    people: 'personen, leute, gäste, erwachsene, passagiere, reisende, plätze',
    measure:
      '(?:sekunde|minute|stunde|woche)n?, (?:tag|monat|jahr|stern)(?:en?)?, nacht, nächte, mal, prozent, uhr',
    rejected:
      '(?:ist|sind|war|wäre) (?:mir |viel )*(?:zu|nicht|falsch), (?:geht|passt) nicht, nicht$',
  },
  adjustments: {
    more: '# (?:\\S+ )?(?:mehr(?! als)|dazu|zusätzlich), noch #(?! frage| sache), # weitere[rsn]?',
    fewer: '# (?:\\S+ )?(?:weniger(?! als)|abziehen|weg)',
  },
};
