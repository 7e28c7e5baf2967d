import { defineDialogueActs } from '../dialogue-acts.ts';
import { words } from './words.ts';

const YES = `y, yes, yeah, yep, yup, sure, ok, okay, correct, right, confirm, confirmed,
  i confirm, absolutely, definitely, certainly, of course, go ahead, proceed, do it, please do,
  run it, send it, sounds good, that s right, that is right, that s correct, that is correct,
  sí, si, oui, ja, sim, да, はい, 是, 是的, 好, 好的, 确认`;
const NO = `n, no, nope, nah, no way, not now, not really, do not, do not do it,
  i do not think so, i (?:d|would) rather not, rather not, better not, nothing, nothing else, that s all, that is all,
  non, nein, não, нет, いいえ, 不, 不要, 不是`;
const CANCEL = `cancel, stop, abort, quit, exit, never mind, nevermind, forget it, forget about it,
  i changed my mind, i have changed my mind, i ve changed my mind, cancel that, cancel it,
  cancel this, stop it, stop that`;
const COURTESY = 'please, thanks, thank you';
const A_WHILE = '(?:a|one|two|five|ten|a few|\\d+) (?:sec|second|moment|min|minute)s?';

export const dialogueActs = defineDialogueActs(
  {
    yes: { phrases: YES, fillers: COURTESY },
    no: { phrases: NO, fillers: `${COURTESY}, ${CANCEL}` },
    cancel: { phrases: CANCEL, fillers: `${COURTESY}, ${NO}, actually, oh, just` },
    greeting: {
      phrases: 'hi, hello, hey, help, good morning, good afternoon, good evening',
      fillers: 'there',
    },
    farewell: { phrases: 'bye, goodbye, good night, see you', fillers: `${COURTESY}, ok, okay` },
    thanks: { phrases: 'thanks, thank you, cheers', fillers: 'a lot, very much, great, ok, okay' },
    stalling: {
      phrases: `(?:wait|hold on|hang on|give me|just) ${A_WHILE}, wait, hold on, hang on,
        one moment, one sec, let me (?:think|check|see), hm+, um+`,
      fillers: `${COURTESY}, oh, sorry`,
    },
    repeat: {
      phrases: `(?:say|repeat) (?:that|it|this|the question)(?: again| once more| one more time)?,
        say again, come again, repeat, repeat yourself, pardon, pardon me, what did you (?:just )?say,
        what was (?:that|the question)(?: again)?, i did not (?:catch|get|hear) that`,
      fillers: `${COURTESY}, sorry, (?:can|could|would|will) you`,
    },
    skip: {
      phrases: `skip(?: (?:it|that|this)(?: one| question| step)?)?, none, pass, leave (?:it|that) (?:blank|empty|out),
        (?:i (?:d |would )?)?(?:rather|prefer) not(?: to)?(?: say| answer)?, i do not have (?:one|any), no need`,
      fillers: `${COURTESY}, no, just, let s, can (?:i|we), i ll`,
    },
    undo: {
      phrases: `(?:undo|revert)(?: (?:that|it|this|the|my)(?: last)?(?: change| correction)?)?,
        (?:change|put|set|switch) (?:it|that) back, (?:i )?take (?:it|that) back, scratch that,
        (?:keep|leave) (?:it|that) (?:as|how|the way) it was, (?:go back to|keep) what (?:it was|i (?:first )?said)(?: before| first)?,
        (?:keep|use|go back to) the (?:old|original|first|previous|earlier) (?:one|value|amount|answer)`,
      fillers: `${COURTESY}, no, sorry, oops, wait, actually, oh, just, never mind, can you, let s`,
    },

    refusal:
      /^(?:(?:oh|sorry|please|actually)\W+)*(?:(?:no|nope|nah)(?:\s*[,.!;:–—-]| (?:thanks|thank you|i|it|that|not|don['’]?t|do not|too)\b)|(?:i )?(?:don['’]?t|do not) (?:want|think|agree|(?!delay|forget|hold|lose|worry|mind|get|understand)\w+ (?:it|that|this|them|anything))\b|not (?:today|yet|this time)\b)/i,
    negation: /(?:^| )(?:no|not|never|nope|nah|nothing|neither)(?: |$)/,
    hedge: /\b(?:maybe|perhaps|might|guess|suppose|unsure|probably|later|but|unless|if)\b/,
    correctionOpening: /^(?:no|nope|sorry|wait|oops|not) ./,
    change: /\b(?:actually|instead|rather|i meant|make (?:it|that)|change|should be|wrong)\b/,
    withdrawal:
      /^(?:(?:please|actually|no|just|oh) )*(?:cancel|abort|forget|never mind)\b|\b(?:do not|no longer) want (?:this|that|it)(?: any ?more)?$|\b(?:do not|no longer) (?:want|need|wish) to\b/,
    prohibition: /^(?:(?:please|no) )*(?:do not|never)\b|\bnot (?:want|need|wish)\b/,
    replacement: /^(?:(?:no|actually) )*instead\b(?! of)|\binstead(?: please)?$/,

    question: /\?\s*$|^\s*(?:what|how|why|when|where|which|who|can (?:i|you)|do you)\b/i,
    denial: /\b(?:not|instead of|rather than)\s*$/i,
  },
  words,
);
