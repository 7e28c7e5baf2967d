import type { ConsentRules } from '../consent.ts';
import { ACTS } from './dialogue-acts.ts';

const IT = `(?:all (?:of )?)?(?:that|this|it|they|everything|all|(?:(?:the|that|these|those|your) )?(?:details?|info|informations?)(?: you (?:have|listed|gave))?)(?: all)?`;
const THE = '(?:the|this|that|these|those|my|our)';
/** "The hotel", or "the date and time". */
const THING = `${THE} #(?: and (?:the )?#)?`;
const WILL = '(?:will|ll|would|d|should)';
const BE = `(?:is|s|are|re|(?:s )?(?:will|ll|would|d) be|s be|sounds?|looks?|seems?)`;
/** "That is", "sounds", or nothing. */
const IT_IS = `(?:${IT} |thats |its )?(?:${BE} (?:like it (?:is|s) )?)?`;
const VERY = `(?:(?:all|very|so|just|quite|pretty|really|totally|absolutely|exactly|perfectly|completely|entirely|about|definitely|precisely|indeed|both|most) )*`;
const FOR_ME = '(?: (?:for|to|with|by) (?:me|us))?';
const RIGHT = '(?:correct|(?<!all )right|accurate|true|confirmed|approved|exact|spot on|on point)';
const GOOD = `(?:good|great|fine|perfect|ok|okay|alright|all right|in order|excellent|awesome|amazing|wonderful|fantastic|terrific|brilliant|lovely|super|superb|splendid|fabulous|cool|nice|sweet|ideal|acceptable|satisfactory|suitable|convenient)`;
const WELL = `(?: ${VERY}(?:well|fine|great|perfect|perfectly|good|nicely))?`;
const I_WANT = `(?:i|we) (?:ve |have |had )?(?:just )?(?:want|wanted|need|needed|said|meant|picked|chose|had in mind|asked(?: for)?|requested|would like|d like|wish|(?:was|were|am|m) looking for)(?: (?:you )?to (?:do|see|hear|watch|listen to))?`;

/** The clause ends here, so "I am" does not start "I am good". */
const DONE = '(?:please |thanks |thank you )?\\.';

const WH = `(?:(?:at|from|to|in|on|by|for) )?(?:what|which|how|where|who|whose)`;
const DETAIL = `(?:(?!new|other|my)\\S+ (?:s )?)?(?:address|phone|number|contact(?: \\S+)?|price|cost|total|fare|fee|rating|receipt|reference|location|directions|eta|duration)(?:s|es)?`;
const CAN_YOU = '(?:(?:can|could|will|would) you )?(?:(?:please|also|just|kindly) )*';

