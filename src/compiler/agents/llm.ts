import { quote, type Report } from '../../diagnostics/report.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { JsonSchema } from '../../json/json.ts';
import type { LlmAgent, Memory, Use } from '../../program/bot.ts';
import { compileConfirm, compileTemplate } from '../expressions/template.ts';
import { isEscalateStep, type DeclaredAgent, type Scope } from '../scope.ts';
import { modelIn } from '../settings/model.ts';
import { compileArguments, reportSessionArguments } from '../steps/call.ts';
import { escalationTarget } from '../steps/escalate.ts';
import { offerAsTool } from '../tools/agent-tools.ts';
import { hasTool, reportMissingTool, useTool } from '../tools/toolbox.ts';
import { readType } from '../types/read.ts';
import {
  entriesOf,
  field,
  isEmpty,
  namedItemsOf,
  nameOf,
  numberOf,
  textOf,
  textsOf,
  type Node,
  type Scalar,
} from '../yaml/node.ts';
import type { AgentKind } from './kind.ts';
import { reactOf } from './react.ts';

const DEFAULT_MAX_STEPS = 8;

export const llmKind: AgentKind = {
  type: 'llm',
  distinctiveKeys: ['prompt', 'uses'],
  compile(common, { node, span }, scope) {
    const uses = usesOf(field(node, 'uses'), scope);
    const prompt = textOf(field(node, 'prompt'));
    const returns = field(node, 'returns');
    return {
      type: 'llm',
      ...common,
      prompt: prompt ? compileTemplate(prompt, scope) : { kind: 'literal', value: '', span },
      ...(prompt && { writtenPrompt: prompt }),
      uses,
      ...escalateIn(node, scope),
      ...(returns && { returns: returnsOf(returns, scope) }),
      knowledge: textsOf(field(node, 'knowledge')).flatMap((name) => kbNamed(name, scope) ?? []),
      ...memoryIn(node, scope.report),
      maxSteps: numberOf(field(node, 'max_steps')) ?? DEFAULT_MAX_STEPS,
      ...reactOf(node, scope.report),
    };
  },
};

function returnsOf(node: Node, { report }: Scope): JsonSchema {
  const isNothing = isEmpty(node) || /^(?:nothing|none)$/i.test(textOf(node)?.text ?? '');
  return isNothing ? { type: 'null' } : readType(node, report);
}

function outputOf(
  written: Scalar | undefined,
  agent: DeclaredAgent | undefined,
  { report }: Scope,
): Pick<Use, 'output'> {
  if (!written) return {};
  if (agent && agent.kind.type !== 'kb') return { output: written.text };
  report.error({
    code: 'misplaced-key',
    message: 'only a flow or a function agent has an "output" to choose',
    span: written.span,
    remedy: 'remove it, or call the tool from a flow that returns the part',
  });
  return {};
}

function usesOf(node: Node | undefined, scope: Scope): Use[] {
  const uses = new Map<string, Use>();
  for (const { name, options } of namedItemsOf(node)) {
    const { text: tool, span } = name;
    const isEscalation = isEscalateStep(tool, scope);
    reportMisplacedOptions(options, isEscalation, scope);
    if (isEscalation) continue;
    const agent = scope.agents.get(tool);
    if (agent) offerAsTool(agent, scope);
    if (!hasTool(scope.toolbox, tool)) {
      reportUnknownTool(name, scope);
      continue;
    }
    if (uses.has(tool)) {
      const message = `${quote(tool)} is already in "uses"`;
      scope.report.warning({
        code: 'duplicate-name',
        message,
        span,
        remedy: 'remove one of the two',
      });
    }
    useTool(scope.toolbox, tool);
    const args = compileArguments(field(options, 'args'), scope);
    reportSessionArguments(tool, args, scope);
    // Whichever of two entries asks for confirmation, it is asked.
    uses.set(tool, {
      ...uses.get(tool),
      tool,
      ...(args.length > 0 && { args }),
      ...outputOf(textOf(field(options, 'output')), agent, scope),
      ...compileConfirm(field(options, 'confirm'), tool, scope),
      span,
    });
  }
  return [...uses.values()];
}

function escalateIn(agent: Node, scope: Scope): Pick<LlmAgent, 'escalate'> {
  const used = namedItemsOf(field(agent, 'uses')).find(({ name }) =>
    isEscalateStep(name.text, scope),
  );
  if (!used) return {};
  const { name, options } = used;
  if (field(agent, 'returns')) {
    scope.report.error({
      code: 'misplaced-key',
      message: 'an agent with "returns" talks to no one, so it has no conversation to pass on',
      span: name.span,
      remedy: 'have it return whether a person is needed, and "escalate" in the flow that calls it',
    });
  }
  const target = escalationTarget(field(options, 'queue'), field(options, 'within'), scope);
  return { escalate: { ...target, span: name.span } };
}

function reportMisplacedOptions(
  options: Node | undefined,
  isEscalation: boolean,
  scope: Scope,
): void {
  for (const { key } of entriesOf(options)) {
    if (['queue', 'within'].includes(key.text) === isEscalation) continue;
    scope.report.error({
      code: 'misplaced-key',
      message: `${quote(key.text)} is an option of ${isEscalation ? 'a tool, and not of "escalate"' : '"escalate", and not of a tool'}`,
      span: key.span,
      remedy: 'remove it',
    });
  }
}

function kbNamed(name: Scalar, { agents, report }: Scope): string | undefined {
  if (agents.get(name.text)?.kind.type === 'kb') return name.text;
  const kbs = [...agents.values()]
    .filter(({ kind }) => kind.type === 'kb')
    .map((each) => each.name);
  report.error({
    code: 'unknown-agent',
    message: `${quote(name.text)} is not a kb agent of this bot`,
    span: name.span,
    ...didYouMean(nameOf(name), kbs, 'declare one, with "type: kb agent" and its "sources"'),
  });
  return undefined;
}

function reportUnknownTool(name: Scalar, scope: Scope): void {
  scope.unknownCallees.add(name.text);
  if (!scope.toolbox.isComplete) return;
  const isOtherAgent = scope.agents.has(name.text) && name.text !== scope.agent.name;
  const problem = {
    code: 'unknown-tool',
    message: `${quote(name.text)} is not a tool of this bot`,
  };
  const remedy =
    'it is an agent that talks: give it "returns", call it from "steps", or put both in an ensemble';
  if (isOtherAgent) scope.report.error({ ...problem, span: name.span, remedy });
  else reportMissingTool(scope, name, problem);
}

const KINDS = ['conversation', 'own', 'none', 'summary'] as const;

function memoryIn(agent: Node, report: Report): { memory?: Memory } {
  const node = field(agent, 'memory');
  if (!node) return {};
  const written = textOf(field(node, 'type') ?? node)?.text;
  const kind = KINDS.find((each) => each === written);
  const { model } = modelIn(node);
  if (model?.span && kind !== 'summary' && kind === written) {
    report.warning({
      code: 'ignored-key',
      message: 'the "model" of a memory writes its summary, and this one has none',
      span: model.span,
      remedy: 'give the memory "type: summary", or remove its "model"',
    });
  }
  return { memory: { kind, tokens: numberOf(field(node, 'tokens')), model } };
}
