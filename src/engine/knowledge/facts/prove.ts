import { append } from '../../../collections.ts';
import type { Language } from '../../../language/language.ts';
import {
  isVariable,
  keyOf,
  namesOf,
  patternsOf,
  type FactRule,
  type Triple,
} from '../../../program/facts.ts';

/** How many times a fact may be tried against a condition, for one question. */
export const MOST_STEPS = 1_000_000;

interface Proved {
  fact: Triple;
  /** The given facts that it follows from. */
  proof: Triple[];
}

interface ProofResult {
  /** The simplest first. */
  answers: Proved[];
  /** There are answers past the `most` that were asked for. */
  hasMore: boolean;
  /** The steps ran out, so an answer may have been missed. */
  gaveUp: boolean;
}

interface Derivation {
  keys: Triple;
  /** How many times its proof uses a given fact. */
  size: number;
  premises: Derivation[];
  given?: Triple;
}

/** A rule, with each term as its key. */
interface Clause {
  conditions: Triple[];
  conclusion: Triple;
}

type Bindings = ReadonlyMap<string, string>;

/**
 * The facts that fit `query`, each with a smallest proof. This is Dijkstra's algorithm as Knuth
 * extended it to rules: facts are settled in order of size, each once, so cycles come to an end.
 */
export function prove(
  query: Triple,
  facts: Triple[],
  rules: FactRule[],
  most: number,
  language: Language,
): ProofResult {
  const key = (term: string): string => keyOf(term, language);
  const keysOf = ([subject, relation, object]: Triple): Triple => [
    key(subject),
    key(relation),
    key(object),
  ];
  const goal = keysOf(query);
  const clauses = rules.map(({ conditions, conclusion }) => ({
    conditions: conditions.map(({ triple }) => keysOf(triple)),
    conclusion: keysOf(conclusion.triple),
  }));
  const { relations, uses } = relevantTo(goal[1], clauses);
  const settled = new Map<string, Derivation[]>();
  const best = new Map<string, Derivation>();
  const waiting = new Map<number, Derivation[]>();
  const found: Derivation[] = [];
  const enough = goal.some(isVariable) ? most + 1 : 1;
  let steps = 0;

  function offer(derivation: Derivation): void {
    const id = derivation.keys.join('\n');
    if (derivation.size >= (best.get(id)?.size ?? Infinity)) return;
    best.set(id, derivation);
    append(waiting, derivation.size, derivation);
  }

  /** Tries every combination of settled facts for the conditions that have no premise yet. */
  function join(clause: Clause, bindings: Bindings, chosen: (Derivation | undefined)[]): void {
    const at = chosen.indexOf(undefined);
    const condition = clause.conditions[at];
    if (!condition) {
      const premises = chosen.filter((premise) => premise !== undefined);
      const size = premises.reduce((sum, premise) => sum + premise.size, 0);
      offer({ keys: fill(clause.conclusion, bindings), size, premises });
      return;
    }
    for (const fact of settled.get(indexKeyOf(fill(condition, bindings))) ?? []) {
      if (++steps > MOST_STEPS) return;
      const more = match(condition, fact.keys, bindings);
      if (more) join(clause, more, chosen.with(at, fact));
    }
  }

  function settle(fact: Derivation): void {
    for (const indexKey of indexKeysOf(fact.keys)) append(settled, indexKey, fact);
    if (match(goal, fact.keys, new Map())) found.push(fact);
    for (const { clause, condition, at } of uses.get(fact.keys[1]) ?? []) {
      steps += 1;
      const bindings = match(condition, fact.keys, new Map());
      const chosen = clause.conditions.map((_, each) => (each === at ? fact : undefined));
      if (bindings) join(clause, bindings, chosen);
    }
  }

  for (const given of facts) {
    const keys = keysOf(given);
    if (relations.has(keys[1])) offer({ keys, size: 1, premises: [], given });
  }
  for (const fact of smallestFirst(waiting)) {
    if (best.get(fact.keys.join('\n')) === fact) settle(fact);
    if (found.length >= enough || steps > MOST_STEPS) break;
  }

  const names = new Map(
    namesOf([...facts, ...patternsOf(rules)], language).map((name) => [key(name), name]),
  );
  const spelt = (name: string): string => names.get(name) ?? name;
  return {
    answers: found.slice(0, most).map((fact) => ({
      fact: fact.given ?? [spelt(fact.keys[0]), query[1], spelt(fact.keys[2])],
      proof: proofOf(fact),
    })),
    hasMore: found.length > most,
    gaveUp: found.length < enough && steps > MOST_STEPS,
  };
}

/** The relations that can lead to this one, and the conditions that each of them can meet. */
function relevantTo(
  relation: string,
  clauses: Clause[],
): {
  relations: Set<string>;
  uses: Map<string, { clause: Clause; condition: Triple; at: number }[]>;
} {
  const concluding = new Map<string, Clause[]>();
  for (const clause of clauses) append(concluding, clause.conclusion[1], clause);
  const relations = new Set([relation]);
  const uses: ReturnType<typeof relevantTo>['uses'] = new Map();
  for (const each of relations) {
    for (const clause of concluding.get(each) ?? []) {
      for (const [at, condition] of clause.conditions.entries()) {
        relations.add(condition[1]);
        append(uses, condition[1], { clause, condition, at });
      }
    }
  }
  return { relations, uses };
}

/** Also yields derivations that are added meanwhile. None is smaller than the last one yielded. */
function* smallestFirst(waiting: Map<number, Derivation[]>): Generator<Derivation> {
  while (waiting.size > 0) {
    const size = [...waiting.keys()].reduce((a, b) => Math.min(a, b));
    yield* waiting.get(size) ?? [];
    waiting.delete(size);
  }
}

function proofOf(conclusion: Derivation): Triple[] {
  const seen = new Set<Derivation>();
  const pending = [conclusion];
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (!seen.has(next)) pending.push(...next.premises.toReversed());
    seen.add(next);
  }
  return [...seen].flatMap(({ given }) => (given ? [given] : []));
}

function match(pattern: Triple, fact: Triple, bindings: Bindings): Bindings | undefined {
  if (pattern[1] !== fact[1]) return undefined;
  const more = new Map(bindings);
  for (const at of [0, 2] as const) {
    const term = pattern[at];
    if (isVariable(term) && !more.has(term)) more.set(term, fact[at]);
    else if ((more.get(term) ?? term) !== fact[at]) return undefined;
  }
  return more;
}

function fill([subject, relation, object]: Triple, bindings: Bindings): Triple {
  return [bindings.get(subject) ?? subject, relation, bindings.get(object) ?? object];
}

/** The key under which the facts that may fit a pattern are indexed. */
function indexKeyOf([subject, relation, object]: Triple): string {
  if (!isVariable(subject)) return `${subject}\n${relation}\n`;
  return `\n${relation}\n${isVariable(object) ? '' : object}`;
}

function indexKeysOf([subject, relation, object]: Triple): string[] {
  return [`${subject}\n${relation}\n`, `\n${relation}\n${object}`, `\n${relation}\n`];
}
