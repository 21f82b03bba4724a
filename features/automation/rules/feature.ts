// Joins the parts of the rules into one feature.
import { join } from "node:path";
import {
  hasEnded,
  type Kernel,
  type Language,
  type Permissions,
} from "../../../core/kernel/index.ts";
import type { Feature } from "../../../core/ports/feature.ts";
import type { Home } from "../../../core/ports/home.ts";
import { type Log, reasonOf } from "../../../core/ports/log.ts";
import type { People } from "../../../core/ports/people.ts";
import type { Runner } from "../../../core/ports/runner.ts";
import type { TriggerPlugin } from "../../../core/ports/trigger.ts";
import { fill, languageIn } from "../../../core/ports/wording.ts";
import { showAlert } from "./alert.ts";
import type { RuleBook } from "./book.ts";
import { answer, createCommands } from "./commands.ts";
import { Controls, type Viewer } from "./controls.ts";
import { continueReport, noticeTopics } from "./conversation.ts";
import { NOTIFY } from "./decide.ts";
import { DELIVER, type DeliveryNeeds, deliver } from "./delivery.ts";
import { restAfter } from "./echoes.ts";
import { draftOf, spoolOf, takeSpooled } from "./emit.ts";
import { Enforcer } from "./enforcer.ts";
import { Evidence } from "./evidence.ts";
import { explain, type Trial } from "./explain.ts";
import { Hooks } from "./hooks.ts";
import { answered, apply, hasReadOutside, PROPOSAL } from "./making.ts";
import { notification } from "./notify.ts";
import { ended, present } from "./outcomes.ts";
import { prepare } from "./prepare.ts";
import ordersText from "./prompts/orders.md?raw";
import { revise } from "./retry.ts";
import { Roster } from "./roster.ts";
import { markOf } from "./rule.ts";
import { scriptsOf } from "./scripts.ts";
import { absorbQueue } from "./storms.ts";
import { createTools } from "./tools.ts";
import type { SettingSource } from "./variables.ts";
import { Watches } from "./watches.ts";

export interface RulesNeeds extends Pick<DeliveryNeeds, "post" | "mask"> {
  kernel: Kernel;
  people: People;
  runner: Pick<Runner, "stop" | "note" | "renew">;
  features: readonly Feature[];
  book: RuleBook;
  triggers: readonly TriggerPlugin[];
  home: Pick<Home, "state" | "workspace" | "rulesFile">;
  /** The folder of a rule's `project`; `.` is the workspace. */
  directoryOf(project: string): string;
  settings: SettingSource;
  /** For the programs that triggers start. */
  environment: Record<string, string>;
  permissions: Permissions;
  heartbeatMs: number;
  timezone: string;
  isProject(project: string): boolean;
  log: Log;
}

export interface Rules {
  feature: Feature;
  /** What about the rules needs the owner, as lines of Markdown. */
  concerns(language: Language): string[];
}

export function createRules(needs: RulesNeeds): Rules {
  const { kernel, people, book, home, timezone, log } = needs;
  const roster = new Roster(needs);
  const hooks = new Hooks();
  const evidence = new Evidence(kernel, join(home.state, "rules"));
  const alert: Enforcer["alert"] = (rule, problem) => enforcer.alert(rule, problem);
  const watches = new Watches({ ...needs, roster, hooks, evidence, alert });
  const controls = new Controls({ ...needs, roster, watches });
  const parts = { ...needs, roster, evidence, watches, controls, workspace: home.workspace };
  const enforcer: Enforcer = new Enforcer(parts);
  const failed = (error: unknown): void =>
    log.error("Stored events or their files could not be handled", { reason: reasonOf(error) });

  const ownerOf = (input: unknown): Viewer => ({
    isOwner: true,
    language: languageIn(input) ?? people.ownerLanguage(),
  });

  const feature: Feature = {
    name: "rules",
    commands: createCommands(parts),
    tools: createTools(parts),
    routes: [hooks.route],
    requests: {
      "rules.list": {
        runs: "owner",
        handle: (input) => ({
          rules: controls.list(ownerOf(input)),
          orders: book.current.orders,
          problem: book.problemIn(ownerOf(input).language) || undefined,
        }),
      },
      "rules.command": {
        handle: (input) => answer(parts, (input as { args: string }).args, ownerOf(input)),
      },
      "rules.test": {
        runs: "owner",
        handle: (trial) => explain(roster.all(), trial as Trial, roster, kernel.now()),
      },
      "events.emit": {
        runs: "ended",
        async handle(input, { run }) {
          const { id, duplicate } = await kernel.events.accept(draftOf(input, run?.id));
          const { runs, outcome } = kernel.events.get(id) ?? {};
          return { id, duplicate, runs, outcome };
        },
      },
    },
    jobs: {
      [NOTIFY]: (run) => notification(run, evidence.behind(run), timezone),
      [DELIVER]: (run, signal) => deliver(parts, run, signal),
      [PROPOSAL]: (run) => apply(parts, JSON.parse(run.prompt), run.language),
    },
    answers: { [PROPOSAL]: (question) => answered(parts, question) },
    profiles: () => enforcer.profiles().profiles,
    status: (language) => enforcer.concerns(language),
    route(work, context) {
      noticeTopics(parts, work, context);
      return continueReport(parts, work, context);
    },
    instructions() {
      const orders = book.current.orders.map((order) => `- ${order}`).join("\n");
      return orders ? fill(ordersText, { orders }) : undefined;
    },
    prepare: (run) => prepare(parts, run),
    scope(work) {
      const isReply = markOf(work)?.stage === "reply" && work.permissions === "edits";
      const obeyed =
        isReply && work.directory !== home.workspace && hasReadOutside(kernel, work)
          ? [home.workspace]
          : [];
      return { executed: [home.rulesFile, ...scriptsOf(roster), ...obeyed] };
    },
    beforeCall(run, call) {
      if (call?.tool === "Skill" && call.summary === "investigate") showAlert(parts, run);
    },
    beforeQuestion: (run) => showAlert(parts, run),
    present(run, letter) {
      const changed = present(parts, run, letter);
      if (changed !== null) showAlert(parts, run, changed ?? letter);
      return changed;
    },
    revise: (run) => revise(roster, run),
    ended(run) {
      ended(parts, run);
      restAfter(kernel, roster, run);
    },
    async after(run) {
      evidence.sweep().catch(failed);
      if (!markOf(run)) return;
      if (hasEnded(run)) await evidence.discard(run.id);
      else if (markOf(run)?.stage === "action") absorbQueue(kernel, run);
    },
    start() {
      enforcer.start();
      takeSpooled(kernel, spoolOf(home.state), failed);
      evidence.sweep().catch(failed);
    },
    stop: () => enforcer.stop(),
  };
  return { feature, concerns: (language) => enforcer.concerns(language) };
}