export const CONSENT: ConsentRules = {
  agreement: `${ACTS.yes.phrases}, yes+\\w?, yeah+, yeh, ye, yah, yupp?, affirmative, uh huh, mhm, mm hmm, totally, that one, (?:that s|thats|that is) (?:him|her), confirm (?:it|that|this), (?:please )?do (?:that|this),
    indeed, exactly, precisely, bingo, you bet(?:cha)?, for sure, sure thing, by all means, very much so, right on,
    ${IT_IS}${VERY}${RIGHT}${FOR_ME}, (?:you (?:are|re)|youre) ${VERY}(?:right|correct), right you are,
    you (?:heard|understood|understand)(?: me| it)? (?:right|correctly|well), (?:exactly|just) as ${I_WANT},
    (?:that s|thats|that is|this is|that would be) (?:about |just |exactly )?(?:it|everything|the ticket|the (?:one|deal|plan|request)(?: ${I_WANT})?), exactly that,
    (?:${IT} ${BE}(?: like)?|thats|just|exactly) ${VERY}(?:what|how|the (?:exact )?thing) ${I_WANT}(?: it)?,
    (?:that s|thats|that is|this is|it s|it is) ${VERY}${THE} (?:(?:right|correct|exact) )?(?:one|#(?: and #)?)(?: that)?(?: ${I_WANT})?,
    you (?:ve |have )?(?:got|nailed|have) (?:it|that|all (?:of )?that|everything)(?: all)?(?: right| correct| correctly| exactly| again)?,
    you hit the nail on the head, (?:i|we) (?:do |can |hereby )?(?:confirm|confirmed|agree(?: with| to)?|approve|authori[sz]e)(?: (?:it|that|this|all|everything|${THING}))*,
    agreed, sure (?:is|does|do) ${DONE}, (?:i (?:am|m) )?confirming(?: it| that)?, i (?:am|m) sure, (?:i|we) (?:certainly |sure )?(?:do|am|would|can) ${DONE}, (?:it|that) (?:sure |certainly )?(?:is|does) ${DONE},
    you (?:certainly )?(?:did|do|can|may|should) ${DONE}, certainly do,
    (?:you (?:can|may) (?:now )?|${IT_IS}(?:ok|okay|good|fine|correct|confirmed) to )?(?:proceed|go (?:right )?ahead)(?: further)?, go for (?:it|that), do so, please do \\.,
    make it (?:happen|so), permission granted, you have my permission, (?:let s|lets) go, go ${DONE}`,
  praise: `${IT_IS}${VERY}${GOOD}${FOR_ME}, (?:${IT} (?:s |is )?|its )?(?:${WILL} )?(?:works?|suits?|fits)(?: me| us| out| (?:my|our) \\S+)?${WELL}${FOR_ME}${WELL},
    (?:${IT} )?${WILL} do(?: it)?${WELL}${FOR_ME}, ${IT} checks out, ${IT_IS}(?:like )?an? ${VERY}(?:${GOOD} )?(?:plan|idea|choice|deal),
    ${IT} (?:sounds|looks|seems) like it ${WILL} work, (?:good|great|wonderful|nice) job, well done, deal \\., so far so good, (?:(?:we|you) a?re )?all set,
    (?:i|we) (?:would |d |ll )?(?:really )?(?:like|love|want|appreciate)(?: to do)? (?:it|that|this|${THING})(?: very much)?, (?:i )?(?:would|d) (?:really )?(?:like|love) to \\.,
    (?:(?:i|we) (?:am|m|are|re)|im) (?:fine|good|ok|okay|happy|satisfied) with (?:it|that|this|${THING}), (?:i )?accept(?: it| that)? \\., accepted,
    (?:i|we) (?:ll|will) take (?:it|them), (?:i )?accept ${THING}, good to go, very well, lock it in,
    continue, go on, carry on, set it up, with pleasure, gladly`,
  acknowledgement: 'ok, okay, okey, kk?, alright, all right, right, fine',
  asides: `${THING} (?:${BE} ${VERY}(?:${RIGHT}|${GOOD})|works?|will do)${FOR_ME},
    no (?:changes|mistakes|errors|corrections)(?: needed)?, as (?:stated|described|shown|you said),
    please, pls, plz, kindly, ty, (?:many )?(?:thanks|thank you|thank u|thx|cheers)(?: (?:so|very) much| a (?:lot|ton|bunch|million)| kindly| again)?(?: for (?:(?:the |your |all your )?(?:kind )?(?:help|assistance)|(?:arranging|handling|booking|finding|doing|checking)(?: it| that| this)?))?,
    (?:i |much )?appreciated?(?: it| that| (?:your|the) help)?, you (?:have been|ve been|are|re) (?:so |very )?helpful,
    (?:that s|thats|that is) all(?: ${I_WANT}(?: from you)?)?, by the way, one (?:more|last) (?:thing|question), also, finally,
    oh, ah, well, so, and, then, now, just, too \\., wow, yay, hey, sir, madam, ma am, maam, man \\., mate, buddy, my friend \\.,
    right (?:away|now), immediately, asap, no (?:problem|worries|doubt), (?:sure )?why not \\., to a (?:t|tee),
    i can not wait, (?:i (?:am|m)|im) (?:so )?(?:ready|excited), (?:i m |i am )?looking forward to it`,
  falseFriends: `^yeah (?:right|yeah)$, ^oh (?:great|wonderful), (?:please|just) correct, to confirm, (?:\\d+|to \\S+) right$,
    ^(?:ok|okay) (?:just )?checking, ^(?:ah|oh) right$, (?:and(?: then)?|also|just|finally|(?:ok|okay|yes|yeah) (?:so|well)|(?:more|last) (?:thing|question)|by the way)$`,
  typos:
    'correct, perfect, confirm, confirmed, proceed, please, thanks, sounds, absolutely, alright, exactly',

  verbs: {
    adding: 'add, create, save, set',
    booking: 'book, booking, reserve, reservation, appointment, visit, ride, taxi, cab, tickets?',
    buying: 'buy, purchase, rent, tickets?',
    ordering: 'order',
    paying: 'send, pay, payment, transfer, wire',
    playing: 'play, start, watch',
    blocking: 'block, freeze, lock',
    cancelling: 'cancel',
  },
  undoing: `cancel\\w*, delet\\w+, remov\\w+, stop, abort, block(?:ed)?, freeze, terminate, refund(?! policy), (?:close|end|skip|hold)(?! (?:date|time|of|at|on|to|by|today))(?= ),
    (?:return|drop|keep|leave)(?= (?:it|that|them|this|order|the|my|your|item|account|card|\\d)|$),
    undo, revers\\w+, discard, clear(?= (?:it|the|my|your|all)), erase, forget, pause, unsubscribe,
    lock, suspend, deactivate, revoke, void, decline, reject, deny, dispute, report, disable, turn off, withdraw`,
  reports: '\\w+(?:ed|ing)',
  orderLead: `you (?:can|may|should)(?: now)?, you have my permission to, let s, lets,
    (?:i|we) (?:would like|d like|want)(?: you)? to, ${IT_IS}(?:ok|okay|good|fine|confirmed) to`,
  doing: `do, make, (?:i )?confirm, complete, finali[sz]e, place, submit, process, arrange, run, try, get (?:me|us),
    (?:proceed|go (?:ahead|on|forward|through)|continue)(?: further)? with`,
  things: `reservation, booking, appointment, order, purchase, payment, transfer, transaction, rental,
    process, operation, table, tickets?, seats, same`,
  determiners: 'the, this, that, these, those, my, our, right, correct, exact, and',
  aspects:
    'details, dates?, day, time, place, name, amount, price, address, person, plan, choice, trip',
  objects:
    '(?:that|this) one, it, that, this, them, em, him, her, over, these, those, for (?:me|us), now, please',
  links: 'the, that, this, these, those, my, our, a, an, to, from, for, on, at, in, of, with, and',
  verdicts: `(?:is|are|s|sounds) (?:${GOOD}|${RIGHT}), works`,
  roles: 'from, to, in, into, with, without',
  conjunctions: 'and, or',

  question: `(?:(?:and|also|so|btw|by the way|please|now|one (?:more|last) (?:thing|question)) )*(?:${[
    `${WH}(?! (?:i|we|you|about|if|a|an) | (?:do|can|could|would) (?:i|we) (?!get (?:there|my|a|the)|see|find|view|park|meet|contact|reach|call|pay\\b|owe|arrive|leave|land|have to pay))`,
    'whats|wheres|whens|whos|hows',
    'when (?:and where )?(?:is|s|are|does|do|did|will|would|can|was)',
    '(?:is|are|does|was|were|has) (?:it|this|that|they|there|the|their|he|she|these|those)',
    '(?:do|did|have|can) (?:they|he|she)|do you (?:know|have|offer)|(?:will|do) (?:i|we) (?:get|receive)|will (?:he|she) (?:get|be)|will my (?:\\S+ )?\\S+ (?:stay|still|be|arrive)|whether (?:they|there|the)',
    '(?:is|are) (?:\\S+ )?(?:\\S+ )?\\S+ (?:allowed|permitted|available|served|included|offered|provided|welcome)',
    '(?:will|would) (?:there|they)|(?:will|would) (?:it|this|that|the \\S+) (?:cost|take|have|arrive|include|leave|be (?:furnished|refundable|available))',
    '(?:can|could|may) (?:i|we) (?:bring|park|smoke|know|ask|expect|track|see (?:the|their))|any (?:chance|idea) (?:they|how|what|where|when)',
    `${CAN_YOU}(?:(?:tell|inform) me|let me know|find out|(?:see|check|confirm) (?:if|whether) they)`,
    `${CAN_YOU}(?:give|show|provide)(?: me| us)(?: with)? (?:the|their|its)|${CAN_YOU}look up the`,
    `${CAN_YOU}(?:give|get|send|show|provide|find|grab|look up)(?: me| us)?(?: with)? (?:the|their|there|its|an?) ${DETAIL}`,
    `(?:(?:can|could|may) i (?:please |also )*(?:have|get)|i (?:also |just |ll |will |would |d )*(?:need|want|like)|what about) (?:the|their|there|its|an?) ${DETAIL}`,
    'i (?:also |d |would )*(?:need|want|like|wanted) to know',
    `(?:their|its) ${DETAIL}(?: and (?:their |its )?${DETAIL})?(?: please)?$`,
  ].join('|')})`,
  markedQuestion: '(?:any|total) \\S+$',
  sequels: 'and, as well as',
  plans: '^(?:i|we), my, our, ^(?!when|where|if|whether|is|does)\\S+ (?:it|that|this|them|me)',
  reservation: `(?<!(?:me|me please|know|out|ask|wonder|wondering) )(?<!(?:me|know|out) .* and )if(?! they| there), ^(?:and )?if, the money, unless, provided (?!at|there|here|in)\\S+, providing, assuming,
    as long as, in which case, otherwise, only, but, though, however, although, except, without, first$, first (?:what|how|tell|can), prior,
    (?<!how (?:long|much time) .*)(?:before|until|till), beforehand, in advance, after, once, later, (?<!how long .*|the )wait, yet, then,
    tomorrow, tonight, payday, salary, enough, decide, so (?:i|we|that), a way, let me know when, ^which \\S+(?: is (?:that|this|it))?$, on earth, ^who is this, stupid, temporary, next, (?:mon|tues|wednes|thurs|fri|satur|sun)day, delay\\w*, postpon\\w+,
    maybe, perhaps, might, probably, think, guess, suppose, sure, certain, really, safe, secure, scam\\w*, fraud\\w*, legit, joke, typo, accident, why, hell, heck,
    (?:i|we|it) (?:have|has|need) to(?! know| wait| call| pay), supposed, what happens, too (?!please)\\S+, so (?:much|high|expensive),
    (?:right|correct|ok|okay)(?: \\S+)?$, other, another, different, else, cheaper, better, earlier, sooner, half, double, waived,
    possible, (?:work|fine)(?: for you)?$, more, less, fewer, extra, mean, means, agreeing, confirming, what (?:is|s) this$, what for, ^who (?:is|s) \\S+$,
    ^(?:is|was|does|will) (?:it|this|that)(?: (?:go|going|come|coming|being|sent|paid))* (?:to|from|into|in|for|on|out),
    ^(?:did|have) you (?:sen[dt]|pa(?:y|id)|do|done)`,
};
