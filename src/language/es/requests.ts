import type { RequestRules } from '../requests.ts';

// A line that starts with the name of an English concept adds to that concept.
const ACTIONS = `
  cancel, cancelar, anular, dar de baja, darme de baja, deshacer
  remove, eliminar, borrar, quitar
  change, cambiar, modificar, actualizar
  add, añadir, agregar
  refund, reembolso, reintegro, devolver el dinero
  return, devolver, devolución, devuelvo
  block, bloquear, congelar
  unblock, desbloquear`;

const OTHERS = `
  find, buscar, encontrar, localizar
  book, reservar, pedir cita, agendar
  buy, comprar, adquirir, hacer un pedido
  pay, pagar, abonar
  transfer, transferir, transfiere, enviar dinero, mandar dinero, giro
  money, dinero, plata, efectivo, fondos
  show, mostrar, muestra, consultar, ver
  recommend, recomendar, recomienda, sugerir, aconsejar
  delivery, entrega, reparto
  parcel, paquete
  lost, perder, perdí, extraviar
  stolen, robar, robo
  broken, roto, dañado, defectuoso, averiado
  problem, problema, incidencia, fallo
  complain, queja, reclamación, reclamo
  bill, factura
  forgot, olvidar
  login, iniciar sesión, acceder
  speak, hablar
  human, humano, persona real, operador, asesor
  phone, teléfono, móvil, celular
  rent, alquilar, alquiler, rentar
  discount, descuento, cupón, promoción
  abroad, extranjero, internacional
  balance, saldo, cuánto dinero
  open, horario, abren, abierto`;

const ASPECTS = `
  cost, coste, cuesta, precio, tarifa, comisión, cuánto vale, cobran, es gratis, son gratis
  how long, cuánto tarda, cuánto tiempo, cuánto demora, plazo
  why, por qué
  limit, límite, máximo, mínimo
  what happens, qué pasa, qué ocurre`;

export const REQUESTS: RequestRules = {
  concepts: { action: ACTIONS, aspect: ASPECTS, other: OTHERS },
  lightWords: `algo alguna buscar cosa cosas gracias hacer hoy ir mañana muy otra otro poder posible próxima semana tener también`,
  wish: /\b(?:quiero|queremos|quisiera|querría|necesito|necesitamos|deseo|me gustaría|puedes?|podrías?|busco|ayúdame|dame|deme)\b|^por favor\b/,
  inquiry:
    /^(?:cómo|qué|cuándo|dónde|cuál|por qué|hay)\b|\b(?:saber|decirme|dime|explicar\w*|pregunta\w*|información|cuánt[oa]s?)\b/,
  remark:
    /^cuándo\b|^(?:ya )?(?:se )?(?:me )?(?:han?|has|habéis|fue|está|quién \w+) (?:\w+ ){0,2}\w+[ai]d[oa]s?\b|\b(?:ha fallado|he recibido|(?:pregunta|duda) sobre)\b/,
  idioms:
    /\b(?:por qu[eé] no|c[oó]mo no|no hay problema|o no|no (?:me |le |te )?importa|no s[eé] si|nada m[aá]s que)\b/gi,
  avoidance: /\b(?:sin|evit(?:ar|[ae])|me niego a|en (?:vez|lugar) de|dej(?:ar|[ae]n?) de)\b/gi,
  capitalisesOnlyNames: true,
};
