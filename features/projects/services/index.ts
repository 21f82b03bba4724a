// Makefile targets as a control panel, with no model. Whatever starts or stops a service is a run,
// so it is in the ledger, goes one at a time, and is not repeated after a crash.

import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import {
  type Base,
  type ChatContext,
  inChat,
  mark,
  type Reply,
} from "../../../core/domain/index.ts";
import type { Language, Run } from "../../../core/kernel/index.ts";
import { seesPrivate } from "../../../core/ports/audience.ts";
import { code, excerpt, translated } from "../../../core/ports/wording.ts";
import { pathInside } from "../../../core/system/paths.ts";
import type { Runs } from "../../runs/index.ts";
import type { ProjectList } from "../list/list.ts";
import { serviceCommand } from "./calls.ts";
import { card, logs, panel } from "./cards.ts";
import { type Probed, probe } from "./probe.ts";
import { labelOf, type Service, type ServiceState } from "./service.ts";
import { makefilesIn, servicesIn, VERBS, type Verb } from "./targets.ts";
import { wording } from "./wording.ts";

/** The service that a run starts or stops. */
const subject = mark<Service>("service");

const STATES = { passed: "up", failed: "down", late: "unknown", broken: "unknown" } as const;
/** `/today` waits three seconds for the list. */
const LIMIT_MS = { list: 2500, status: 10_000, logs: 3000 };
/** The waits before each look at a service that was told to start or stop. */
const SETTLING_MS = [500, 500, 1000, 3000];
const TOOL_CHARACTERS = 16_000;

function verbOf(word: string): Verb | undefined {
  return VERBS.find((verb) => [verb, wording.zh.verbs[verb]].includes(word.toLowerCase()));
}

