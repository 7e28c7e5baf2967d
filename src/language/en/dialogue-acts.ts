import type { ActRules } from '../dialogue-acts.ts';

const YES = `y, yes, yeah, yep, yup, yea, ya, aye, sure, ok, okay, alright, correct, right, confirm,
  confirmed, i confirm, absolutely, definitely, certainly, of course, go ahead, proceed, do it,
  please do, run it, sounds good, that (?:s|is) (?:right|correct),
  sí, si, oui, ja, sim, да, はい, 是, 是的, 好, 好的, 确认`;
const NO = `n, no, nope, nah, negative, no way, not now, not really, not at all, do not, do not do it,
  (?:absolutely|definitely|certainly|of course) not, i do not think so, i (?:d|would) rather not,
  rather not, better not, nothing, nothing else, that (?:s|is|ll be|will be) all,
  i (?:m|am) (?:good|fine|all set|done), non, nein, não, нет, いいえ, 不, 不要, 不是`;
const CANCEL = `cancel, stop, abort, quit, exit, never mind, nevermind, nvm, forget (?:about )?it,
  i (?:have |ve )?changed my mind, (?:cancel|stop) (?:it|that|this|everything|all)`;
const BOT = '(?:you|this (?:bot|chat|assistant))';
const COURTESY = 'please, pls, plz, thanks, thank you, thx';
const SIGHS = 'oh, ah, ugh, lol, hm+, well, ok, okay, alright, then';
const A_WHILE = '(?:a|one|two|five|ten|a few|\\d+) (?:sec|second|moment|min|minute)s?';
const A_PERSON = `(?:(?:an?|the|your|my|some) )?(?:(?:real|live|actual|human|customer|service|support|bank|branch|account|store) )*(?:${[
  'person|people|human|humans|human being|agent|operator|representative|rep|advis[eo]r|manager|supervisor',
  'employee|staff|member of staff|some(?:one|body)(?: real)?|customer (?:service|support|care)|support|(?:\\S+ )?(?:team|department)',
].join('|')})`;

