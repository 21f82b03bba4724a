// /workshop, and the workshop's requests on the socket.
import { z } from "zod";
import type { Reply } from "../../../core/domain/index.ts";
import type { CommandButton, Language } from "../../../core/kernel/index.ts";
import { code, translated } from "../../../core/ports/wording.ts";
import type { Context } from "../context.ts";
import type { Flow, Parts } from "./flow.ts";
import { nameOf, type Proposal } from "./proposals.ts";
import { wording } from "./wording.ts";

const LISTED = 8;
const RETRIABLE: Proposal["state"][] = ["refused", "rejected", "undone"];

export function buttonsFor(proposals: Proposal[], language: Language): CommandButton[][] {
  const buttons = proposals.map(({ id }) => ({
    label: wording[language].show(id),
    command: `/workshop show ${id}`,
  }));
  return [buttons.slice(0, 4), buttons.slice(4, LISTED)].filter((row) => row.length > 0);
}

export function addActions(
  { actions, runner }: Context,
  { mode, proposals, watch }: Parts,
  flow: Flow,
): void {
  function list(language: Language): Reply {
    const words = wording[language];
    const shown = proposals
      .all()
      .filter((it) => it.state !== "replaced")
      .slice(-LISTED)
      .reverse();
    const lines = shown.map((it) => `- ${it.id} · ${code(nameOf(it))}: ${words.states[it.state]}`);
    return {
      text: `${words.heading(mode)}\n\n${lines.join("\n") || words.none}`,
      buttons: buttonsFor(shown, language),
    };
  }

  function retry(proposal: Proposal, language: Language): Reply {
    const words = wording[language];
    const isTaken = proposals.open().some(({ path }) => path === proposal.path);
    const fits = RETRIABLE.includes(proposal.state) && watch.live(proposal.path) === proposal.base;
    if (isTaken || !fits) return words.notRetried(String(proposal.id));
    flow.submit(proposal);
    return words.retried(String(proposal.id));
  }

  function command(args: string, language: Language): Reply | Promise<Reply> {
    const [, verb = "show", id] = /^(?:(show|undo|retry)\s+)?(\S+)$/.exec(args.trim()) ?? [];
    if (!id) return list(language);
    const proposal = proposals.get(Number(id));
    if (!proposal) return wording[language].unknown(code(id));
    if (verb === "retry") return retry(proposal, language);
    return verb === "undo" ? flow.undo(proposal, language) : flow.show(proposal, language);
  }

  actions.add({
    name: "workshop",
    about: translated(wording, "about"),
    who: ["owner"],
    chat: { usage: "[show N | undo N | retry N]" },
    run: (args, { language }) => command(args, language),
  });
  actions.add({
    name: "workshop.list",
    who: ["owner"],
    socket: true,
    run: () => proposals.all().reverse(),
  });
  actions.add({
    name: "workshop.added",
    input: z.object({ names: z.array(z.string()) }),
    who: ["owner"],
    socket: true,
    async run({ names }) {
      const paths = names.map((name) => `skills/${name}`);
      watch.trust(paths);
      runner.renew();
      return { trouble: await flow.commit(paths, `Add the skill ${names.join(", ")}`) };
    },
  });
}
