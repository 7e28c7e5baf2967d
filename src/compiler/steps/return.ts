import { slice } from '../../diagnostics/positions.ts';
import { compileTemplate } from '../expressions/template.ts';
import { textOf } from '../yaml/node.ts';
import { emit, type StepKind } from './builder.ts';

const STATUS = /^\s*(success|succeed|error)\s*(?:[,，]\s*|$)/i;

export const returnStep: StepKind = {
  key: 'return',
  options: [],
  compile({ value, span }, builder) {
    const written = textOf(value);
    const [lead = '', word = ''] = STATUS.exec(written?.text ?? '') ?? [];
    const status = word.toLowerCase() === 'error' ? 'error' : 'success';
    const rest = written && slice(written, lead.length);
    const message = rest?.text ? { message: compileTemplate(rest, builder.scope) } : {};
    emit(builder, { op: 'return', status, ...message, span }, status);
  },
};

/** An `end` that closes no `begin` ends the agent or subflow. */
export const endStep: StepKind = { ...returnStep, key: 'end' };