export const ACTS: ActRules = {
  yes: { phrases: YES, fillers: COURTESY },
  no: { phrases: NO, fillers: `${COURTESY}, ${CANCEL}, for (?:now|today)` },
  cancel: { phrases: CANCEL, fillers: `${COURTESY}, ${NO}, ${SIGHS}, actually, just` },
  greeting: {
    phrases: 'hi, hiya, hello, hey, help, good (?:morning|afternoon|evening|day)',
    fillers: 'there, again, how are you',
  },
  farewell: {
    phrases: 'bye, goodbye, good night, see you(?: later)?, have a (?:good|nice|great) day',
    fillers: `${COURTESY}, ${SIGHS}, great, no, that (?:s|is) all`,
  },
  thanks: {
    phrases: 'thanks, thank you, thx, ty, cheers, (?:i )?appreciate it',
    fillers: `a lot, (?:very|so) much, many, great, perfect, cool, awesome, lovely, nice, ok, okay,
      for (?:your|the) help, anyway`,
  },
  stalling: {
    phrases: `(?:wait|hold on|hang on|give me|just) ${A_WHILE}, wait, hold on, hang on,
      one moment, one sec, let me (?:think|check|see), hm+, um+`,
    fillers: `${COURTESY}, oh, sorry`,
  },
  help: {
    phrases: `help, menu, options, how do i use (?:this|you),
      what(?: else| all| services| things| (?:kinds?|sorts?) of)* (?:(?:can|do|does) ${BOT}|${BOT} can) (?:do|help|assist|offer|handle),
      what can u do, what (?:else )?can i (?:do|ask(?: you)?|say), what are (?:my|the) options, how can you help,
      what are you (?:for|good for|able to do|capable of), how does this work, who are you`,
    fillers: `${COURTESY}, hi, hello, hey, so, ok, i need, can you, me, for me, here, show me, tell me, i do not know, with, exactly, the, main`,
  },
  repeat: {
    phrases: `(?:say|repeat) (?:that|it|this|the question)(?: again| once more| one more time)?,
      say again, come again, repeat, repeat yourself, pardon, pardon me, what did you (?:just )?say,
      what was (?:that|the question)(?: again)?, i did not (?:catch|get|hear) that, what, huh`,
    fillers: `${COURTESY}, sorry, (?:can|could|would|will) you`,
  },
  skip: {
    phrases: `skip(?: (?:it|that|this)(?: one| question| step)?)?, none, pass, no need,
      leave (?:it|that) (?:blank|empty|out), i do not have (?:one|any),
      (?:i (?:d |would )?)?(?:rather|prefer) not(?: to)?(?: say| answer)?,
      no (?:note|comment|message|preference|reference|request)s?`,
    fillers: `${COURTESY}, no, just, let s, can (?:i|we), i ll`,
  },
  atALoss: {
    phrases: `(?:i )?do not (?:know|remember|understand|care|mind)(?: it| that)?, (?:i have )?no (?:idea|clue), dunno,
      idk, (?:i m |i am )?not sure, i (?:forgot|can not remember), no one, nobody, go back, whatever`,
    fillers: `${COURTESY}, sorry, really, yet, hm+, um+`,
  },
  person: {
    phrases: `(?:talk|speak|chat|get through) (?:to|with) ${A_PERSON}(?: (?:about|regarding)(?: \\S+)+)?,
      (?:connect|transfer|put|pass|hand) me (?:through |over |in touch )?(?:to|with) ${A_PERSON},
      (?:get|give) me ${A_PERSON}, (?:want|need|like|get) (?:an? )?(?:human|real person|person to (?:talk|speak) to),
      (?:an? )?(?:(?:real|live|actual|human) )*(?:human(?: being)?|agent|operator|representative),
      some(?:one|body) (?:to )?(?:call|ring|phone) me(?: back)?, do not want to (?:talk|speak|chat) (?:to|with) an? (?:bot|robot|machine|computer),
      (?:an? )?(?:real|live|actual) person, customer (?:service|support)`,
    fillers: `${COURTESY}, ${SIGHS}, hi, hello, just, now, right now, instead, really, i, i d, i would,
      (?:want|need|like|prefer|demand|wish)(?: to)?, have to, (?:can|could|may) i have, wanna, rather, let me, (?:can|could|may) (?:i|you), will you, can, could,
      how (?:do|can) i, is there (?:a|any) way to, is it possible to, is there, i can, available, here,
      on the phone`,
  },
  undo: {
    phrases: `(?:undo|revert)(?: (?:that|it|this|the|my)(?: last)?(?: change| correction)?)?,
      (?:change|put|set|switch) (?:it|that) back, (?:i )?take (?:it|that) back, scratch that,
      (?:keep|leave) (?:it|that) (?:as|how|the way) it was,
      (?:go back to|keep) what (?:it was|i (?:first )?said)(?: before| first)?,
      (?:keep|use|go back to) the (?:old|original|first|previous|earlier) (?:one|value|amount|answer)`,
    fillers: `${COURTESY}, no, sorry, oops, wait, actually, oh, just, never mind, can you, let s`,
  },

  negation: 'no, not, never(?! mind), nope, nah, nothing, neither',
  hedge: 'maybe, perhaps, might, guess, suppose, unsure, probably, later, but, unless, if',
  change: `actually, instead, rather, i meant?, make (?:it|that), chang(?:e|ed|ing), should be, wrong,
    incorrect, mistake, switch, on second thoughts?, after all`,
  addition: 'and add, also, as well, too$, plus, in addition',
  withdrawal: `^(?:(?:please|actually|no|just|oh) )*(?:cancel|abort|forget|never mind),
    (?:do not|no longer) want (?:this|that|it)(?: any ?more)?$, (?:do not|no longer) (?:want|need|wish) to`,
  prohibition: '^(?:(?:please|no) )*(?:do not|never(?! mind)), not (?:want|need|wish)',
  replacement: '^(?:(?:no|actually) )*instead(?! of), instead(?: please)?$',
  proposal: `(?:what|how|know|wondering) about, why not, why do not (?:we|you), possible, available, availability,
    free, instead, (?:is|are) there(?! (?:a |any )?(?:fee|charge|limit|cost|minimum|maximum|discount)), there (?:s|is), do you have,
    (?:ok|okay|alright|fine|(?<!still )work)(?: for you)?$, what (?:can you find|have you got)`,

  particles:
    'oh, um, uh, hm+, ugh, lol, ah, then, well, so, and, also, ok, okay, but, sorry, please, actually, wait, btw, by the way',
  correctionOpening:
    '(?:no|nope|nah|negative|sorry|wait|oops|whoops|not|never ?mind|i m sorry|that (?:s|is) not)(?= )',
  refusal: `(?:no )?(?:no|nope|nah)$, (?:no )?(?:no|nope|nah) (?:thanks|thank you|i|it|that|not|do not|too),
    (?:i )?do not (?:want|think|agree), not (?:today|yet|this time),
    (?:i )?do not (?!delay|forget|hold|lose|worry|mind|get|understand)\\S+ (?:it|that|this|them|anything)`,
  inquiry: `(?:(?:at|from|to|in|on|by|for) )?(?:whats|wheres|whens|whos|hows|what|how|why|when|where|which|who|whose|whether)(?! (?:i|we) ),
    (?:is|are|does|did|was|has)(?! (?:ok|okay|good|fine|correct|right|perfect|great)\\b| [\\d ]+$) \\S+,
    (?:do|will|would|can) (?:they|he|she|there|the), (?:will|would) (?:it|this|that|my), can my, (?:do|will|am) (?:i|we),
    do (?:you|u), (?:(?:can|could|will|would) you )?(?:(?:please|also|just) )*(?:(?:tell|inform|remind) me|confirm (?:if|whether|is|what|when|where)),
    (?:(?:can|could|will|would) you )?(?:(?:please|also) )*(?:let me know|find out|(?:see|check) (?:if|whether)),
    (?:may|can|could) i (?:also )?(?:know|ask), i (?:also |d |would )*(?:need|want|like|wanted) to know,
    i (?:was |am |m )?(?:just )?wonder(?:ing)?`,
  question: '(?:can|could|may|shall|should) (?:i|we|you|u), (?:will|would) you',
};
