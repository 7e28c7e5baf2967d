import type { ConsentRules } from '../consent.ts';
import type { Lists } from '../pack.ts';
import { YES } from './dialogue-acts.ts';

const VERB = `(?:(?:envi|mand|reserv|compr|tramit|proces|agend|realiz)(?:ar?|e)|pagar?|pague|transfier[ae]|transferir|pide|pedir)`;
const DETAIL =
  '(?:dirección|teléfono|número|precio|total|recibo|comprobante|referencia|detalles|nombre)';

export const CONSENT: Lists<ConsentRules> = {
  approval: `${YES}, okey, oki, afirmativo, exactamente, efectivamente, en efecto, correcta, correctos, cierto,
    perfecto, perfecta, genial, estupendo, excelente, fantástico, fenomenal, magnífico, bien, listo, conforme,
    acepto, aceptar, apruebo, autorizo, confirma, confirme, procede, proceda, proceder, continúa, continúe, continuar,
    sigue, siga, venga, ^va$, ^sale$, órale, ándale, obvio, ^seguro(?: que sí)?$, sin (?:ninguna )?duda, cómo no$, con (?:mucho )?gusto,
    trato hecho, de una$, me (?:sirve|conviene|encanta|encantaría), eso mismo, justo (?:eso|lo que (?:quiero|quería|necesito)),
    (?:hagamos|hagan|hacer) lo, buena idea, lo (?:quiero|confirmo)`,
  acknowledgement:
    '(?:ah |bueno )?(?:vale|ok|bien|ya|claro|de acuerdo|está bien)(?: y| pues| entonces)?',
  harmless: `a ah al amable amigo así bueno datos de el es eso está están esto estoy favor gracias la las lo los me mil
    muchas muchísimas muy parece perfectamente por porfa porfavor pues puede puedes que queda quiero señor señora son
    suena todo totalmente completamente usted va viene y ya ahora mismo entonces reserva pedido compra`,
  harmlessPhrases: `(?<=(?:bien|perfecto) )para mí, ^(?:para|por) mí, sin problemas?, no hay problema, de inmediato,
    cuanto antes, por (?:su|tu|la) ayuda, (?:te|se) lo agradezco, con (?:eso|ello)`,
  falseFriends: `estoy (?:muy )?bien, así (?:está|estoy) bien, (?:está|estoy) bien así, (?:me|ya) vale, ya (?:está|lo|la|me|se),
    (?:es|está) todo$, para$, para lo, ^(?:y|ah|pues) bien$, que (?:lo|me|la) \\S+, puede que, ^(?:por )?qué$, por qué, ^qué (?:es|está),
    ${VERB}(?: l[oa]s?)? (?:todo|me|nos|a (?:mí|él|la|los|usted)$), (?:está|queda) claro$, ^(?:me )?parece(?: que.*)?$, (?:quiero|puedo) confirmar,
    lo (?:hago|pago|envío|reservo), ^lo que, ^puede$, así así, va a`,
  doing: `${VERB}(?: l[oa]s?| eso| el)?`,
  undoing: `cancel\\w+, anul\\w+, elimin\\w+, borr\\w+, quit(?:a|e|ar), bloque\\w+, cerrar, cierr[ae], devolver, devuelv[ae], baja,
    deten\\w*, parar, suspend\\w+, olvid\\w+, dej(?:a|e|ar), manten\\w*, conserv\\w+, deshaz, deshacer`,
  conjunctions: 'y, e, o, u',
  roles: 'de, del, desde, a, al, hacia, para, con, sin',
  requestForDetail: `(?:(?:y|también|por favor) )*(?:dame|deme|dime|dígame|me (?:das?|puedes? dar|podrías? dar)) (?:el|la|los|su) ${DETAIL}`,
  reservation: `si, pero, aunque, siempre, mientras, salvo, excepto, menos, más, solo, solamente, sin, o, u, antes, primero, después, luego,
    hasta, mañana, todavía, aún, esper\\w+, quizás?, vez, acaso, creo, supongo, depende, segur[oa], verdad, serio, estafa, por qué, para qué,
    debo, debería, tengo que, qué pasa, demasiado, tan, tanto, caro, otr[oa]s?, distint[oa], diferente, mejor, posible, significa, en cuanto,
    cuando(?! (?:\\S+ )?(?:es|llega|llegará|estará|recibo|recibiré|abren?|sale|va))`,
};
