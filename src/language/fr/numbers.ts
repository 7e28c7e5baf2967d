export { numbers } from '../en/numbers.ts';
