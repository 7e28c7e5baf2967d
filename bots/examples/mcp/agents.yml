# Takes a tool from MCP's reference server: npm install @modelcontextprotocol/server-everything
mcp:
  everything:
    command: mcp-server-everything
    args: [stdio]
    tools:
      - add: get-sum

main:
  steps:
    - call: adder

adder:
  type: flow agent
  description: Adds two numbers.
  args:
    - a: number
    - b: number
  steps:
    - ask: a
      text: What is the first number?
    - ask: b
      text: And the second?
    - call: add
      args: { a: '${a}', b: '${b}' }
    - bot: ${add.result}
