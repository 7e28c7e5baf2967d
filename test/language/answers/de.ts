/** Answers to "Soll ich 50 Euro vom Sparkonto an Ana überweisen?", with a bar between them. */
export const question = 'Soll ich ${amount} Euro vom Sparkonto an ${payee} überweisen?';

export const yeses = `
  ja | Ja. | JA | Ja! | jaaa | j | jo | jep | jawohl | ja bitte | Ja, bitte | ja danke | Ja, vielen Dank | ja gerne | gerne
  sehr gerne | klar | na klar | ja klar | alles klar | genau | Ja, genau | genau so | ganz genau | richtig | Das ist richtig
  korrekt | alles korrekt | stimmt | Das stimmt | Ja, das stimmt so | passt | Das passt | Ja, das passt mir | Passt für mich
  einverstanden | Ich bin einverstanden | in Ordnung | Das ist in Ordnung | geht klar | natürlich | natuerlich | naturlich
  selbstverständlich | auf jeden Fall | sicher | bestätigen | ich bestätige | bestaetigt | mach das | mach's | Machen Sie das bitte
  so machen wir das | perfekt | Perfekt, danke | prima | super | sehr gut | Klingt gut | Das sieht gut aus | wunderbar
  los geht's | weiter | Bitte fortfahren | Ja, überweisen | ja bitte ueberweisen | Ja, überweisen Sie es | Ja, sofort
  Ja, 50 Euro an Ana | Ja, an Ana | Ja, kein Problem | ok | okay danke | yes | yes please | That works for me
  Ja. Wie lange dauert das? | Ja, danke. Wann kommt das Geld an? | Passt. Wie lautet die Referenz?`;

export const nearMisses = `
  ja, wenn es kostenlos ist | ja wenn | wenn es sein muss | ja, falls es heute ankommt | ja, sofern es nichts kostet | nur wenn es geht
  ja, solange es gratis ist | ja, vorausgesetzt es stimmt | ja, es sei denn es kostet | ja, außer es kostet | kommt darauf an
  ist es gratis, dann ja | stimmt das, dann ja | passt es, dann gerne | ja, unter einer Bedingung | ja, aber | ja, jedoch ohne Gebühr
  ja, morgen | ja, aber morgen | ja, später | ja spaeter | ja, nachher | ja, gleich | ja, am Montag | ja, nächste Woche | ja, bald
  ja, sobald mein Gehalt da ist | ja, wann ich es sage | ja, erst morgen | ja, aber nicht jetzt | ja, noch nicht | ja, warte
  ja, Moment | ja, einen Moment bitte | ok, ich überlege noch | ja, vorher den Kontostand | ja, in einer Stunde | ja, irgendwann
  ich glaube ja | ich denke schon | vielleicht | vielleicht ja | eher ja | wahrscheinlich | wohl ja | jein | naja | na ja | tja
  ja? | ja... | sicher? | ist das sicher | ist das richtig | stimmt das | geht das | soll ich | ja oder nein | ja, oder | fast richtig
  weiß nicht | bin nicht sicher | eigentlich ja | wird schon stimmen | na toll | ach ja | ach so | was ist los | gute Frage
  ja, aber 60 | ja, 60 Euro | ja, 500 | ja, fünf Euro | ja, an Lukas | ja, an mich | ja, die Hälfte | ja, das Doppelte | ja, mehr
  ja, alles überweisen | ja, in Dollar | ja, vom Girokonto | ja, aufs Sparkonto | ja, an das Sparkonto | ja, von Ana | ja, lieber 30
  ja, und noch 50 | ja, zweimal | ja, wie gestern | ja, weniger | ja, ohne Ana | ja, an jemand anderen | ja, mach 40 daraus
  nein | nein danke | natürlich nicht | sicher nicht | auf keinen Fall | das stimmt nicht | das passt mir nicht | nicht richtig
  nicht in Ordnung | ich bin nicht einverstanden | mach das nicht | überweisen Sie das bitte nicht | ja nicht | bloß nicht | niemals
  ja, keine Überweisung | lieber nicht | doch nicht | ja, nein | unrichtig | falsch | ja, abbrechen | ja, stornieren | ok, lass es
  ok, vergiss es | ja, stopp | schon gut | alles gut | passt schon | lass gut sein | danke | bitte | guten Tag | das ist alles
  ich mache das | das überweise ich | ich muss los | ok, was kostet das? | ja, aber was kostet das? | was kostet das
  Ja. Geht das auch morgen? | Ja. Wie wäre es mit 60? | Ja. Warum ist das so teuer? | Ja. Wie kann ich das stornieren?
  Ja. Was passiert, wenn es nicht ankommt? | yes, but tomorrow | yes if it is free | ja 👎`;
