export { times } from '../en/times.ts';
