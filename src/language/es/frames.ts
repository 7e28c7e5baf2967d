import type { FrameRules } from '../frames.ts';
import type { Lists } from '../pack.ts';
import { COURTESY } from './dialogue-acts.ts';

const WANT =
  '(?:yo )?(?:quiero|queremos|quisiera|querría|prefiero|necesito|elijo|me gustaría|dame|deme|ponme|póngame)';

export const FRAMES: Lists<FrameRules> = {
  filler: `a ah ahí al algo algún alguna allí aquí así bien buenas bueno buenos busco buscando claro como con creo cual
    dame de del deme desde deseo digo donde e eh el ella ellos en entonces es esa ese eso esta estar este esto estoy favor
    genial gracias gusta gustaría ha hacer hacia hasta hay he hola ir la las le les llama llamo lo los me mejor mi mis
    necesito necesitamos nombre nos nosotros nuestra nuestro oye para perdón perdona perfecto podría por porfa prefiero
    puede puedes puedo pues que queremos querría quería quiero quisiera se sea ser será sería sí somos son soy su sus
    también te tengo tiene tu un una unas unos usted vale vamos vivo voy y ya yo
    ciudad zona fecha día hora tipo número persona personas sitio lugar realidad
    reservar reserva comprar pedir cambiar cambia cambie enviar envía envíe mandar manda pagar transferir viajar volar
    salir salgo saliendo llegar volver ver comer viaje disponible
    acuerdo gusto supuesto correcto exacto dale adelante listo lista seguro segura interesado interesada`,
  qualifiers: `ahora alguien año anoche antes ayer barato barata casa casi cerca cada demasiado dentro después días doble durante
    entre excepto fuera grande hoy igual jamás lejos luego mañana más media medio menos mes misma mismo mitad momento mucho muy
    nada nadie ni ninguna ninguno noche nueva nuevo nunca o otra otras otro otros pequeño pero poco primer primera primero pronto
    próxima próximo quizá quizás segunda segundo semana si siempre sin sobre solo tampoco tarde temprano toda todas todavía todo todos
    último varios vez veces cuando cuánto
    lunes martes miércoles jueves viernes sábado domingo amigo amiga madre padre hermano hermana`,
  nameLinks: 'las los e do dos',

  courtesy: COURTESY,
  leadIn: `por favor, gracias, hola, buenas(?: tardes| noches)?, buenos días, sí, claro, vale, bueno, pues, perdón, mejor, en realidad,
    desde, de, a, para, en, hacia, (?:yo )?(?:me llamo|soy), se llama, (?:mi|su|el) (?:nombre|apellido)(?: completo)? es, a nombre de, es,
    llámame, llámeme, (?:quise|quería) decir, que sea, ${WANT}(?: una?| unos| unas)?, (?:envía|envíe|manda|cambia) l[oa], vivo, estoy, voy, salgo`,
  closing: `por favor, porfa, (?:muchas )?gracias, entonces, está bien, estaría bien, me va bien, si es posible, si puede ser, creo`,
  copula:
    'el, la, los, las, un, una, mi, su, nuestr[oa], es, son, era, será, sería, se llama, llamad[oa], nombre, solo',
  possession: '(?:mi|su|nuestr[oa]|el|la) (\\S+)(?: de \\S+)? (?:es|son|era)',

  kinds: {
    prose: `notas?, mensajes?, comentarios?, opinión, motivo, razón, por qué, problemas?, quejas?, describa, descripción, detalles?,
      pregunta, consulta, texto, asunto, concepto, instrucciones, pasado, ocurrido, explique, respuesta, contraseña`,
    code: 'dirección, calle, código, número, clave, usuario, archivo',
    name: 'nombre, llamas?, apellidos?, título, canción, película, libro, empresa, marca, equipo',
    venue: 'restaurante, teatro, cine, tienda, clínica, peluquería',
    person:
      'quién, destinatari[oa], beneficiari[oa], remitente, persona, cliente, paciente, titular, artista, autor, médico, contacto',
    place: 'dónde, adónde, lugar, ubicación, destino, origen, estación, aeropuerto, sucursal',
    city: 'ciudad, localidad, país, zona',
    category: 'género, categoría, cocina, tipo, estilo, tema, sabor',
    headcount:
      'personas, comensales, invitados, huéspedes, adultos, pasajeros, viajeros, asientos, plazas, entradas, billetes, boletos',
    money: 'importe, monto, precio, coste, costo, presupuesto, dinero, pago',
  },
  roles: {
    start: 'desde, origen, remitente, inicio, empieza, ida, recogida, de dónde',
    end: 'destino, destinatari[oa], fin, termina, vuelta, regreso, volver, vuelvo, hasta, adónde, a dónde',
    departure: 'salida, salir, salgo, salimos, saliendo',
    arrival: 'llegada, llegar, llego, llegamos, entrada',
  },
  directions: { start: 'de, del, desde', end: 'a, al, hacia, hasta' },
  cues: {
    changedTo: '(?:cambi\\w+|modific\\w+|corrig\\w+)(?! .*desde)(?: \\S+)* (?:a|al|por)',
    inPlace: 'en, cerca de, ciudad de',
    forPerson: 'a, para, con, nombre de, soy, me llamo',
    byPerson: 'por',
    with: 'con, quiero, necesito, tenga, incluye, añade',
    without: 'sin, no (?:quiero|necesito), quita',
    denied: 'no(?: a| al| en| de| para| desde| es| son)?, en (?:vez|lugar) del?, excepto, salvo',
  },
  suffixes: {
    people:
      'personas?, comensales, invitados, huéspedes, adultos?, pasajeros?, asientos?, plazas?, entradas?, billetes?, boletos?',
    measure:
      '(?:segundo|minuto|hora|día|noche|semana|año|estrella|kilómetro)s?, mes, meses, veces, por ciento',
    rejected: '(?:es|son) (?:demasiado|mucho), no (?:es|me va|me sirve), está mal',
  },
  adjustments: {
    more: '# (?:\\S+ )?más(?! de| o menos| tarde| bien| cosa| pregunta), (?:añad\\w+|agreg\\w+|suma|otr[oa]s) #',
    fewer: '# (?:\\S+ )?menos(?! de| cuarto), (?:quit(?:a|e|ar)|resta) #',
  },
};
