/** The fields of the events that say what a bot allowed. The terminal and the workbench show them alike. */
type TrustEvent =
  | { type: 'session'; values: object; isNewCustomer?: true }
  | { type: 'refusal'; agent: string; tool?: string; args?: object; text: string }
  | { type: 'guardrail'; name: string; on: string; verdict: keyof typeof VERDICTS };

const VERDICTS = { pass: 'passed', replace: 'replaced', block: 'blocked' };

export function trustLine(event: TrustEvent): string {
  switch (event.type) {
    case 'session': {
      const values = Object.entries(event.values).map(
        ([name, value]) => `${name} = ${value === null ? 'None' : JSON.stringify(value)}`,
      );
      const forgotten = event.isNewCustomer ? ' (the last customer is forgotten)' : '';
      return values.join(', ') + forgotten;
    }
    case 'refusal': {
      const { agent, tool, args = {}, text } = event;
      return `${tool === undefined ? agent : `${tool}(${JSON.stringify(args)})`}: ${text}`;
    }
    case 'guardrail':
      return `${event.name} ${VERDICTS[event.verdict]} the ${event.on}`;
  }
}
