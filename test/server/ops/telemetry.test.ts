import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import WebSocket from 'ws';
import { troupe } from '../../support/cli.ts';
import { startCollector } from './collector.ts';
import { ANSWER, deskWith, lookUp, QUESTION, SPAN_ID, TRACE_ID } from './desk.ts';

test('a turn is logged, counted and traced, and none of them holds what was said', async () => {
  const collector = await startCollector();
  const { provider, open } = await deskWith(collector.env);
  const { server, say, metrics } = await open();
  provider.script(lookUp('88231907'), ANSWER);

  await say(QUESTION);
  await fetch(`${server.url}/no/such/page`);
  const counted = await metrics();
  await server.stop();

  expect(server.logs.filter(({ msg }) => msg === 'turn')).toMatchObject([
    {
      bot: 'desk',
      conversation: 'c-1',
      turn: 1,
      attempt: 1,
      status: 'waiting',
      modelCalls: 2,
      toolCalls: 1,
      tokens: { input: 220, output: 17, cached: 0 },
      ms: expect.any(Number),
      traceId: TRACE_ID,
    },
  ]);
  expect(counted.split('\n')).toEqual(
    expect.arrayContaining([
      'troupe_turns_total{bot="desk",status="waiting"} 1',
      'troupe_turn_duration_seconds_count{bot="desk"} 1',
      'troupe_first_word_seconds_count{bot="desk"} 1',
      'troupe_turns_in_flight 0',
      'troupe_model_calls_total{bot="desk",model="openai/stand-in"} 2',
      'troupe_model_tokens_total{bot="desk",model="openai/stand-in",type="input"} 220',
      'troupe_tool_calls_total{bot="desk",tool="balance",outcome="ok"} 1',
      'troupe_http_requests_total{method="POST",route="/v1/bots/:bot/conversations/:id/messages",status="200"} 1',
      'troupe_http_requests_total{method="GET",route="unmatched",status="404"} 1',
      expect.stringMatching(/^process_resident_memory_bytes \d+/),
    ]),
  );

  const turn = collector.spans().at(-1)!;
  const child = { traceId: TRACE_ID, parentSpanId: turn.spanId };
  expect(collector.spans()).toMatchObject([
    {
      ...child,
      name: 'chat stand-in',
      attributes: {
        'gen_ai.operation.name': 'chat',
        'gen_ai.provider.name': 'openai',
        'gen_ai.request.model': 'stand-in',
        'gen_ai.usage.input_tokens': 100,
      },
    },
    { ...child, name: 'execute_tool balance', attributes: { 'gen_ai.tool.name': 'balance' } },
    { ...child, name: 'chat stand-in' },
    {
      name: 'invoke_agent desk',
      traceId: TRACE_ID,
      parentSpanId: SPAN_ID,
      attributes: { 'gen_ai.conversation.id': 'c-1', 'gen_ai.usage.output_tokens': 17 },
    },
  ]);
  expect(JSON.stringify(server.logs) + collector.sent()).not.toMatch(/\b88231907\b|\b90417\b/);
});

test('errors are reported without the keys or the private text that they quote', async () => {
  const collector = await startCollector();
  const { provider, open } = await deskWith({ ...collector.env, LEDGER_KEY: 'open-sesame' });
  const { server, say, metrics } = await open();
  const message = 'Invalid input near "What is in", 88231907 and open-sesame';
  provider.script(lookUp('closed-4471'), { status: 400, message });

  await say(QUESTION);
  expect(await metrics()).toContain('troupe_turn_errors_total{bot="desk",fault="model"} 1');
  await server.stop();

  expect(server.logs.filter(({ bot }) => bot === 'desk').slice(-3)).toMatchObject([
    { msg: 'tool failed', tool: 'balance', outcome: 'error' },
    {
      msg: 'turn error',
      fault: 'model',
      text: expect.stringContaining('Invalid input near "[hidden]", [hidden] and ***********'),
    },
    { msg: 'turn', status: 'failed' },
  ]);
  expect(collector.spans().slice(1)).toMatchObject([
    { status: { code: 2 }, attributes: { 'error.type': 'tool_error' } },
    { status: { code: 2 }, attributes: { 'error.type': 'model_error' } },
  ]);
  expect(JSON.stringify(server.logs) + collector.sent()).not.toMatch(/88231907|closed-4|sesame/);
});

