/** Every loop in a turn ends at one of these. */
export const BOUNDS = {
  instructions: 10_000,
  modelCalls: 50,
  callDepth: 64,
  items: 1000,
  handOffs: 3,
  repairs: 2,
  messageCharacters: 100_000,
  /** Of one tool result, as a model sees it. */
  resultCharacters: 20_000,
};
