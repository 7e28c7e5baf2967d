import type { RequestRules } from '../requests.ts';

// A line that starts with the name of an English concept adds to that concept.
const ACTIONS = `
  cancel, stornieren, storno, absagen, kündigen, widerrufen, rückgängig
  remove, löschen, entfernen
  change, ändern, bearbeiten, aktualisieren, anpassen
  reschedule, verschieben, umbuchen, verlegen
  add, hinzufügen, anlegen, einrichten
  refund, erstattung, rückerstattung, geld zurück, rückzahlung
  return, zurückgeben, zurückschicken, zurücksenden, rückgabe, retoure
  exchange, umtauschen, tauschen
  block, sperren, blockieren
  unblock, entsperren, freischalten`;

const OTHERS = `
  find, suchen, finden
  book, buchen, reservieren, termin vereinbaren
  buy, kaufen, erwerben
  pay, zahlen, bezahlen, begleichen
  transfer, überweisen, überwiesen, geld senden, geld schicken
  money, geld, bargeld
  show, zeigen, anzeigen, ansehen
  recommend, empfehlen, vorschlagen, vorschlag
  delivery, lieferung, versand, zustellung
  parcel, paket, päckchen
  lost, verloren, verlieren, verlust
  stolen, gestohlen, geklaut, diebstahl
  broken, kaputt, beschädigt, defekt
  problem, störung, fehler
  complain, beschwerde, beschweren, reklamation, reklamieren
  bill, rechnung
  forgot, vergessen
  login, anmelden, einloggen
  speak, sprechen, reden
  human, mensch, mitarbeiter, berater
  phone, telefon, handy
  rent, mieten, leihen
  discount, rabatt, gutschein
  abroad, ausland
  balance, kontostand, guthaben, saldo, wie viel geld
  open, öffnungszeiten, geöffnet`;

const ASPECTS = `
  cost, kosten, preis, gebühr, kostenlos, wie teuer, versandkosten
  how long, wie lange, wie schnell, dauert
  why, warum, wieso, weshalb
  limit, höchstens, mindestens, maximal
  what happens, was passiert`;

export const REQUESTS: RequestRules = {
  concepts: { action: ACTIONS, aspect: ASPECTS, other: OTHERS },
  lightWords: `danke eigentlich einfach gehen geht gut heute irgendwas machen möglich morgen nächste noch schon sehr tun woche`,
  wish: /\b(?:möchten?|wollen|ich will|will ich|brauchen?|(?:würde|hätte)n? (?:\w+ )?gerne?|ich (?:muss|suche)|kannst du|könn(?:t?en) sie|bitte)\b/,
  inquiry:
    /^(?:wie|was|wann|wo|warum|welche\w?|ist|sind|gibt)\b|\b(?:wissen|erklären|sagen|fragen?|informationen|wie (?:viel|lange))\b/,
  remark:
    /^(?:wann|wurden?|hast du|haben sie|habt ihr|wer hat|(?:ist|sind) (?:meine?|der|die|das))\b|\b(?:fehlgeschlagen|abgelehnt|erhalten$|frage zu[mr]?)\b/,
  idioms: /\b(?:warum nicht|kein problem|oder nicht|nicht sicher|nicht wahr|wei(?:ß|ss) nicht)\b/gi,
  avoidance: /\b(?:ohne|(?:an)?statt|anstelle)\b/gi,
  capitalisesOnlyNames: false,
};
