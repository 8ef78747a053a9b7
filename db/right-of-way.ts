// The embedded database has one connection. An agent's question takes a few statements, and long work holds its
// next one back until they are done, so that the question waits for long work once and not each time.

import { setImmediate } from "node:timers/promises";
import { processWide } from "./process-wide";

// One checks the token and one reads the authority. With no limit, a stream of questions would stop the work.
const ROUNDS_MAX = 3;

// The command does the upkeep, and the web app answers the questions.
const questions = processWide("questions", () => new Set<Promise<unknown>>());

/** The question must not be waiting for a transaction that itself waits for questions. */
export function withRightOfWay<Answer>(question: Promise<Answer>): Promise<Answer> {
  questions.add(question);
  return question.finally(() => questions.delete(question));
}

/** Waits for those that are being asked now, and with more `rounds` for those that follow at once. */
export async function afterQuestions(rounds = ROUNDS_MAX): Promise<void> {
  for (let round = 0; round < rounds && questions.size > 0; round++) {
    await Promise.allSettled(questions);
    await setImmediate();
  }
}
