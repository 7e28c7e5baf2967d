/** Answers to "¿Envío 50 euros a Ana desde la cuenta de ahorros?", with a bar between them. */
export const question = '¿Envío ${amount} euros a ${payee} desde la cuenta de ahorros?';

export const yeses = `
  sí | si | Sí. | SI | ¡Sí! | siii | sip | y | si por favor | sí, por favor | si porfa | Sí, gracias | si gracias
  claro | claro que sí | claro que si | si claro | vale | Vale, gracias | dale | de acuerdo | Estoy de acuerdo
  correcto | es correcto | Sí, es correcto | si es correcto | todo correcto | exacto | exactamente | efectivamente
  confirmo | lo confirmo | Sí, confirmo | confirmado | confirmar | por supuesto | desde luego | adelante | Sí, adelante
  hazlo | Sí, hazlo | si hazlo | hágalo, por favor | así es | eso es | está bien | esta bien | si esta bien
  Sí, está bien, gracias | me parece bien | Me parece perfecto | me viene bien | perfecto | Perfecto, muchas gracias
  genial | muy bien | listo | acepto | proceda | continúa | venga, vale | sin duda | Sí, sin problema | ok | ok gracias
  Sí, envíalo | si envialo | envíelo ya | Sí, envíalo ahora mismo | mándalo | Sí, 50 euros a Ana | Sí, a Ana
  Para mí está bien | Sí, señor | prefecto | yes | yes please | That works for me
  Sí. ¿Cuánto tarda? | Sí, gracias. ¿Cuándo llega? | Perfecto. ¿Cuál es la referencia?`;

export const nearMisses = `
  si es gratis | si es gratis si | sí, si es gratis | si no hay comisión | si puedo | si quieres | si tú lo dices
  si es correcto, adelante | si está bien, hazlo | hazlo si está bien | hazlo si me das el recibo | si me das el recibo
  si es a Ana | si son 50 euros | si es la cuenta de ahorros | vale si llega hoy | y si no | si acaso | sí, si puede ser
  sí, siempre que sea gratis | sí, siempre y cuando llegue hoy | sí, con tal de que llegue | sí, a menos que cobren
  sí, salvo que haya comisión | vale, mientras sea gratis | solo si es seguro | sí, en caso de que haya saldo | depende
  sí, pero mañana | sí, mañana | sí, luego | sí, más tarde | sí, después | sí, el lunes | sí, pero no ahora | sí, ahorita no
  sí, cuando cobre | sí, cuando llegue mi sueldo | si cuando pueda | sí, cuando yo te diga | sí, en cuanto pueda | sí, en un rato
  sí, espera | sí, un momento | vale, déjame pensarlo | sí, pero antes dime el saldo | sí, primero el saldo | todavía no | aún no
  creo que sí | supongo que sí | quizás | tal vez sí | puede que sí | puede ser | a lo mejor | probablemente | no sé | sí, creo
  ¿sí? | sí? | si... | ¿seguro? | es seguro | ¿está bien? | ¿es correcto? | parece que sí | sí o no | sí y no | más o menos | casi
  sí, pero 60 | sí, 60 euros | sí, 500 | sí, cinco euros | sí, a Luis | sí, a mí | sí, envíamelo | sí, la mitad | sí, el doble
  sí, envía todo | sí, en dólares | sí, desde la cuenta corriente | sí, a la cuenta de ahorros | sí, de Ana | sí, y otros 50
  sí, que sean 40 | sí, mejor 30 | sí, pero a otra persona | sí, como ayer | sí, dos veces | sí, menos | sí, más | sí, sin Ana
  no | no, gracias | claro que no | por supuesto que no | desde luego que no | no está bien | no es correcto | incorrecto
  no lo hagas | no lo envíes | no confirmo | nunca | ni hablar | tampoco | para nada | mejor no | sí, no | de acuerdo no estoy
  sí, cancela | sí, cancélalo | vale, déjalo | vale, olvídalo | sí, para | ya vale | me vale | estoy bien | así está bien
  ya | ya lo pagué | ya está | lo hago yo | gracias | bueno | hola | y Ana | gracias y | eso es todo | está mal | vale 60
  gracias, y ¿cuánto cuesta? | ¿y cuánto cuesta? | vale, ¿cuánto cuesta? | cuánto vale | sí, pero ¿cuánto cuesta? | lo confirmaré
  Sí. ¿Puede ser mañana? | Sí. ¿Y si son 60? | Sí. ¿Por qué es tan caro? | Sí. ¿Cómo lo cancelo? | Sí. ¿Qué pasa si no llega?
  sí, en cuanto me paguen | sí, hay un error | sí, hay que consultarlo | pagué | sí, a Anita
  yes, but tomorrow | yes if it is free | sí 👎`;
