// The ways into the pipeline: a tool, a chat command and a pull request's label.
import { join } from "node:path";
import { z } from "zod";
import { isOutside, type Kernel, type Language, type Run } from "../../../core/kernel/index.ts";
import { type Feature, type Job, tool } from "../../../core/ports/feature.ts";
import type { People } from "../../../core/ports/people.ts";
import type { Places } from "../../../core/ports/place.ts";
import { translated } from "../../../core/ports/wording.ts";
import { commitOf, originOf, refuseIfNested, STEP } from "../steps/index.ts";
import type { Delivery, Outcome, Stage } from "./delivery.ts";
import type { Pipeline } from "./pipeline.ts";
import { POLICY_FILE } from "./policy.ts";
import description from "./prompts/deliver-tool.md?raw";
import { headlineOf, nameOf } from "./report.ts";
import { wording } from "./wording.ts";

export interface DeliveryNeeds {
  kernel: Kernel;
  people: People;
  places: Pick<Places, "sandboxAvailable">;
  pipeline: Pipeline;
  /** A project's name or a folder; with neither, `from` or the workspace. Throws if it is absent. */
  directoryOf(project: string | undefined, from?: string): Promise<string>;
}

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

export function createDelivery(needs: DeliveryNeeds): Feature {
  const { kernel, people, places, pipeline, directoryOf } = needs;
  const { workflow, checkouts } = pipeline;
  const job =
    (work: (delivery: Delivery) => Promise<unknown>): Job =>
    async (run) => {
      const said = await work(workflow.subjectOf(run));
      return typeof said === "string" ? said : undefined;
    };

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
    const target = await pipeline.target(await directoryOf(undefined, run?.directory));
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

  return {
    name: "delivery",
    commands: [
      {
        name: "deliver",
        usage: "[BRANCH [PROJECT] | stop N]",
        about: translated(wording, "about"),
        async run(args, context) {
          const { language, conversation } = context;
          const [, branch, rest] = /^(\S+)\s*(.*)$/s.exec(args.trim()) ?? [];
          if (!branch) return list(language);
          if (/^(stop|停止)$/i.test(branch) && /^\d+$/.test(rest ?? ""))
            return stop(Number(rest), language);
          if (/^(stop|停止)$/i.test(branch) && !rest)
            return `${wording[language].stopWhich}\n\n${list(language)}`;
          const directory = await directoryOf(rest || undefined, conversation.project?.directory);
          const subject = await pipeline.subject(directory, branch, language);
          const delivery = pipeline.begin(subject, originOf(context, people));
          return wording[language].begun(nameOf(delivery, language));
        },
      },
    ],
    tools: [
      tool({
        name: "deliver",
        audience: "others",
        description: description.trim(),
        input: z.object({
          branch: z.string().min(1).describe("A local branch, with its work committed."),
          project: z
            .string()
            .optional()
            .describe("A project's name or a folder. Default: this one."),
        }),
        async call({ branch, project }, run) {
          refuseIfNested(run);
          if (project && run && (run.trust === "member" || isOutside(run.trust))) {
            throw new Error("This run can deliver only in its own project. Leave project out.");
          }
          const subject = await pipeline.subject(
            await directoryOf(project, run?.directory),
            branch,
          );
          const { id } = pipeline.begin(subject, originOf(run, people));
          return `Delivery ${id} has begun, for commit ${subject.commit.slice(0, 7)}. Its outcome goes to the chat.`;
        },
      }),
    ],
    requests: {
      "deliveries.pull": { runs: "any", handle: (_, { run }) => fromPulls(run) },
      "deliveries.list": {
        runs: "owner",
        handle: (): DeliverySummary[] =>
          workflow.list(50).map((delivery) => {
            const { id, repository, branch, commit, createdAt, endedAt, run } = delivery;
            const state = delivery.outcome ?? delivery.stage;
            return { id, repository, branch, commit, state, createdAt, endedAt, run };
          }),
      },
    },
    jobs: {
      "delivery.prepare": job(async (delivery) => {
        const made = await checkouts.prepare(delivery);
        const confinable = made.cautions.includes("rights") && (await places.sandboxAvailable());
        workflow.update(delivery.id, { candidate: { ...made, confinable } });
      }),
      "delivery.merge": job(async (delivery) => {
        const { id, candidate, repository, branch, commit, origin } = delivery;
        if (!candidate || !(await checkouts.merge(delivery, candidate))) {
          workflow.update(id, { candidate: undefined });
          return wording[origin.language].mainMoved;
        }
        const tip = (await commitOf(repository, `refs/heads/${branch}`)) ?? commit;
        return workflow.update(id, { behind: tip !== commit });
      }),
      "delivery.revert": job(async (it) => it.candidate && checkouts.revert(it, it.candidate)),
      "delivery.clear": job((delivery) => checkouts.clear(delivery)),
    },
    async prepare({ kind, labels }) {
      const id = /^delivery (\d+)$/.exec(String(labels?.[STEP]))?.[1];
      if (!id || kind !== "agent") return undefined;
      const file = checkouts.patchFile(workflow.require(Number(id)));
      return { note: `The patch: ${file}`, files: [file] };
    },
    scope: ({ directory = "" }) => ({ executed: [join(directory, POLICY_FILE)] }),
    guard(run, { kind, paths }) {
      const isPolicy = kind === "edit" && paths.some((path) => path.endsWith(`/${POLICY_FILE}`));
      if (!isPolicy || run.permissions === "full") return undefined;
      return { decision: "ask", reason: wording[run.language ?? "en"].cautions.policy };
    },
    present: (run) => workflow.present(run),
    status(language) {
      const { length } = workflow.open();
      return length > 0 ? [wording[language].status(length)] : [];
    },
    start: () => workflow.follow((delivery, over) => pipeline.advance(delivery, over)),
    stop: () => workflow.stop(),
  };
}
