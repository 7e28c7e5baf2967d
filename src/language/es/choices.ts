export { choices, positionIn } from '../en/choices.ts';
