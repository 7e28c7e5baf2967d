import { defineRequests, type RequestRules } from '../requests.ts';
import { words } from './words.ts';

/** Words that customers of any business use for one another. A trade's own words are the author's. */
const ACTIONS = `
  cancel, cancellation, call off, terminate, stop the, stop my, undo, reverse
  remove, removal, delete, erase, get rid of, take off
  change, modify, update, edit, alter, amend
  reschedule, postpone, rebook
  pause, suspend, put on hold
  renew, renewal
  add, create, set up, setup
  refund, money back, reimburse, reimbursement
  return, send back, send it back
  exchange, swap
  block, freeze, frozen, lock
  unblock, unfreeze, unlock`;

const OTHERS = `
  find, search, look for, look up, lookup, locate, browse, seek
  book, reserve, reservation, make an appointment
  buy, purchase, bought, place an order
  pay, payment, paid
  transfer, wire, send money, send some money, move money, send funds
  money, cash, funds
  balance, how much money, how much is in, how much is left, how much is on
  open, opening hours, opening times, business hours
  show, list, display, view
  recommend, recommendation, suggest, suggestion, advise, advice
  delivery, deliver, shipping, postage
  parcel, package, shipment
  track, trace, status
  lost, lose, misplaced, missing
  stolen, steal, stole, theft
  broken, broke, damaged, faulty, defective
  problem, issue, trouble
  fix, repair
  complain, complaint
  bill, invoice
  forgot, forget, forgotten
  login, log in, sign in, log on
  register, sign up, enrol, enroll
  speak, talk, chat
  human, real person, representative, operator
  phone, telephone, mobile
  rent, rental, hire
  discount, coupon, voucher, promo
  abroad, overseas, international, internationally, foreign`;

const ASPECTS = `
  cost, price, fee, charge, it free, for free, how expensive, how much is, how much are, how much does, how much will, how much would, how much for, how much to
  how long, how soon, how fast, how quickly
  why, how come
  limit, maximum, minimum, how much can
  safe, secure
  what happens, what will happen, what would happen, what if`;

export const REQUESTS: RequestRules = {
  concepts: { action: ACTIONS, aspect: ASPECTS, other: OTHERS },
  lightWords: `able also anything around assist assistance feel get go going good got great hope
      hoping interested kind kindly kinds look looking love make mood month near next nice one other out plan
      planning pls plz possible quick quickly really right see somebody someone something somewhere sort sorts take thank thanks thing things think
      today tomorrow try trying up very week`,
  wish: /\b(?:(?:i|we)(?: \w+){0,2} (?:want|wanna|need|wish)|(?:i?d|would) (?:like|love)|(?:can|could|would|will) you|(?:looking|searching) (?:for|to)|(?:trying|planning) to|(?:help|let|get|give|find) me|let s|i?ll (?:have|take))\b|^(?:want|wanna|need|please)\b/,
  inquiry:
    /^(?:how|what|why|when|where|which|is|are|do|does)\b|\b(?:know|tell me|explain|wonder(?:ing)?|find out|ask|question|info|information|how (?:much|long))\b/,
  remark:
    /^(?:what|which|when|where|who|is|are|does|did|has|have (?:you|i)|was|were)\b(?!.*\b(?:(?:can|could|do) i|possible|way to|you able)\b| about\b)|\b(?:failed|wrong|already|(?:was|got|been) (?:declined|rejected)|questions? (?:about|on))\b/,
  idioms:
    /^\W{0,9}no(?= (?:i|we|can|could|just|let)\b)|\b(?:why not|why don['’]?t|no (?:problem|worries|matter)|not sure|or not|(?:don['’]?t|do not|wouldn['’]?t) (?:mind|care|know)|can['’]?t wait)\b/gi,
  avoidance:
    /\b(?:without|avoid|refuse to|decided against|instead of|rather than|stop(?= \w+ing\b))\b/gi,
  capitalisesOnlyNames: true,
};

export const requests = defineRequests(REQUESTS, words);
