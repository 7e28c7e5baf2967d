import type { ActRules } from '../dialogue-acts.ts';
import type { Lists } from '../pack.ts';
const A_PERSON =
  '(?:(?:un|una|el|la|algún|alguna) )?(?:persona|humano|ser humano|agente|operadora?|asesora?|representante|alguien|atención al cliente)(?: real| humano| de verdad)?';

export const YES = `sí, sip, claro, claro que sí, vale, dale, de acuerdo, correcto, exacto, confirmo,
  confirmar, confirmado, por supuesto, desde luego, adelante, haz lo, haga lo, así es, eso es, está bien`;
const NO = `no, nop, qué va, para nada, de ninguna manera, en absoluto, ni hablar, ahora no, mejor no,
  (?:claro|por supuesto|creo) que no, no (?:lo )?(?:quiero|creo|hagas|haga), prefiero que no, nada,
  nada más, (?:eso )?(?:es|sería) todo, todavía no, aún no, tampoco, negativo`;
const CANCEL = `(?:cancela|cancelar|cancele|anula|anular|anule)(?: (?:lo|la|eso|esto|todo))?, basta, salir,
  parar, detente, (?:olvida|olvide|deja|deje) lo, (?:he cambiado|cambié) de (?:idea|opinión), no importa`;
export const COURTESY = 'por favor, porfavor, porfa, (?:muchas |mil )?gracias, señora?';
const A_WHILE =
  '(?:un|unos|dos|cinco|\\d+) (?:momento|momentito|segundo|segundito|minuto|instante|rato)s?';
const CAN_YOU = '(?:me |lo )*(?:puedes?|podrías?|pueden|podrían)';
const PRONOUNS = '(?:(?:se|me|te|le|les|nos|lo|la|los|las) )*';
/** Without its accent, "cuándo" is the "cuando" of "cuando llegue". Only the verb tells them apart. */
const INDICATIVE = `${PRONOUNS}(?:es|son|está|están|va|van|voy|hay|queda|puedo|puede|tengo|tienen?|llegan?|abren?|cierran?|salen?|empieza|recibo|funciona|hago|cobran?|envían?|entregan?|llama|será|\\S+[aei]rán|(?:llega|esta|recibi|envia|cobra|entrega)r[ae])`;

