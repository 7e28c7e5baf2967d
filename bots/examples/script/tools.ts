const SECRET = 7;

interface Answer {
  reply: string;
  state: number;
  done?: boolean;
}

/**
 * Keeps the floor until the number is found. Its state is the number of the guess.
 * @readonly
 */
export function guess(message: string, state = 0): Answer {
  if (state === 0) return { reply: 'Guess my number, from 1 to 10.', state: 1, done: false };
  const number = Number(message);
  if (Number.isNaN(number)) return { reply: 'Another time, then.', state: 0 };
  if (number === SECRET) return { reply: `Right, with guess ${state}!`, state: 0 };
  return { reply: number < SECRET ? 'Higher.' : 'Lower.', state: state + 1, done: false };
}

/** @readonly */
export function count(state = 0): Answer {
  return { reply: `That makes ${state + 1}.`, state: state + 1 };
}
