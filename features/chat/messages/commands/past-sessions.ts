// The sessions that a conversation can go on with: its own and, in an owner's direct chat, those of
// every project and those begun at the desk.
import { existsSync } from "node:fs";
import { basename } from "node:path";
import type { ChatContext } from "../../../../core/domain/index.ts";
import { seesPrivate } from "../../../../core/ports/audience.ts";
import type { Project } from "../../../../core/ports/people.ts";
import { realPath } from "../../../../core/system/paths.ts";
import type { ChatBase } from "../../base.ts";

export interface Listed {
  id: string;
  title: string;
  updatedAt: number;
  atDesk?: boolean;
  /** Where it belongs, if not in the conversation's present project. */
  elsewhere?: Project;
}

const LOOKED_BACK = 500;

/** Newest first. */
export async function listSessions(
  { kernel, conversations, hooks, home, runs: { profiles, sessions } }: ChatBase,
  { conversation, at }: ChatContext,
): Promise<Listed[]> {
  const work = conversations.work(conversation, "");
  const setup = profiles.setup(work);
  const workspace = { name: "workspace", directory: home.workspace };
  const here = conversation.project ?? workspace;
  // A topic is bound to its project.
  const seesAll = seesPrivate(work) && !at.thread;
  const others = seesAll ? [workspace, ...hooks.projects.collect().flat()] : [];
  const places = [here, ...others.filter(({ name }) => name !== here.name)];
  const found = new Map<string, Listed>();

  for (const place of places) {
    const project = place === workspace ? undefined : place;
    const { lane } = conversations.work({ ...conversation, project }, "");
    for (const run of kernel.runs.recent({ lane }, LOOKED_BACK)) {
      const { sessionId: id, createdAt: updatedAt } = run;
      if (!id || run.profile !== setup.name || run.session) continue;
      if ((found.get(id)?.updatedAt ?? 0) >= updatedAt) continue;
      const first = sessions.firstRun(id);
      const title = first?.title ?? first?.prompt ?? "";
      found.set(id, { id, title, updatedAt, elsewhere: place === here ? undefined : place });
    }
  }

  const agent = seesPrivate(work) ? await profiles.agent(setup) : undefined;
  // The list for all directories is cut short, so each project is also asked for by itself.
  const directories = seesAll
    ? [...places.map((it) => it.directory), undefined]
    : [setup.directory];
  const pasts = await Promise.all(directories.map((it) => agent?.sessions?.(it) ?? []));
  for (const { directory, ...past } of pasts.flat()) {
    const own = found.get(past.id);
    const first = sessions.firstRun(past.id);
    const atDesk = !sessions.wasUsed(past.id) || undefined;
    const place = places.find((it) => realPath(it.directory) === realPath(directory));
    const there = place ?? { name: basename(directory), directory };
    const elsewhere = seesAll && there !== here ? there : undefined;
    if (own) found.set(past.id, { ...own, ...past, title: own.title || past.title });
    else if ((atDesk || first?.conversation === conversation.key) && existsSync(directory))
      found.set(past.id, { ...past, atDesk, elsewhere });
  }
  return [...found.values()]
    .filter(({ id }) => !sessions.isClosed(id))
    .sort((one, other) => other.updatedAt - one.updatedAt);
}
