import { type Database, isUnreachable, type Queries } from "@/db/database";

// A group holds the write lock, and a revoke may be waiting for it.
const GROUP_RECORDS_MAX = 200;

type Waiting<Request, Reply> = { request: Request; answer(reply: Reply | Promise<Reply>): void };

/**
 * Requests that come while one is being committed wait, and then go together. A lone request does not wait.
 * If a group is refused, each member is tried alone, so that only the one at fault hears of it.
 */
export function inGroups<Request extends { records: unknown[] }, Reply>(
  commitAll: (db: Database, requests: Request[]) => Promise<Reply[]>,
): (db: Database, request: Request) => Promise<Reply> {
  const queues = new WeakMap<Queries, Waiting<Request, Reply>[]>();

  async function commitGroup(db: Database, group: Waiting<Request, Reply>[]): Promise<void> {
    try {
      const requests = group.map(({ request }) => request);
      for (const [index, reply] of (await commitAll(db, requests)).entries()) group[index]?.answer(reply);
    } catch (error) {
      for (const member of group) {
        if (group.length === 1 || isUnreachable(error)) member.answer(Promise.reject(error));
        else await commitGroup(db, [member]);
      }
    }
  }

  async function drain(db: Database, queue: Waiting<Request, Reply>[]): Promise<void> {
    queues.set(db.queries, queue);
    while (queue.length > 0) {
      let records = 0;
      const beyond = queue.findIndex(({ request }) => {
        records += request.records.length;
        return records > GROUP_RECORDS_MAX;
      });
      await commitGroup(db, queue.splice(0, beyond < 0 ? queue.length : Math.max(beyond, 1)));
    }
    queues.delete(db.queries);
  }

  return (db, request) =>
    new Promise((answer) => {
      const queue = queues.get(db.queries);
      if (queue) queue.push({ request, answer });
      else void drain(db, [{ request, answer }]);
    });
}
