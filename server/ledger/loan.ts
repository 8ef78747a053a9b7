// The embedded database has one connection. A long commit lends it, between its own statements, to an agent's question.

import type { Database, Queries } from "@/db/database";
import { processWide } from "@/db/process-wide";
import { afterQuestions, withRightOfWay } from "@/db/right-of-way";
import { Problem } from "@/server/contract/problem";
import type { View } from "./state";

type Loan = { offered: Promise<View | null>; isOpen: boolean; guests: Promise<unknown>[] };
type Lend = <Result>(open: View, work: () => Promise<Result>) => Promise<Result>;

// The worker and the web app share the connection. The queue of bulk work sees to it that there is one lender.
const loans = processWide("loans", () => new WeakMap<Queries, Loan>());
const lenders = new WeakSet<Queries>();

/** The loan is announced before the transaction is asked for, or a question could queue behind the whole of it. */
export async function lending<Result>(
  db: Database,
  transact: (lend: Lend) => Promise<Result>,
): Promise<Result> {
  let offer: (view: View | null) => void = () => {};
  const offered = new Promise<View | null>((resolve) => {
    offer = resolve;
  });
  const loan: Loan = { offered, isOpen: true, guests: [] };
  loans.set(db.queries, loan);
  try {
    // One that began without the loan may have a second statement to send.
    await afterQuestions(1);
    return await transact(async ({ tx, watermark }, work) => {
      if (db.embedded) lenders.add(tx);
      offer({ tx, watermark: watermark - 1 });
      try {
        return await work();
      } finally {
        loan.isOpen = false;
        await Promise.allSettled(loan.guests);
      }
    });
  } finally {
    loan.isOpen = false;
    offer(null);
    loans.delete(db.queries);
  }
}

/** Only a transaction that lends may wait for questions. Any other is what they are waiting for. */
export async function afterGuests(tx: Queries): Promise<void> {
  if (lenders.has(tx)) await afterQuestions();
}

export function isLending(db: Database): boolean {
  return loans.has(db.queries);
}

/**
 * For a short read that must not wait. If it is given a view, it runs inside another's commit, and must see only
 * what held at the view's watermark, which is just before that commit.
 */
export async function borrowing<Result>(
  db: Database,
  read: (lent?: View) => Promise<Result>,
): Promise<Result> {
  if (!db.embedded) return read();
  const loan = loans.get(db.queries);
  const lent = loan && (await loan.offered);
  if (!lent || !loan.isOpen) return withRightOfWay(read());
  const result = withRightOfWay(read(lent));
  loan.guests.push(result);
  // The lender's transaction may have failed, which says nothing about this question.
  return result.catch((error) => (error instanceof Problem ? Promise.reject(error) : read()));
}
