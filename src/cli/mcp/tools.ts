import { variablesBehindSession } from '../../check/trust/origins.ts';
import type { JsonSchema } from '../../json/json.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';

/** An agent, or the whole bot, as an MCP tool. */
export interface McpTool {
  name: string;
  description: string;
  inputSchema: {
    type: 'object';
    properties: Record<string, JsonSchema>;
    required: string[];
    additionalProperties: false;
  };
  /** The agent that runs, and whose result is given. */
  agent: string;
  isWholeBot: boolean;
  /** Each parameter that sets an arg, with the arg as `agent.arg`. */
  args: Map<string, string>;
  /** The parameter for a question's id. It gives way to an arg of the same name. */
  questionParameter: string;
}

const OWN_PARAMETERS: Record<string, JsonSchema> = {
  message: { type: 'string', minLength: 1, description: 'What the user says.' },
  conversation: {
    type: 'string',
    description: 'The id from an earlier reply of this tool, to go on with that conversation.',
  },
};
const QUESTION: JsonSchema = {
  type: 'string',
  description:
    'The question_id of the reply that the message answers. If the bot has moved on, it runs nothing.',
};
const MAX_NAME_LENGTH = 60;

export function mcpToolsOf(bot: CompiledBot): McpTool[] {
  const names = new Set<string>();
  // A client is often a model, which must not choose a session value by way of an arg.
  const closed = variablesBehindSession(bot);
  const toolFor = (agent: Agent, isWholeBot: boolean): McpTool => {
    const parameters = new Set(Object.keys(OWN_PARAMETERS));
    const open = agent.args.filter(
      ({ variable }) => !closed.includes(variable) && mayBeGiven(bot, variable),
    );
    const args = open.map(({ name, variable }) => ({
      parameter: freeName(name, parameters),
      label: `${agent.name}.${name}`,
      schema: bot.variables.get(variable)?.schema ?? {},
    }));
    const typed = Object.fromEntries(args.map(({ parameter, schema }) => [parameter, schema]));
    const questionParameter = freeName('question_id', parameters);
    return {
      name: freeName(isWholeBot ? bot.name : agent.name, names),
      description: agent.description || `Talks to the bot "${bot.name}".`,
      inputSchema: {
        type: 'object',
        properties: { ...OWN_PARAMETERS, ...typed, [questionParameter]: QUESTION },
        required: ['message'],
        additionalProperties: false,
      },
      agent: agent.name,
      isWholeBot,
      questionParameter,
      args: new Map(args.map(({ parameter, label }) => [parameter, label])),
    };
  };
  const agents = [...bot.agents.values()];
  // Only the host may say that an event has come.
  const described = agents.filter(
    ({ name, description }) => description && name !== 'main' && !bot.events.includes(name),
  );
  const start = agents.filter(({ name }) => name === bot.start);
  return [
    ...described.map((each) => toolFor(each, false)),
    ...start.map((each) => toolFor(each, true)),
  ];
}

const NOT_TEXT: unknown[] = ['number', 'integer', 'boolean'];

/** The caller is a model. It has no secret, and its free text must pass `redact` and the guardrails as a message. */
function mayBeGiven(bot: CompiledBot, variable: string): boolean {
  const { variables, redact, guardrails, session, policies } = bot;
  const { isSensitive, computed, schema = {} } = variables.get(variable) ?? {};
  // A computed arg may be a verdict. Bots that have neither key keep their released parameters.
  if (isSensitive || (computed && session.size + policies.size > 0)) return false;
  if (redact.length === 0 && guardrails.input.length === 0) return true;
  return (
    NOT_TEXT.includes(schema.type) || ['enum', 'pattern', 'format'].some((key) => key in schema)
  );
}

/** Reserves a name that is unused and that every model's API accepts. */
function freeName(wanted: string, taken: Set<string>): string {
  const plain = wanted.replace(/[^\w-]+/g, '_').slice(0, MAX_NAME_LENGTH);
  let name = plain;
  for (let count = 2; taken.has(name); count++) name = `${plain}_${count}`;
  taken.add(name);
  return name;
}
