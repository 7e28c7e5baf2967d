/** A model could not answer. The message is one line that gives the cause and the remedy. */
export class ModelError extends Error {
  override name = 'ModelError';
}

/** The bot did something that no turn may, such as looping without end. */
export class TurnError extends Error {
  override name = 'TurnError';
}
