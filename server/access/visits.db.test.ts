import { expect, test } from "vitest";
import { HOUR, MINUTE } from "@/server/lib/time";
import { useProjects } from "@/test/project";
import { callerOfSession } from "./sign-in";
import { createUser } from "./users";
import { loadLastVisit, noteVisit } from "./visits";

const newProject = useProjects();

test("the last visit is the end of the one before, and stays so while this one lasts", async () => {
  const { db, callers, pass } = await newProject();
  const { id } = await createUser(db, callers.admin, { login: "reader", admin: false, roles: {} });
  const reader = (await callerOfSession(db, { id, epoch: 0 }))!;
  const openPage = async (after: number) => {
    const at = pass(after);
    await noteVisit(db, reader);
    return at;
  };

  await openPage(HOUR);
  const left = await openPage(20 * MINUTE);
  expect(await loadLastVisit(db.queries, reader)).toBeNull();
  await openPage(5 * HOUR);
  await openPage(20 * MINUTE);
  await openPage(20 * MINUTE);
  expect(await loadLastVisit(db.queries, reader)).toBe(left);
});
