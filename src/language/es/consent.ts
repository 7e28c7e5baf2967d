import type { ConsentRules } from '../consent.ts';
import type { Lists } from '../pack.ts';
import { COURTESY, YES } from './dialogue-acts.ts';

const IT_IS =
  '(?:(?:eso|esto|todo|los datos) )?(?:(?:es|está|son|están|suena|me parece|me viene|me va) )?(?:todo )?';
const GOOD =
  '(?:muy )?(?:bien|perfect[oa]|genial|estupendo|excelente|fantástico|fenomenal|magnífico)';
const DETAIL = '(?:dirección|teléfono|número|precio|total|recibo|comprobante|referencia)';

export const CONSENT: Lists<ConsentRules> = {
  agreement: `${YES}, okey, oki, afirmativo, exactamente, efectivamente, en efecto, cierto, conforme, obvio,
    ${IT_IS}(?:totalmente |completamente )?correct[oa]s?, estoy (?:totalmente )?de acuerdo, lo confirmo, apruebo, autorizo,
    (?:confirma|confirme) \\., (?:puedes? )?(?:procede|proceda|proceder), venga, órale, ándale, seguro que sí, sin (?:ninguna )?duda,
    cómo no \\., de una \\., eso mismo, justo (?:eso|lo que (?:quiero|quería|necesito))`,
  praise: `(?:(?:para|por) mí )?${IT_IS}${GOOD}(?: para mí)?, listo, acepto, aceptar, continúa, continúe, continuar, sigue, siga,
    con (?:mucho )?gusto, trato hecho, me (?:sirve|conviene|encanta|encantaría), buena idea, lo quiero`,
  acknowledgement: 'vale, bien, claro, de acuerdo, está bien',
  asides: `${COURTESY}, muchísimas gracias, gracias por (?:su|tu|la) ayuda, (?:te|se) lo agradezco, muy amable,
    ah, bueno, pues, entonces, ahora(?: mismo)?, de inmediato, cuanto antes, sin problemas?, no hay problema`,
  falseFriends:
    '^(?:y|ah|pues) bien$, bien así, ^claro claro$, que (?!sí|quiero|quería|necesito)\\S+',
  typos: 'correcto, perfecto, confirmo, adelante, gracias',

  verbs: {
    booking: 'reserv(?:ar?|e|o), agend(?:ar?|e|o), cita',
    buying: 'compr(?:ar?|e|o)',
    ordering: 'pide, pida, pido, pedir, pedido',
    paying: '(?:envi|mand)(?:ar?|e|o), pag(?:ar?|ue|o), transfier[aeo], transferir, transferencia',
    blocking: 'bloque(?:ar?|e)',
    cancelling: '(?:cancel|anul)(?:ar?|e)',
  },
  undoing: `cancel\\w+, anul\\w+, elimin\\w+, borr\\w+, quit(?:a|e|ar), bloque\\w+, cerrar, cierr[ae], devolver, devuelv[ae], baja,
    deten\\w*, parar, suspend\\w+, olvid\\w+, dej(?:a|e|ar), manten\\w*, conserv\\w+, deshaz, deshacer, rechaz\\w+, denunci\\w+`,
  reports: '\\w+(?:ado|ido|ando|iendo)',
  orderLead: 'puedes?, quiero',
  doing: 'haz, haga, hagan, hacer, hagamos, confirma, confirme, tramita, tramite, procesa, procese',
  things: 'reserva, pedido, compra, pago, transferencia',
  objects:
    'l[oa]s?$, l[oa]s?(?= (?:ya|ahora|a|al|desde|por)), eso, ya, ahora(?: mismo)?, por favor',
  links: 'el, la, los, las, mi, al, de, del, desde, para, con, y',
  verdicts: `(?:está|es) (?:${GOOD}|correcto)`,
  roles: 'de, del, desde, a, al, hacia, para, con, sin',
  conjunctions: 'y, e, o, u',

  markedQuestion: `(?:y )?(?:(?:a|de|con|desde) )?(?:cuánt[oa]s?(?! antes| pueda| tenga| llegue| cobre)|cuál(?:es)?|dónde|qué (?:hora|horario|día|tipo|precio|número|dirección)s?),
    (?:y )?cuándo (?:\\S+ )?(?:llega|llegará|estará|estará listo|recibiré|abren?|cierran?|sale|empieza)(?: (?:el|la) \\S+)?$, (?:y )?(?:tienen|hay)(?! que)`,
  question: `(?:y )?(?:cuánto (?:cuesta|tarda|es|vale)|cuál es), (?:(?:y|también|por favor) )*(?:dame|deme|dime|dígame|me (?:das?|puedes? dar|podrías? dar)) (?:el|la|los|su) ${DETAIL}`,
  sequels: 'y',
  plans: 'yo, me, mi, mis, l[oa]s?$, l[oa] (?:el|la|esta|en), eso, usa, use',
  reservation: `^cuál \\S+$, si, pero, aunque, siempre, mientras, salvo, excepto, menos, más, solo, solamente, sin, o, u, antes, primero, después, luego, según,
    hasta, mañana, lunes, martes, miércoles, jueves, viernes, sábado, domingo, todavía, aún, esper\\w+, aplaz\\w+, quizás?, vez, acaso, creo, supongo, depende,
    segur[oa], verdad, serio, estafa, por qué, para qué, debo, debería, tengo que, demasiado, tan, tanto, caro, otr[oa]s?, distint[oa], diferente, mejor, posible`,
};
