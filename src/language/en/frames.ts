import { defineFrames, type FrameRules } from '../frames.ts';
import { words } from './words.ts';

const COURTESY = 'please, pls, plz, thanks, thank you, thx';
const WANT = `(?:i|we) (?:(?:d|would|ll|will|really|just|think i d|think i ll) )*(?:like|love|want|need|prefer|take|have|choose|pick|go with|go for)`;

/** The preposition, and not the "to" of "I want to pay". */
const TO = '(?<!(?:want|need|like|have|wish|plan|hope|trying|able|love|prefer) )to';

export const FRAMES: FrameRules = {
  filler: `a about actually again ah ahead all alright also am an and any anything anyway anywhere are
    around as at awesome be because been being best better btw by call called came can check checking
    choice choose come coming convenient cool correct could currently d decided definitely did do does
    doing done dont else enjoy exactly excellent favorite favourite feel feeling find finding fine for from
    get getting give glad go going gonna good got great guess had happy has have having he head headed
    heading hear heard hello help her here hey hi him his hmm hope hoping how i id idea ideal ideally
    ill im in indeed inside instead intend interested interesting into is it its ive just kindly know
    let lets like liked live living ll locate located look looking looks lot love lovely m ma make making me mean
    meant mind mine mood my name named near nearby need needed needs nice nope no now of oh ok okay on one
    ones only oops our ours out particular particularly people perfect person persons place places plan planned planning plans please
    pls plz possible prefer preferably preference preferred put quite rather re really right s say search searching
    see seek seems set she should show sir so some someone something somewhere sorry sound sounds specific
    specifically stay staying still suit suitable suits sure take t tell thank thanks that thats the their them
    then there these they thing things think thinking this those though thought thx to told total try
    trying uh um us use ve very visit visiting wanna want wanted wants was way we well were what where which who
    will wish with within wonderful work works would ya yea yeah yep yes you your yup
    area city town region vicinity date day time type kind sort number
    book booking reserve reservation buy order change changed switch move update wrong mistake negative nah
    leave leaving depart departing travel traveling travelling fly flying arrive arriving start starting
    pick up drop off return returning back until till end ending watch listen play eat send pay
    trip available`,
  telling: `wrong mistake call called number back day show have has had was were by because still else
    check total way time see tell know`,
  qualifiers: `above after almost already always another apart away before behind below beside besides between
    big both but cheap cheaper close day days different double during each earlier early either else enough
    especially even evening ever every except extra far few fewer first free friend friends fun half however if
    last late later least less little long many maybe might minus month more morning most much must myself
    neither never new next night nobody none nor not nothing often old once or other outside over own per
    perhaps plus popular probably quick quickly rest same second several since small soon such than third through
    times today together tomorrow tonight too twice under unless upcoming usual usually versus week weekend
    when whatever whether while why without year yesterday yet
    monday tuesday wednesday thursday friday saturday sunday
    alone moment minute apologies apology
    advance case fact general person particular mind online`,
  nameLinks: `of the and & vs v at in on for to a an by with de del della da di du la le el van von der den
    bin al y upon am im sur`,
  categories: `pop rock jazz blues metal punk rap hip hop reggae soul folk funk disco techno electronic
    electronica classical country indie opera gospel
    action adventure animation animated biography comedy crime documentary drama fantasy horror musical
    mystery romance romantic sci fi scifi suspense thriller war western
    american asian chinese french greek indian italian japanese korean mediterranean mexican spanish thai
    turkish vietnamese barbecue burger burgers pizza seafood steak sushi vegan vegetarian
    baseball basketball boxing cricket football golf hockey rugby soccer tennis`,

  courtesy: COURTESY,
  leadIn: `${COURTESY}, hi, hello, hey, good (?:morning|afternoon|evening), yes, yeah, yep, yup, sure, of course,
    ok, okay, no, nope, oh, um, uh, well, sorry, actually, wait, just, try, some, (?:find|play|book|watch|check)(?: me)?, (?:search|look)(?: for)?, from, to, in, at, for,
    (?:(?:my|his|her|their|the|its) )?(?:(?:first|last|full) )?name (?:is|s), (?:it|that|this) (?:s|is)(?: called)?, its,
    i (?:m|am), im, call me, (?:call|name|title|label) it, i meant?, (?:send|make|change|deliver|ship) (?:it|that), ${WANT}(?: some| an?)?,
    (?:can|could|may) i (?:have|get)(?: some| an?)?, (?:give|get) me(?: some| an?)?, (?:how|what) about,
    let s (?:do|try|say|go with), i live`,
  closing: `${COURTESY}, instead, then, here, speaking, (?:is|would be|sounds|will be) (?:fine|good|great|ok|perfect), if possible, i think, (?:like|as) i said`,
  copula:
    'the, a, an, my, our, his, her, their, some, is, s, be, was, should be, will be, called, named, titled, actually, name, just, only',
  possession: '(?:my|our|his|her|their|the) (?:\\S+ )?(\\S+) (?:is|s|was|are)',

  kinds: {
    prose: `notes?, messages?, comments?, feedback, reasons?, why, problems?, issues?, complaints?, describe,
      description, details?, questions?, query, text, body, subject, memo, reference, review, instructions?,
      requests?, happened, wrong, explain, summary, answer, reply, input, prompt, password, passphrase, command`,
    code: 'address, street, code, postcode, zip, id, number, key, username, url, path, file, filename',
    name: `name, called, title, surname, song, album, movie, film, book, company, brand, team`,
    venue:
      'restaurant, hotel, theatre, theater, cinema, salon, stylist, store, shop, clinic, cafe, bar, property, apartment',
    person: `who, whom, recipient, payee, receiver, beneficiary, sender, person, customer, patient, guest name,
      artist, singer, author, director, directed, actor, cast, starring, doctor, dentist, therapist, contact`,
    place: `where, location, place, destination, origin, venue, station, airport, branch`,
    city: 'city, town, country, area, region',
    category: 'genre, category, subcategory, cuisine, type, kind, style, colou?r, topic, flavou?r',
    headcount: `people, persons?, party, group, guests?, adults?, passengers?, travell?ers?, riders?, seats?, tickets?, attendees, diners, covers`,
    money: 'amount, price, cost, sum, budget, money, payment, fee, deposit',
  },
  roles: {
    start: `from, origin\\w*, source, sender, start\\w*, begin\\w*, outbound, pick\\w*(?: \\S+)?? ?up, first day`,
    end: `destination, target, recipient, receiver, end, ends, ending, finish\\w*, return\\w*, (?:com\\w+|be|get|fly\\w*|go\\w*|it|car) back, inbound,
      drop\\w*(?: \\S+)?? ?off, last day, until, till, ^to(?= (?:location|city|station|account|date|place)), where to$, ^to$`,
    departure: 'depart\\w*, leav\\w+, check(?:ing)? ?out',
    arrival: 'arriv\\w+, check(?:ing)? ?in',
  },
  directions: {
    start: 'from, out of, since',
    end: `${TO}, into, until, till, til, through, thru, towards?, visit, visiting`,
  },
  cues: {
    changedTo:
      '(?:chang\\w+|switch\\w*|updat\\w+|correct|set|mov(?:e|ed) (?:it|that)|reschedul\\w+)(?! .*from)(?: \\S+)* to',
    inPlace: 'in, near, around, within, (?:city|town|area) of, close to, nearby',
    atVenue: 'at',
    forPerson: `${TO}, for, pay, send, wire, with, meant, see`,
    byPerson: 'by, starring, featuring',
    with: 'with, want, need, like, requires?, ha(?:s|ve), serves?, accepts?, allows?, add, include, turn on, offers?',
    without: 'without, no, not (?:want|need), turn off, remove',
    denied: 'not(?: by| on| at| for| to| in| from)?, instead of, rather than, except, anything but',
  },
  suffixes: {
    people: `(?:more )?(?:people|persons?|ppl|guests?|adults?|passengers?|travell?ers?|riders?|seats?|tickets?|of us|pax)`,
    street:
      'street, st, avenue, ave, road, rd, drive, lane, boulevard, blvd, way, court, place, parkway, highway, square',
    measure: `(?:more )?(?:second|minute|min|hour|day|night|week|month|year|mile|star|time)s?, percent, km, o clock, friends?`,
    rejected:
      '(?:is|s|was|seems|would be) (?:way |far |a bit )?(?:too|not|wrong|a mistake|a typo|a lot|much|steep|pricey|expensive)',
  },
  adjustments: {
    more: `# (?:\\S+ )?more(?! than| thing| question), # (?:extra|additional), (?:add|another|plus|an extra|an additional)(?: another)? #,
      (?:increase|raise|up)(?: \\S+)?(?: \\S+)? by #`,
    fewer: `# (?:\\S+ )?(?:less|fewer)(?! than), (?:remove|subtract|minus|drop|take off|take away) #, take # (?:\\S+ )?(?:off|away|out),
      (?:reduce|decrease|lower|down)(?: \\S+)?(?: \\S+)? by #`,
  },
};

export const frames = defineFrames(FRAMES, words);
export const { isAlone } = frames;
