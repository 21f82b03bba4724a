// A picture of a page on this machine, with its console errors, for a person or from the agent.
import { readFile } from "node:fs/promises";
import { type Base, type Caller, inChat, type Reply } from "../../../core/domain/index.ts";
import type { Language, Message } from "../../../core/kernel/index.ts";
import type { Shown } from "../../../core/ports/agent.ts";
import type { CapturePage, Visit } from "../../../core/ports/browser.ts";
import { code, excerpt, fence, translated } from "../../../core/ports/wording.ts";
import type { Chat } from "../../chat/index.ts";
import type { Runs } from "../../runs/index.ts";
import { probe } from "../services/probe.ts";
import { labelOf, type Service, type ServiceState } from "../services/service.ts";
import { recipeOf } from "../services/targets.ts";
import { pageAt, pageIn } from "./address.ts";
import { Consent, TOOL, toolInput } from "./consent.ts";
import { wording } from "./wording.ts";

interface Needs {
  runs: Runs;
  chat: Pick<Chat, "keepFile">;
  services(): Promise<ServiceState[]>;
  capturePage: CapturePage;
}

const SIZE_WORDS = { desktop: /^(desktop|电脑|桌面)$/i, phone: /^(phone|mobile|手机)$/i };
/** All that the page may reach. The buttons under the agent's picture must open no more than it did. */
const ONLY = "only=";
const PROBE_MS = 2000;

export function addPreview(base: Base, { runs, chat, services, capturePage }: Needs): void {
  const { kernel, actions, people, childEnvironment } = base;
  const consent = new Consent(kernel, runs);
  /** By conversation. */
  const lastPages = kernel.records<string>("preview.last");

  async function show(visit: Visit, language: Language, signal: AbortSignal): Promise<Message> {
    const words = wording[language];
    const { picture, errors, blocked } = await capturePage(visit, signal);
    const { url, size, reaches } = visit;
    const page = reaches ? `${url.href} ${ONLY}${[...new Set(reaches)]}` : url.href;
    const other = size === "phone" ? "desktop" : "phone";
    const name = "preview.png";
    const lines = [
      code(excerpt(url.href, 200)),
      errors.length > 0 ? `${words.errors}\n${fence(errors.join("\n"))}` : words.noErrors,
      ...(blocked.length > 0 ? [words.blocked(blocked.map(code).join(", "))] : []),
    ];
    return {
      text: lines.join("\n"),
      file: { name, kind: "picture", path: await chat.keepFile(name, picture) },
      buttons: [
        [
          { label: words.again, command: `/preview ${size} ${page}` },
          { label: words.sizes[other], command: `/preview ${other} ${page}` },
        ],
      ],
    };
  }

  /** Reads the recipes that check and start it, and then its logs. */
  async function pageOf({ name, directory, verbs }: Service): Promise<URL | undefined> {
    for (const verb of ["status", "start"]) {
      const page = pageIn(await recipeOf(directory, `${name}-${verb}`));
      if (page) return page;
    }
    if (!verbs.includes("logs")) return undefined;
    const logs = { target: `${name}-logs`, directory, env: childEnvironment };
    return pageIn((await probe(await runs.places.readOnly(), logs, PROBE_MS)).output);
  }

  async function find(named: string, caller: Caller): Promise<URL | Reply> {
    const { conversation, language } = inChat(caller);
    const words = wording[language];
    const page = pageAt(named || (lastPages.get(conversation.key) ?? ""));
    if (page) return page;
    const fits = (it: ServiceState): boolean =>
      named
        ? [labelOf(it), it.name].some((name) => name.toLowerCase() === named.toLowerCase())
        : it.state === "up";
    const all = (await services()).filter(fits);
    const own = all.filter(({ project }) => project === conversation.project?.name);
    const [service, another] = own.length === 1 ? own : all;
    if (!service && named) throw new Error(words.notHere(excerpt(named)));
    if (!service || another) {
      const buttons = all.map((it) => [{ label: labelOf(it), command: `/preview ${labelOf(it)}` }]);
      return { text: words.usage, buttons };
    }
    return (await pageOf(service)) ?? words.noPort(code(labelOf(service)));
  }

  actions.add({
    name: "preview",
    about: translated(wording, "about"),
    who: ["owner"],
    chat: { usage: "[desktop] [URL | SERVICE]", section: "work" },
    async run(args, caller): Promise<Reply> {
      const all = args.split(/\s+/).filter(Boolean);
      const only = all.find((it) => it.startsWith(ONLY));
      const reaches = only?.slice(ONLY.length).split(",");
      const typed = all.filter((it) => it !== only);
      const size = typed.some((it) => SIZE_WORDS.desktop.test(it)) ? "desktop" : "phone";
      const url = await find(typed.filter((it) => !SIZE_WORDS[size].test(it)).join(" "), caller);
      if (!(url instanceof URL)) return url;
      const message = await show({ url, size, reaches }, caller.language, caller.signal);
      if (!only) lastPages.set(inChat(caller).conversation.key, url.origin + url.pathname);
      return message;
    },
  });
  actions.add({
    name: "preview.send",
    who: ["owner", "owner's run"],
    tool: {
      name: TOOL,
      brief: "Screenshot a localhost page.",
      doing: translated(wording, "doing"),
      description:
        "Sends the person a picture of a localhost page. Gives you the same, and its console errors. `hosts`: others it needs.",
    },
    input: toolInput,
    async run(input, { run, signal, emit }): Promise<string> {
      const size = input.desktop ? "desktop" : "phone";
      const language = run?.language ?? people.ownerLanguage();
      const message = await show({ ...consent.admit(input, run), size }, language, signal);
      const unprompted = run !== undefined && run.priority !== "person";
      const to = run?.to ?? people.ownerChat();
      kernel.outbox.post({ to, message, run: run?.id, silent: true, unprompted });
      emit({ picture: await readFile(message.file?.path ?? "", "base64") } satisfies Shown);
      return `Sent. ${message.text}`;
    },
  });
  runs.hooks.ended.add("preview", ({ id }) => consent.forget(id));
  runs.hooks.guard.add("preview", (run, call) => consent.guard(run, call));
}