/** Gives the function that looks at every service. */
export function addServices(
  { kernel, actions, secrets, childEnvironment, home: { workspace } }: Base,
  { runner, places, hooks }: Runs,
  projects: ProjectList,
): () => Promise<ServiceState[]> {
  async function discover(also = workspace): Promise<Service[]> {
    const unlisted = { name: basename(also), directory: also };
    const homes = [{ name: undefined, directory: workspace }, ...projects.all(), unlisted].filter(
      (it, at, all) => all.findIndex(({ directory }) => directory === it.directory) === at,
    );
    const found = homes.map(async ({ name: project, directory }) =>
      [...(await servicesIn(directory))]
        .map(([name, verbs]) => ({ name, project, directory, verbs }))
        // That one is Spotter itself, which has /restart.
        .filter(({ name }) => name !== "gateway" || (project && project !== "self")),
    );
    return (await Promise.all(found)).flat();
  }

  async function look({ name, directory }: Service, verb: Verb, limit: number): Promise<Probed> {
    const place = await places.readOnly();
    const launch = { target: `${name}-${verb}`, directory, env: childEnvironment };
    const { outcome, output } = await probe(place, launch, limit);
    return { outcome, output: secrets.mask(output) };
  }

  async function stateOf(
    service: Service,
    language: Language,
    limit = LIMIT_MS.status,
  ): Promise<ServiceState> {
    const { noStatus, late } = wording[language];
    if (!service.verbs.includes("status"))
      return { ...service, state: "unknown", detail: noStatus };
    const { outcome, output } = await look(service, "status", limit);
    const detail = outcome === "late" ? late : excerpt(output, 100);
    return { ...service, state: STATES[outcome], detail };
  }

  async function statesOf(language: Language, limit?: number): Promise<ServiceState[]> {
    return Promise.all((await discover()).map((it) => stateOf(it, language, limit)));
  }

  async function find(label: string, language: Language): Promise<Service> {
    const all = await discover();
    const is = (text: string): boolean => text.toLowerCase() === label.toLowerCase();
    const exact = all.find((it) => is(labelOf(it)));
    const [service, ...others] = exact ? [exact] : all.filter(({ name }) => is(name));
    if (!service) throw new Error(wording[language].unknown(label));
    if (others.length === 0) return service;
    throw new Error(wording[language].several([service, ...others].map(labelOf).join(", ")));
  }

  async function command(args: string, context: ChatContext): Promise<Reply> {
    const { language, at, person, conversation } = context;
    const words = wording[language];
    const typed = args.split(/\s+/).filter(Boolean);
    const said = typed.findIndex(verbOf);
    const verb = verbOf(typed[said] ?? "") ?? "status";
    const label = typed.filter((_, index) => index !== said).join(" ");
    if (!label) return panel(await statesOf(language), language);
    const service = await find(label, language);
    if (verb === "status") return card(await stateOf(service, language), language);
    const target = `${service.name}-${verb}`;
    if (!service.verbs.includes(verb)) throw new Error(words.noTarget(target, service.directory));
    if (verb === "logs") {
      return logs(service, (await look(service, verb, LIMIT_MS.logs)).output, language);
    }
    const lane = `service ${labelOf(service)}`;
    const [open] = kernel.runs.open(lane);
    if (open) {
      const stop = { label: `${words.verbs.stop} #${open.id}`, command: `/stop ${open.id}` };
      return { text: words.underWay(code(open.prompt)), buttons: [[stop]] };
    }
    kernel.runs.enqueue({
      kind: "service",
      lane,
      prompt: target,
      title: `${words.verbs[verb].toLowerCase()} ${labelOf(service)}`,
      trust: "owner",
      priority: "person",
      to: at,
      language,
      actor: person.account,
      conversation: conversation.key,
      labels: subject.set(service),
    });
    return undefined;
  }

  async function act(run: Run): Promise<Reply> {
    const { id, lane, prompt, trust, priority, actor, language = "en" } = run;
    const service = subject.of(run) as Service;
    const make = kernel.runs.enqueue({
      kind: "command",
      lane: `${lane} make`,
      prompt: `make -s ${prompt}`,
      parent: id,
      trust,
      priority,
      actor,
      language,
      directory: service.directory,
    });
    const { state, failure } = await runner.ended(make.id);
    const words = wording[language];
    if (state !== "done") {
      const lead = `${words.failed(code(prompt))} ${failure?.message ?? ""}`.trim();
      return card(await stateOf(service, language), language, lead);
    }
    // make's exit code says that the recipe ran. Only a look says what became of the service.
    const wanted = prompt.endsWith("-stop") ? "down" : "up";
    const seen = await settled(service, wanted, language);
    const lead = seen.state === wanted ? words.done : words.despite[seen.state];
    return card(seen, language, lead(code(prompt)));
  }

  async function settled(
    service: Service,
    wanted: ServiceState["state"],
    language: Language,
  ): Promise<ServiceState> {
    for (const wait of service.verbs.includes("status") ? SETTLING_MS : []) {
      await sleep(wait);
      const seen = await stateOf(service, language);
      if (seen.state === wanted || seen.state === "unknown") return seen;
    }
    return stateOf(service, language);
  }

  /** Only a run that is the owner's alone sees beyond its own project, and a guest's sees none. */
  async function seenBy(run: Run | undefined, directory?: string): Promise<Service[]> {
    if (run?.trust === "guest" || run?.trust === "member") return [];
    const own = run && !seesPrivate(run) ? (run.directory ?? workspace) : undefined;
    const isIn = (it: Service, folder?: string): boolean =>
      !folder || pathInside(folder, it.directory) === "";
    return (await discover(run?.directory)).filter((it) => isIn(it, own) && isIn(it, directory));
  }

  const states = (): Promise<ServiceState[]> => statesOf("en", LIMIT_MS.list);
  actions.add({
    name: "services",
    about: translated(wording, "about"),
    who: ["owner"],
    chat: { usage: "[start | stop | restart | logs] [NAME]", section: "work" },
    run: (args, caller) => command(args, inChat(caller)),
  });
  actions.add({
    name: "services.list",
    who: ["owner", "owner's run"],
    run: states,
    cli: {
      command: "services",
      about: "show the state of the services in Makefiles",
      print: (all) => all.map((it) => [it.project ?? "workspace", it.name, it.state, it.detail]),
      empty: "No Makefile has a target such as NAME-status.",
    },
  });
  actions.add({
    name: "service_state",
    who: ["owner", "any run"],
    audience: "others",
    tool: {
      description:
        "The true state of the services in Makefiles, or the end of their logs. It changes nothing.",
      brief: "Services' true state, or their logs.",
      fields: ["show"],
      doing: { en: "Checking the services", zh: "正在查看服务" },
    },
    input: z.object({
      name: z.string().optional().describe("One service. Default: all."),
      directory: z.string().optional().describe("Only those of this project's directory."),
      show: z.enum(["status", "logs"]).default("status"),
    }),
    async run({ name, directory, show }, { run }): Promise<string> {
      const chosen = (await seenBy(run, directory)).filter((it) => (name ?? it.name) === it.name);
      if (chosen.length === 0) return "This run can see no such service in its project's Makefile.";
      const reports = chosen.map(async (service) => {
        const label = labelOf(service);
        if (!service.verbs.includes(show)) return `${label} has no ${show} target.`;
        const { outcome, output } = await look(service, show, LIMIT_MS[show]);
        const heading = show === "status" ? `${label} is ${STATES[outcome]}` : `Logs of ${label}`;
        return `${heading}:\n${output.slice(-TOOL_CHARACTERS).toWellFormed()}`;
      });
      return (await Promise.all(reports)).join("\n\n");
    },
  });

  hooks.jobs.set("service", act);
  hooks.scope.add("services", async ({ directory = workspace }) => {
    const files = await Promise.all([directory, workspace].map(makefilesIn));
    return { executed: files.flat().flatMap(({ includes }) => includes) };
  });
  hooks.outside.add("services", (run, call) =>
    serviceCommand(run, call, async (directory, name, verb) =>
      (await seenBy(run, directory)).some((it) => it.name === name && it.verbs.includes(verb)),
    ),
  );
  return states;
}
