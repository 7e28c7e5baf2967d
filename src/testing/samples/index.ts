export { standInsFor } from './results.ts';
export { sampleOf } from './sample.ts';
export { wordsFor } from './words.ts';