export const ACTS: Lists<ActRules> = {
  yes: { phrases: `${YES}, ^y(?= ?$)`, fillers: COURTESY },
  no: { phrases: NO, fillers: `${COURTESY}, ${CANCEL}, pues, por (?:ahora|hoy), de momento` },
  cancel: { phrases: CANCEL, fillers: `${COURTESY}, ${NO}, mejor, bueno, pues, ya` },
  greeting: {
    phrases:
      'hola, buenas, buenos días, buen día, buenas (?:tardes|noches), saludos, ayuda, qué tal',
    fillers: 'muy, de nuevo, cómo (?:está|estás|están)',
  },
  farewell: {
    phrases:
      'adiós, chao, chau, hasta (?:luego|pronto|la próxima), nos vemos, que tengas? (?:un )?buen día',
    fillers: `${COURTESY}, vale, bueno, (?:eso )?es todo, nada más`,
  },
  thanks: {
    phrases: 'gracias, (?:te|se) lo agradezco, muy amable',
    fillers:
      'muchas, muchísimas, mil, vale, genial, perfecto, muy bien, por (?:todo|(?:la|su|tu) ayuda)',
  },
  stalling: {
    phrases: `(?:espera|espere|dame|deme|solo) ${A_WHILE}, espera, espere, espérame, un (?:momento|momentito),
      (?:déjame|déjeme) (?:pensar|pensarlo|ver|mirar|comprobarlo), a ver, mm+, eh+`,
    fillers: `${COURTESY}, perdón`,
  },
  help: {
    phrases: `ayuda, menú, opciones, qué (?:más |cosas )*(?:puedes?|sabes?|puedo) (?:hacer|preguntar), para qué sirves?, qué opciones (?:hay|tengo),
      (?:en qué|con qué|cómo) (?:me )?puedes? (?:ayudar|ayudarme), cómo funciona esto, quién (?:eres|es usted)`,
    fillers: `${COURTESY}, hola, y, necesito, dime, dígame, por mí, aquí, el, las, usted`,
  },
  repeat: {
    phrases: `(?:repite|repita|repetir)(?: me)?(?: lo| eso| la pregunta)?, repetirlo, cómo(?: dices?)?, qué, mande,
      qué (?:has dicho|ha dicho|dijiste|dijo), no (?:te |le |lo )?(?:he oído|oí|escuché), cuál era la pregunta`,
    fillers: `${COURTESY}, perdón, perdona, perdone, disculpe, otra vez, ${CAN_YOU}`,
  },
  skip: {
    phrases: `(?:omitir|omite|saltar|salta|salte)(?: (?:lo|la|esto|eso|esta pregunta|este paso))?, paso, ningun[oa],
      no hace falta, no es necesario, no tengo(?: ningun[oa])?, prefiero no (?:decirlo|decir|responder|contestar),
      (?:deja|deje) l[oa] (?:en blanco|vacío), sin (?:nota|comentario|mensaje|preferencia|concepto)s?`,
    fillers: `${COURTESY}, mejor, puedo`,
  },
  atALoss: {
    phrases: `no (?:lo )?(?:sé|recuerdo|entiendo), no me acuerdo, (?:no tengo )?ni idea, no tengo idea,
      no estoy segur[oa], (?:me )?da igual, nadie, se me (?:olvidó|ha olvidado), atrás`,
    fillers: `${COURTESY}, perdón, lo siento, la verdad, pues, todavía, aún`,
  },
  person: {
    phrases: `(?:hablar|contactar|comunicarme|chatear) con ${A_PERSON}(?: sobre(?: \\S+)+)?,
      (?:pásame|páseme|pasarme|ponme|póngame|ponerme|comunícame|comuníqueme|me pasas?|me pones?) con ${A_PERSON},
      (?:un |una )?(?:humano|agente|operadora?|asesora?|persona real|persona de verdad)(?: humano)?, atención al cliente`,
    fillers: `${COURTESY}, ${CAN_YOU}, hola, quiero, quisiera, necesito, prefiero, me gustaría, puedo, cómo, ya, ahora, mejor`,
  },
  undo: {
    phrases: `(?:deshacer|deshaz|deshaga)(?: (?:lo|eso|el (?:último )?cambio))?,
      (?:deja|deje|pon|ponga) l[oa] como (?:estaba|antes), (?:vuelve|vuelva|volver) (?:a lo|al valor) (?:anterior|de antes)`,
    fillers: `${COURTESY}, perdón, espera, mejor, ${CAN_YOU}`,
  },

  negation: 'no, nop, nunca, jamás, tampoco, ni, nada, nadie, ningún, ningun[oa]',
  hedge: `quizás?, tal vez, a lo mejor, puede (?:ser|que), supongo, probablemente, (?<!desde |hasta )luego, más tarde,
    pero, si, siempre (?:que|y cuando), a menos que, salvo que, con tal de, depende`,
  change: `en realidad, (?<!el |la |lo |los |las |es )mejor, más bien, en (?:vez|lugar) de, (?:quise|quería|quiero) decir, que sean?,
    cambi(?:a|e|ar|arlo|arla), corrig[ea], corrijo, corregir, deberían? ser, me (?:he )?equivo\\w+, incorrect[oa], está mal, pensándolo (?:bien|mejor)`,
  addition: 'también, además',
  withdrawal: `^(?:(?:por favor|mejor|no|bueno) )*(?:cancel(?:a|e|ar)|anul(?:a|e|ar)|olvid[ae]),
    ya no (?:l[oa] )?(?:quiero|necesito), no (?:lo quiero$|quiero (?:esto|eso|seguir|continuar)$)`,
  prohibition: `no ${PRONOUNS}(?:quiero|queremos|deseo|necesito|quisiera|hace falta),
    (?:no|nunca) ${PRONOUNS}(?:(?:cancel|anul|borr|elimin|quit|bloque|envi|mand|pagu|reserv|compr|cambi|cierr)e|haga|transfiera|devuelva)[sn]?,
    ^no \\S+[aei]r(?:l[oa]s?)?, (?:tampoco|ni) quiero`,
  replacement: '^(?:no )?(?:mejor|en su lugar|en vez de eso), en su lugar$',
  proposal: `qué tal, qué (?:te|le) parece, ^y si, por qué no, posible, disponibles?, disponibilidad, libres?,
    (?:puede|podría) ser, (?:hay|tienen?) (?:sitio|hueco|mesa|algo|plazas?)`,

  particles:
    'y, pues, bueno, oye, oiga, pero, perdón, perdona, disculpe, por favor, por cierto, vale, entonces, también, hola',
  correctionOpening:
    '(?:no|perdón|perdona|perdone|disculpa|disculpe|lo siento|espera|espere|uy|ups)(?= )',
  refusal: `no (?:gracias|quiero|me interesa|estoy de acuerdo|es correcto|por ahora|todavía), (?:hoy|ahora|todavía|aún|mejor|así) no,
    no (?:lo|la|los|las) (?!sé|entiendo|dudes?|olvides?|retrases?|pienses?|recuerdo)\\S+`,
  inquiry: `(?:(?:a|de|en|con|para|por|desde|hasta) )?(?:cuánt[oa]s?(?! antes| pueda| tenga| llegue| cobre)|cuál(?:es)?|quién(?:es)?|(?:cuándo|dónde|adónde|cómo|qué) ${INDICATIVE}),
    (?:a|de|en|con|por|hasta) qué, qué (?:hora|horario|día|tipo|precio|número|dirección)s?, qué \\S+ (?:tienen|tienes|hay|venden|ofrecen),
    (?:${CAN_YOU} )?(?:dime|dígame|decirme|indicarme), me (?:puedes?|podrías?) (?:decir|indicar), (?:quiero|quisiera|necesito|me gustaría) saber`,
  question: `${CAN_YOU}, puedo, podemos, se puede, es posible`,
};
