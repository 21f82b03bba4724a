// Code delivery: a commit goes through checks, review and approval to main, and is released. It is
// begun by a tool, a chat command or a pull request's label.

import { join } from "node:path";
import { z } from "zod";
import { type Base, inChat } from "../../../core/domain/index.ts";
import { isOutside, type Language, type Run } from "../../../core/kernel/index.ts";
import { translated } from "../../../core/ports/wording.ts";
import type { Runs } from "../../runs/index.ts";
import type { ProjectList } from "../list/list.ts";
import { commitOf, itemOf, originOf, refuseIfNested } from "../steps/index.ts";
import type { Delivery, Outcome, Stage } from "./delivery.ts";
import type { Pipeline } from "./pipeline.ts";
import { POLICY_FILE } from "./policy.ts";
import description from "./prompts/deliver-tool.md?raw";
import { headlineOf, nameOf } from "./report.ts";
import { wording } from "./wording.ts";

/** An element of the answer to `deliveries.list`. */
export interface DeliverySummary
  extends Pick<
    Delivery,
    "id" | "repository" | "branch" | "commit" | "createdAt" | "endedAt" | "run"
  > {
  state: Stage | Outcome;
}

const labelled = z.object({
  action: z.literal("labeled"),
  pull_request: z.object({
    number: z.int().positive(),
    head: z.object({ sha: z.string().regex(/^[0-9a-f]{40,64}$/) }),
    base: z.object({ ref: z.string() }),
  }),
});

