import { quote } from '../../diagnostics/report.ts';
import type { Argument, Inference } from '../../program/instruction.ts';
import { compileConfirm, compileTemplate } from '../expressions/template.ts';
import { compileValue } from '../expressions/value.ts';
import { calleeOf, resultKeyOf, unknownArg, type DeclaredAgent, type Scope } from '../scope.ts';
import { modelOf } from '../settings/model.ts';
import { offerAsTool } from '../tools/agent-tools.ts';
import { reportMissingTool, useTool } from '../tools/toolbox.ts';
import { entriesOf, nameOf, textOf, type Node, type Scalar } from '../yaml/node.ts';
import { emit, option, type Builder, type StepKind, type WrittenStep } from './builder.ts';
import { emitJump, emitSubflowCall } from './next.ts';

export const callStep: StepKind = {
  key: 'call',
  options: ['args', 'confirm', 'infer', 'model', 'tries'],
  compile(step, builder) {
    const written = textOf(step.value);
    if (!written) return;
    const { scope } = builder;
    const name = written.text;
    const callee = calleeOf(name, scope);
    if (callee === undefined) {
      callLabel(step, written, builder);
      return;
    }

    ignoreTries(step, scope);
    const call = { result: resultKeyOf(name, scope), tested: false, span: step.span };
    // Given a question, a kb agent returns its answer rather than saying it.
    const agent = callee === 'agent' && option(step, 'args') ? scope.agents.get(name) : undefined;
    if (callee === 'tool' || (agent?.kind.type === 'kb' && offerAsTool(agent, scope))) {
      useTool(scope.toolbox, name);
      const given = compileArguments(option(step, 'args'), scope);
      const parameters = scope.toolbox.tools.get(name)?.parameters ?? [];
      const open = parameters.filter((each) => !scope.session.has(each.name));
      const args = [...given, ...argumentsByName(open, given, step, scope)];
      reportSessionArguments(name, given, scope);
      const confirm = compileConfirm(option(step, 'confirm'), name, scope);
      const infer = compileInfer(step, name, scope);
      emit(builder, { op: 'callTool', tool: name, args, ...confirm, ...infer, ...call }, name);
      return;
    }
    refuseConfirm(step, name, scope);
    refuseInfer(step, name, scope);
    if (callee === 'subflow') {
      emitSubflowCall(
        step,
        name,
        compileArguments(option(step, 'args'), scope, scope.agent),
        builder,
      );
    } else {
      const called = scope.agents.get(name);
      const given = compileArguments(option(step, 'args'), scope, called);
      const parameters = called?.isFunction ? [...called.args.values()] : [];
      const args = [...given, ...argumentsByName(parameters, given, step, scope)];
      emit(builder, { op: 'callAgent', agent: name, args, ...call }, name);
    }
  },
};

/** What is not a tool, agent or subflow can only be a label, which may be yet to come. */
function callLabel(step: WrittenStep, name: Scalar, builder: Builder): void {
  const { scope } = builder;
  scope.unknownCallees.add(name.text);
  compileArguments(option(step, 'args'), scope);
  emitJump(step, name, builder, (isLabel) => {
    if (isLabel) {
      refuseConfirm(step, name.text, scope);
      scope.report.warning({
        code: 'call-of-label',
        message: `${quote(name.text)} is a label, so this goes there and does not come back`,
        span: step.span,
        remedy: `write "next: ${name.text}"`,
        ...(!option(step, 'args') && { fix: { span: step.key.span, text: 'next' } }),
      });
    } else if (scope.toolbox.isComplete) {
      const message = `${quote(name.text)} is not a tool, agent or subflow of this bot`;
      const others = [...scope.agents.keys(), ...builder.subflows.keys()];
      reportMissingTool(scope, name, { code: 'unknown-callee', message }, others);
    }
  });
}

/** `owner` is the agent whose args these must be. A tool's parameters are left to the checker. */
export function compileArguments(
  node: Node | undefined,
  scope: Scope,
  owner?: DeclaredAgent,
): Argument[] {
  const args = new Map<string, Argument>();
  for (const { key, value } of entriesOf(node)) {
    const first = args.get(key.text);
    if (first) {
      scope.report.error({
        code: 'duplicate-key',
        message: `${quote(key.text)} is already an argument here, on line ${first.span.line}`,
        span: key.span,
        remedy: 'remove one of the two',
      });
    }
    const argument = { name: key.text, value: compileValue(value, scope), span: key.span };
    if (owner && !owner.args.has(key.text)) scope.report.error(unknownArg(nameOf(key), owner));
    else args.set(key.text, argument);
  }
  return [...args.values()];
}

export function reportSessionArguments(tool: string, given: Argument[], scope: Scope): void {
  if (scope.toolbox.tools.get(tool)?.origin.kind === 'agent') return;
  for (const { name, span } of given.filter((each) => scope.session.has(each.name))) {
    scope.report.error({
      code: 'misplaced-key',
      message: `${quote(tool)} always gets "session.${name}" for ${quote(name)}`,
      span,
      remedy: 'remove it or, if the tool is to get another value, rename the parameter',
    });
  }
}

function argumentsByName(
  parameters: { name: string }[],
  given: Argument[],
  { span }: WrittenStep,
  scope: Scope,
): Argument[] {
  return parameters.flatMap(({ name }): Argument[] => {
    const arg = scope.agent.args.get(name);
    if (!arg || given.some((each) => each.name === name)) return [];
    return [{ name, value: { kind: 'arg', variable: arg.variable, span }, span, implied: true }];
  });
}

function ignoreTries(step: WrittenStep, scope: Scope): void {
  const tries = step.entries.get('tries');
  if (!tries) return;
  scope.report.warning({
    code: 'ignored-key',
    message: '"tries" has no effect on a call',
    span: tries.key.span,
    remedy: 'to try again, go back to a label with "next" and "tries"',
  });
}

function refuseConfirm(step: WrittenStep, name: string, scope: Scope): void {
  const confirm = step.entries.get('confirm');
  if (!confirm) return;
  scope.report.error({
    code: 'misplaced-key',
    message: `only a tool's call can be confirmed, and ${quote(name)} is not a tool`,
    span: confirm.key.span,
    remedy: 'move "confirm" to the call of the tool that acts',
  });
}

/** A call infers when it says so or names a model, or when its tool has one. */
function compileInfer(step: WrittenStep, tool: string, scope: Scope): { infer?: Inference } {
  const written = option(step, 'infer');
  const flag = written?.kind === 'scalar' ? written.value : undefined;
  const named = option(step, 'model');
  const model = (named && modelOf(named)) ?? scope.toolbox.tools.get(tool)?.model;
  if (flag === false || (!written && !model)) return {};
  const purpose = flag === true ? undefined : textOf(written);
  return {
    infer: {
      ...(purpose && { purpose: compileTemplate(purpose, scope) }),
      ...(model && { model }),
    },
  };
}

function refuseInfer(step: WrittenStep, name: string, scope: Scope): void {
  const entry = step.entries.get('infer') ?? step.entries.get('model');
  if (!entry) return;
  scope.report.error({
    code: 'misplaced-key',
    message: `only a tool's arguments can be inferred, and ${quote(name)} is not called as a tool`,
    span: entry.key.span,
    remedy: `remove ${quote(entry.key.text)}, and pass what it needs under "args"`,
  });
}
