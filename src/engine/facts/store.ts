import type { Triple } from '../../program/facts.ts';

/** A sentence, and the relations that it is to be put in. New relations call for a new drawing. */
export interface Drawing {
  sentence: string;
  relations: string[];
}

/** The facts that a bot keeps from one run to the next. */
export interface FactStore {
  /** Never rejects: what can't be read or written is warned of. */
  open(warn: (message: string) => void): Promise<KeptFacts>;
}

export interface KeptFacts {
  drawn(from: Drawing): Triple[] | undefined;
  keepDrawn(from: Drawing, triples: Triple[]): Promise<void>;
  learnt(agent: string): Triple[];
  keepLearnt(agent: string, triples: Triple[]): Promise<void>;
}
