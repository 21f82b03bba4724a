// The agent knows what the person sees: a turn is given what Spotter has posted in its chat since the
// last one. Only a turn that was marked before its process started is given outside text.
import { z } from "zod";
import { mark } from "../../../core/domain/index.ts";
import {
  chatOf,
  type Letter,
  lesserPermissions,
  type Run,
  type Work,
} from "../../../core/kernel/index.ts";
import { asContext } from "../../../core/ports/context.ts";
import { fill } from "../../../core/ports/wording.ts";
import { givenOutsideText, takesContext } from "../../runs/index.ts";
import type { ChatBase } from "../base.ts";
import postsPrompt from "./posts.md?raw";
import { holdsOutsideText, isWithheld, quoted, quotedWithinLimit } from "./quoting.ts";

const LOOKED_BACK = 50;
/** Letters from before this key was set do not say which command they answer. */
const FIRST = "";

/** The letters that a turn was given. */
const toldPosts = mark<number[]>("toldPosts");

export interface Posts {
  /** The talk goes on in another lane, whose next turn is given what these turns were. */
  tellAgain(turns: Run[], lane: string): void;
  /** The work with the limits that it needs to be given what is new. A person's message has them. */
  limited(work: Work): Work;
}

export function addPosts(base: ChatBase): Posts {
  const { kernel, hooks, runs, actions, people } = base;
  const { outbox } = kernel;
  /** Positions in the ledger. By conversation: where it was cleared. By `keyOf`: what it was told. */
  const positions = kernel.records<number>("posts");
  /** By lane: letters that the conversation was told of in another. */
  const owed = kernel.records<number[]>("posts.owed");
  /** By run: the position that it was told up to, which counts once its turn has ended well. */
  const telling = new Map<number, number>();

  const keyOf = ({ conversation, to }: Work): string => `${conversation}\n${to && chatOf(to)}`;

  function since(keys: string[], { to }: Pick<Work, "to">): Letter[] {
    const position = Math.max(...[FIRST, ...keys].map((key) => positions.get(key) ?? 0));
    const letters = to ? outbox.sentSince(to, position, LOOKED_BACK) : [];
    return letters.filter((it) => it.to.thread === to?.thread && !isWithheld(kernel, it));
  }

  /** What is new to the work's session. Turns of its lane, or that moved to it, are handed over. */
  function newTo(work: Work): { letters: Letter[]; outside: Letter[] } {
    if (work.kind !== "agent" || work.priority !== "person" || !work.conversation)
      return { letters: [], outside: [] };
    const fresh = since([work.conversation, keyOf(work)], work);
    const again = work.session ? undefined : owed.get(work.lane);
    const wanted = new Set([...(again ?? []), ...fresh.map(({ id }) => id)]);
    const all = again ? since([work.conversation], work).filter(({ id }) => wanted.has(id)) : fresh;
    const session = typeof work.session === "object" && kernel.runs.get(work.session.of)?.sessionId;
    const sourceOf = (letter: Letter): Run | undefined => kernel.runs.get(letter.run ?? 0);
    const others = all.filter((it) => !session || sourceOf(it)?.sessionId !== session);
    const { lane } = work;
    const isOwn = (run?: Run): boolean =>
      run?.kind === "agent" &&
      (run.lane === lane || kernel.runs.recent({ lane, parent: run.id }, 1).length > 0);
    const isSettledApproval = ({ question = 0 }: Letter): boolean => {
      const { grants, state } = kernel.questions.get(question) ?? {};
      return grants !== undefined && state !== "open";
    };
    return {
      letters: others.filter((it) => !isOwn(sourceOf(it)) && !isSettledApproval(it)),
      outside: others.filter((it) => holdsOutsideText(kernel, it, work.trust)),
    };
  }

  /** A message brings along the letter that it replies to, whether that is new or not. */
  function markIfOutside(work: Work, repliedTo?: Letter): Work | undefined {
    const quotesOutside =
      work.kind === "agent" && repliedTo?.run && holdsOutsideText(kernel, repliedTo, work.trust);
    if (!quotesOutside && newTo(work).outside.length === 0) return undefined;
    const { permissions, profile } = runs.profiles.setup(work);
    // A plain command asks about nothing, so it is given none.
    if (profile.agent === "command") return undefined;
    const capped = lesserPermissions(permissions, "edits");
    return {
      ...work,
      permissions: capped === permissions ? work.permissions : capped,
      // What the classifier allows runs outside the sandbox, with nobody asked.
      mode: work.mode === "auto" ? undefined : work.mode,
      labels: givenOutsideText.set(true, work),
    };
  }

  function concluded(run: Run): void {
    const position = telling.get(run.id);
    telling.delete(run.id);
    if (position === undefined || (run.state !== "done" && !run.aside)) return;
    positions.set(keyOf(run), position);
    if (owed.get(run.lane)) owed.delete(run.lane);
  }

  hooks.route.add("posts", (work, context) => markIfOutside(work, context.quoted), "last");
  runs.hooks.prepare.add("posts", async (run) => {
    if (!run.conversation || !(await takesContext(runs.hooks, run))) return undefined;
    const { letters, outside } = newTo(run);
    const told = givenOutsideText.of(run) ? letters : letters.filter((it) => !outside.includes(it));
    // What a session on the side is told is still new to the conversation's own.
    if (!run.session && told.length === letters.length) telling.set(run.id, outbox.position());
    if (told.length === 0) return undefined;
    const ids = told.map(({ id }) => id);
    kernel.runs.amend(run.id, { labels: toldPosts.set(ids, kernel.runs.get(run.id)) });
    return { note: asContext(fill(postsPrompt, { posts: quotedWithinLimit(base, told) })) };
  });
  runs.hooks.ended.add("posts", concluded);
  runs.hooks.after.add("posts", concluded);
  runs.hooks.cleared.add("posts", ({ conversation }) => {
    if (conversation) positions.set(conversation, outbox.position());
  });
  base.lifecycle.push({
    start: () => void positions.set(FIRST, positions.get(FIRST) ?? outbox.position()),
  });

  actions.add({
    name: "posts",
    input: z.object({
      last: z.int().min(1).max(LOOKED_BACK).default(10).describe("how many messages"),
    }),
    who: ["owner", "owner's run"],
    run({ last }, { run }): string {
      const to = run ? run.to : people.ownerChat();
      const letters = since([run?.conversation ?? FIRST], { to }).slice(-last);
      return letters.map((it) => quoted(base, it)).join("\n\n");
    },
    cli: {
      command: "posts",
      about: "print what Spotter last posted in the chat",
      flags: ["last"],
      print: (text) => text,
      empty: "Nothing has been posted.",
    },
  });

  return {
    tellAgain(turns, lane): void {
      const ids = turns.flatMap((turn) => toldPosts.of(turn) ?? []);
      if (ids.length > 0) owed.set(lane, ids);
    },
    limited: (work) => markIfOutside(work) ?? work,
  };
}