export function addDelivery(
  { kernel, people, actions }: Base,
  { hooks, places }: Runs,
  projects: ProjectList,
  pipeline: Pipeline,
): void {
  const { workflow, checkouts } = pipeline;

  function list(language: Language): string {
    const lines = workflow.list(5).map((delivery) => `- ${headlineOf(delivery, language)}`);
    return lines.join("\n") || wording[language].none;
  }

  async function stop(id: number, language: Language): Promise<string | undefined> {
    const delivery = workflow.get(id);
    if (!delivery || delivery.outcome) return wording[language].notUnderWay(id);
    return (await pipeline.stop(id)) ? undefined : wording[language].tooLate;
  }

  /** Only numbers and commit ids are taken from the payload. */
  async function fromPulls(run: Run | undefined): Promise<number[]> {
    refuseIfNested(run);
    // After a crash, the events are behind the run that this one continues.
    const events = (run ? kernel.runs.lineage(run) : []).flatMap(({ id }) =>
      kernel.events.behind(id),
    );
    const pulls = events.flatMap(
      ({ payload }) => labelled.safeParse(payload).data?.pull_request ?? [],
    );
    if (pulls.length === 0) {
      throw new Error("No pull request was labelled. This command is for a webhook's rule.");
    }
    const target = await pipeline.target(projects.directoryOf(undefined, run?.directory));
    const stray = pulls.find(({ base }) => base.ref !== target.main);
    const begun = pulls
      .filter(({ base }) => base.ref === target.main)
      .map(({ number, head }) => {
        const subject = { ...target, branch: `pull/${number}`, commit: head.sha, pull: number };
        return pipeline.begin(subject, originOf(run, people)).id;
      });
    if (stray) throw new Error(`Pull request ${stray.number} is not for ${target.main}.`);
    return begun;
  }

  actions.add({
    name: "deliver",
    about: translated(wording, "about"),
    who: ["owner"],
    chat: { usage: "[BRANCH [PROJECT] | stop N]", section: "work" },
    async run(args, caller) {
      const context = inChat(caller);
      const { language, conversation } = context;
      const [, branch, rest] = /^(\S+)\s*(.*)$/s.exec(args.trim()) ?? [];
      if (!branch) return list(language);
      if (/^(stop|停止)$/i.test(branch) && /^\d+$/.test(rest ?? ""))
        return stop(Number(rest), language);
      if (/^(stop|停止)$/i.test(branch) && !rest)
        return `${wording[language].stopWhich}\n\n${list(language)}`;
      const directory = projects.requireDirectory(
        rest || undefined,
        conversation.project?.directory,
      );
      const subject = await pipeline.subject(directory, branch, language);
      const delivery = pipeline.begin(subject, originOf(context, people));
      return wording[language].begun(nameOf(delivery, language));
    },
  });
  actions.add({
    name: "deliver",
    who: ["owner", "any run"],
    audience: "others",
    tool: {
      description: description.trim(),
      brief: "Check, review and merge a branch.",
      doing: { en: "Handing in the branch", zh: "正在提交分支" },
    },
    input: z.object({
      branch: z.string().min(1).describe("A local branch, with its work committed."),
      project: z.string().optional().describe("A project's name or a folder. Default: this one."),
    }),
    async run({ branch, project }, { run }) {
      refuseIfNested(run);
      if (project && run && (run.trust === "member" || isOutside(run.trust))) {
        throw new Error("This run can deliver only in its own project. Leave project out.");
      }
      const subject = await pipeline.subject(
        projects.requireDirectory(project, run?.directory),
        branch,
      );
      const { id } = pipeline.begin(subject, originOf(run, people));
      return `Delivery ${id} has begun, for commit ${subject.commit.slice(0, 7)}. Its outcome goes to the chat.`;
    },
  });
  actions.add({
    name: "deliveries.list",
    who: ["owner", "owner's run"],
    console: true,
    run: (): DeliverySummary[] =>
      workflow.list(50).map((delivery) => {
        const { id, repository, branch, commit, createdAt, endedAt, run } = delivery;
        const state = delivery.outcome ?? delivery.stage;
        return { id, repository, branch, commit, state, createdAt, endedAt, run };
      }),
    cli: {
      command: "deliveries list",
      about: "list the code deliveries",
      print: (all) =>
        all.map((it) => [`${it.id}`, it.state, it.branch, it.commit.slice(0, 7), it.repository]),
      empty: "Nothing has been delivered.",
    },
  });
  actions.add({
    name: "deliveries.pull",
    who: ["owner", "any run"],
    audience: "others",
    run: (_, { run }) => fromPulls(run),
    cli: {
      command: "deliveries pull",
      about: "in a webhook's rule: deliver the pull requests that were labelled",
      print: () => "",
    },
  });

  workflow.job("delivery.prepare", async (delivery) => {
    const made = await checkouts.prepare(delivery);
    const confinable = made.cautions.includes("rights") && (await places.sandboxAvailable());
    workflow.update(delivery.id, { candidate: { ...made, confinable } });
  });
  workflow.job("delivery.merge", async (delivery) => {
    const { id, candidate, repository, branch, commit, origin } = delivery;
    if (!candidate || !(await checkouts.merge(delivery, candidate))) {
      workflow.update(id, { candidate: undefined });
      return wording[origin.language].mainMoved;
    }
    const tip = (await commitOf(repository, `refs/heads/${branch}`)) ?? commit;
    return workflow.update(id, { behind: tip !== commit });
  });
  workflow.job("delivery.revert", async (it) => it.candidate && checkouts.revert(it, it.candidate));
  workflow.job("delivery.clear", (delivery) => checkouts.clear(delivery));

  hooks.prepare.add("delivery", (run) => {
    const id = itemOf(run, "delivery");
    if (!id || run.kind !== "agent") return undefined;
    const file = checkouts.patchFile(workflow.require(id));
    return { note: `The patch: ${file}`, files: [file] };
  });
  hooks.scope.add("delivery", ({ directory = "" }) => ({
    executed: [join(directory, POLICY_FILE)],
  }));
  hooks.guard.add("delivery", (run, { kind, paths }) => {
    const isPolicy = kind === "edit" && paths.some((path) => path.endsWith(`/${POLICY_FILE}`));
    if (!isPolicy || run.permissions === "full") return undefined;
    return { decision: "ask", reason: wording[run.language ?? "en"].cautions.policy };
  });
  workflow.follow("delivery", wording, (delivery, over) => pipeline.advance(delivery, over));
}
