import type { ConsentRules } from '../consent.ts';
import { ACTS } from './dialogue-acts.ts';

const DETAIL = `(?:address|phone|number|contact|price|cost|total|fare|fee|details?|info|information|name|rating|receipt|reference|location|directions|eta|estimate|digits|duration|time)s?`;
const VERB = `(?:book|reserve|buy|purchase|order|send|pay|transfer|play|submit|place|run|schedule)`;

export const CONSENT: ConsentRules = {
  approval: `${ACTS.yes.phrases}, yes+\\w?, yeah+, yeh, ye, yah, yupp?, okey, kk?, all right, affirmative,
    prefect, indeed, exactly, precisely, agreed?, approved?, accept(?:ed)?, granted, deal, bingo, true, accurate,
    correctly, good, great, fine, perfect, perfectly, excellent, awesome, amazing, wonderful, fantastic,
    terrific, brilliant, lovely, super, superb, splendid, fabulous, cool, nice, sweet, ideal, acceptable,
    satisfactory, suitable, works?, suits?, fits, continue, go on, go for it, carry on, do (?:so|that|this),
    (?:will|ll|should|would) do, you (?:ve |have )?(?:got|nailed) (?:it|that), you have it, you bet,
    (?:that s|thats|that is|this is|that would be) (?:it|the one|the ticket|(?:just )?what i (?:want|wanted|need|needed|said|asked for|would like|d like)),
    (?:just|exactly) what i (?:ve |have )?(?:want|wanted|need|needed|asked(?: for)?), the exact (?:one|thing), like a plan, spot on, on point, by all means,
    i (?:would |d )?(?:like|love|want|want to do) (?:it|that|this)(?= please|$), about right, just the ticket, go for that, set it up, make it (?:happen|so), you betcha,
    checks out, works out, all set, (?:have|give you) my permission, you (?:can|may) (?:go|proceed|do), ^i (?:certainly |sure )?do$, ^it is$, let s go, lets go, with pleasure, gladly,
    hit the nail on the head`,
  acknowledgement: '(?:oh )?(?:ok|okay|kk?|alright|all right|right)(?: so| and| then)?',
  harmless: `a all am an and are be been both by can d did do does everything for has have i id im is it
    its ive like ll looks look m me my of oh ah on our please pls plz re s seem seems sound sounds that thats
    the them these they this those to us ve very want wanted was we were what will with would you your
    youre really quite pretty totally completely entirely perfectly just so then now well much too
    thanks thank thx cheers appreciate appreciated kindly help helpful kind sir madam ma man mate friend
    buddy dear details detail info information idea plan thing stuff job choice set ready happy
    need needed love got go ahead let lets make made enough further again here there as at in permission should money ticket tickets terms maam listen watch get hear see
    may exact asked ask process operation transaction payment action step setup summary happen happy
    pleased thrilled delighted course already assistance service services quick quickly fast
    promptly immediately asap finalize finalise complete finish lock definitely certainly surely truly
    honestly simply entire whole every mentioned stated listed shown given above written
    understood understand
    acknowledge happily
    wow hey yay excited glad requested said finally doing found
    reservation booking appointment order purchase request also same table`,
  harmlessPhrases: `right (?:away|now), a (?:lot|ton|bunch|million), can not wait, no (?:problem|worries|doubt),
    why not$, to a (?:t|tee), (?:that|the|this) one, from you, so far so good, (?:where|when|how) i (?:want|need|like), (?:i (?:ll|will) )?go with, (?:looking|look) forward, try (?:it|that),
    (?:my|our) (?:schedule|needs|plans|budget), start (?:to )?(?:play|watch)(?:ing)?`,
  falseFriends: `^(?:\\S+ )?(?:is|are|was|does|did|would|will|can|am) (?:that|it|this|you|i|we|they|the|everything),
    ^(?:(?:oh|ok|okay|yeah|well|thanks) )?(?:i|we) (?:m|am|re|are) (?:all )?(?:good|fine|ok|okay|alright|set)(?! (?:with|to)), (?:i|we) may, let (?:me|s|us) see, (?:i|we) (?:ll |will )?(?:see|ask), i understand$, im (?:good|fine|ok),
    ^yeah right$, ^oh (?:great|really|wonderful), really$, would have, (?:was|were) (?:good|fine|ok|okay|great),
    as (?:it )?is, too (?:much|good), (?:let me|i (?:ll|will|need to|have to)) (?:confirm|look|make sure|do it|do that)(?! that| it),
    make sure, (?:to|should) be (?:sure|right|correct), go$(?<=(?:to|gotta) go), good (?:to know|one|for you), nice try,
    again$(?<!(?:thanks|thank you|nailed it) again), (?:do it|\\S+ it) (?:to|for) (?:us|them|both|my|our|you), that too, help$(?<!(?:your|the|kind) help),
    (?<!(?:confirm|confirm that|got it) )(?:all|everything|both|whole thing)(?: of (?:it|them))?(?: please)?$, (?:the (?:whole|entire)|every) \\S+$,
    (?<!(?:that|it|this) )(?:is|was) (?:that|it|this) \\S+, (?:in|for|on) (?:a|an)$, ^i (?:got|get) it, what$`,
  doing: `${VERB}(?: (?:it|that|this|them|em|these|those|the(?= (?:reservation|booking|table|tickets?|order|money)))(?! (?:is|s|was)))?,
    make (?:the|that|my) (?:reservation|booking|purchase|order|payment|transfer|appointment)`,
  undoing: `cancel\\w*, delet\\w+, remov\\w+, stop, abort, block, freeze, close, end, terminate, refund(?! policy), return(?= (?:it|that|them|this|order|the|my|item|\\d)),
    undo, revers\\w+, discard, drop(?! off), clear, erase, forget, keep, leave(?! from)(?= it| that| them|$), skip, hold, pause, unsubscribe`,
  conjunctions: 'and, or',
  roles: 'from, to, into, with, without, no',
  requestForDetail: `(?:(?:and|also|please|just|now|(?:can|could|will|would) you) )*(?:give|get|send|show|provide|find|check|confirm|tell|do you have|have you|what about|i (?:also |just |ll |will |would |d )*(?:need|want|like)|(?:can|could|may) i (?:please |also )*(?:have|get)|shall i get|look up|grab)(?: me| us| with| for| about)*(?: (?:the|their|there|its|his|her|a|an|your))?(?: (?!new|other|different|to|it|that|my)\\S+)? ${DETAIL},
    (?:(?:and|the|their|its|total|average) )*${DETAIL}(?: number| of the \\S+)?$, any (?:chance|idea) (?:they|how|what|where|when),
    (?:can|could|may) (?:i|we) (?:bring|park|smoke), have they`,
  reservation: `(?<!(?:me|me please|know|out|see|check|ask|wonder|wondering|and|or) )if, unless, provided, providing, assuming,
    as long as, only, but(?! (?:i|what|how|where|when|who)), though, however, although, except, without, first$, first (?:what|how|tell|can),
    (?<!how (?:long|much time) .*)(?:before|until|till), after, once, later, (?<!how long .*|the )wait, yet, hold, tomorrow,
    maybe, perhaps, might, probably, think, guess, suppose, sure, certain, really, safe, scam, legit, why,
    ^should (?:i|we), (?:i|we|it) (?:have|has|need) to(?! know| wait| call), supposed, what happens, too (?!please)\\S+, so (?:much|high|expensive),
    (?:right|correct|ok|okay)(?: one| \\S+)?$, other, another, different, else, cheaper, better, earlier, sooner,
    (?:what|how) about(?! (?:the |their |its )?(?:\\S+ )?${DETAIL}), possible, (?:work|fine)(?: for you)?$,
    more, less, fewer, extra, mean, means, agreeing, confirming, what is this$, what s this$, what for`,
};
