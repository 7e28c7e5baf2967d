import { buttonTitled } from '../engine/understanding/titles.ts';
import type { RunnableBot } from '../runtime/compile.ts';
import { UsageError } from '../runtime/errors.ts';
import { errorIn, isIdle, TestConversation, type TestEnvironment } from './conversation.ts';
import { failuresOf } from './expect.ts';
import { TestFault, type Failure } from './fault.ts';
import type { Test, TestTurn } from './format/test.ts';
import type { TestResult } from './result.ts';
import { withoutSecrets } from './trust/hide.ts';

/** Plays a test's turns, up to the first that fails. Later failures would only follow from it. */
export async function runTest(
  runnable: RunnableBot,
  test: Test,
  environment: TestEnvironment,
  signal?: AbortSignal,
): Promise<TestResult> {
  const began = performance.now();
  let conversation: TestConversation | undefined;
  let failures: Failure[] = [];
  let { span } = test;
  try {
    conversation = await TestConversation.open(runnable, test.setup, environment, signal);
    for (const turn of test.turns) {
      span = turn.span ?? span;
      failures = await playTurn(conversation, test, turn, environment);
      signal?.throwIfAborted();
      if (failures.length > 0) break;
    }
  } catch (error) {
    if (error instanceof TestFault) failures = [error.failure];
    else if (error instanceof UsageError) failures = [{ message: error.message }];
    else throw error;
  } finally {
    await conversation?.close();
  }
  const secrets = conversation?.secrets ?? [];
  return {
    test,
    exchanges: conversation?.exchanges ?? [],
    failures: failures.map((failure) => ({
      ...withoutSecrets(failure, secrets),
      span: failure.span ?? span,
    })),
    secrets,
    ms: performance.now() - began,
  };
}

async function playTurn(
  conversation: TestConversation,
  test: Test,
  turn: TestTurn,
  environment: TestEnvironment,
): Promise<Failure[]> {
  const { move, expectations } = turn;
  const titles = conversation.state.buttons.map(({ title }) => title);
  if (move.kind === 'click' && !buttonTitled(conversation.bot, conversation.state, move.title)) {
    const offered = titles.map((title) => JSON.stringify(title)).join(', ') || 'none';
    return [
      { message: `No button ${JSON.stringify(move.title)} is on offer. The bot has ${offered}.` },
    ];
  }

  environment.beforeTurn?.(turn);
  const exchange = await conversation.play(move);
  if (isIdle(exchange)) {
    const person = conversation.state.escalation?.person;
    const message = person
      ? `${person} has the conversation. For another person to write, add a turn with "take_over" first.`
      : 'The bot has the conversation, so there is nothing to release.';
    return [{ message }];
  }
  const error = errorIn(exchange, test.setup);
  if (error && !expectations.some(({ kind }) => kind === 'error')) {
    const hasNoModel = error.fault === 'model' && !conversation.ports.model(conversation.bot.model);
    const message = hasNoModel
      ? 'The turn needs a model, and the test has none. Give the turn a "model" script, record it with "troupe test --record", or give the agent a stand-in under "agents".'
      : `The turn failed. ${error.text}`;
    return [{ message }];
  }
  const failures = await failuresOf([...expectations, ...test.always], [exchange], conversation);
  if (failures.length === 0) environment.afterTurn?.(turn);
  return failures;
}