test('spans hold content once the standard variable asks for it, but still no key', async () => {
  const collector = await startCollector();
  const env = { ...collector.env, OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true' };
  const { provider, open } = await deskWith(env, ['--dev']);
  const { server, say } = await open();
  provider.script(lookUp('88231907'), ANSWER);

  await say(`${QUESTION} My key is ${provider.key}`);
  await server.stop();

  const [chat, tool, , turn] = collector.spans().map(({ attributes }) => attributes);
  expect(JSON.parse(chat!['gen_ai.output.messages'])).toMatchObject([
    { parts: [{ type: 'tool_call', name: 'balance' }], finish_reason: 'tool_call' },
  ]);
  expect(tool).toMatchObject({
    'gen_ai.tool.call.arguments': '{"account":"88231907"}',
    'gen_ai.tool.call.result': '{"pounds":90417}',
  });
  expect(turn!['gen_ai.input.messages']).toContain(QUESTION);
  expect(JSON.parse(turn!['gen_ai.output.messages'])).toEqual([
    { role: 'assistant', parts: [{ type: 'text', content: ANSWER.text }], finish_reason: 'stop' },
  ]);
  expect(collector.sent()).not.toContain(provider.key);
});

test('a collector gets protobuf by default, and its refusal costs only a warning', async () => {
  const collector = await startCollector(401);
  const { provider, open } = await deskWith({
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_HEADERS: 'x-team=payments',
    OTEL_SERVICE_NAME: 'front-desk',
  });
  const { server, say } = await open();
  provider.script(ANSWER);

  await say(QUESTION);
  await server.stop();

  expect(collector.posts).toMatchObject([
    {
      path: '/v1/traces',
      headers: { 'content-type': 'application/x-protobuf', 'x-team': 'payments' },
    },
  ]);
  expect(collector.sent()).toContain('front-desk');
  expect(JSON.stringify(server.logs)).toContain('2 spans were not sent');
  expect(server.process.exitCode).toBe(0);
});

test('after a crash in a tool, the next server reports the recovery and the doubt', async () => {
  const collector = await startCollector();
  const { provider, data, open } = await deskWith({ ...collector.env, OTEL_SDK_DISABLED: 'true' });
  provider.script(lookUp('slow'));
  provider.respond('Sorry.');
  const first = await open();
  await first.say(QUESTION, '?wait=false');
  await expect.poll(() => existsSync(join(data, 'started')), { timeout: 30_000 }).toBe(true);
  expect(await first.metrics()).toContain('troupe_turns_in_flight 1');
  first.server.process.kill('SIGKILL');
  await once(first.server.process, 'exit');

  const { server, say, metrics } = await open();
  await say(QUESTION);
  const counted = await metrics();
  await server.stop();

  expect(counted).toContain('troupe_turns_recovered_total{bot="desk"} 1');
  expect(counted).toContain('tool="balance",outcome="unknown"} 1');
  expect(server.logs.find(({ msg }) => msg === 'turn')).toMatchObject({
    attempt: 2,
    traceId: TRACE_ID,
  });
  expect(collector.posts).toEqual([]);
});

test.each([
  ['OTEL_EXPORTER_OTLP_PROTOCOL', 'grpc', 'must be http/protobuf or http/json'],
  ['OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', '127.0.0.1:4318', 'is not an HTTP URL'],
])('the server does not start with %s=%s', async (name, value, cause) => {
  const env = { ...(await startCollector()).env, [name]: value };
  const args = ['serve', 'bots/shop', '--port', '0', '--store', ':memory:'];
  const { status, stderr } = await troupe(args, { env });
  expect(stderr).toContain(`${name} ${cause}`);
  expect(status).toBe(2);
});

test('a stream and a socket are counted when their client closes them', async () => {
  const { server, metrics } = await (await deskWith()).open();
  const conversations = `${server.url}/v1/bots/desk/conversations`;
  const { id } = JSON.parse(await (await fetch(conversations, { method: 'POST' })).text());
  await (await fetch(`${conversations}/${id}/events`)).body?.cancel();
  const socket = new WebSocket(`${conversations}/${id}/socket`);
  await once(socket, 'open');
  socket.close();

  await expect.poll(metrics, { timeout: 10_000 }).toContain('/events",status="200"} 1');
  await expect.poll(metrics, { timeout: 10_000 }).toContain('/socket",status="101"} 1');
});
