export function isTestFile(path: string): boolean {
  return /\.test\.ya?ml$/i.test(path);
}

/** Tests and their recordings lie among a bot's files, but are no part of the bot. */
export function isForTesting(path: string): boolean {
  return /\.(test|recording)\.ya?ml$/i.test(path);
}
