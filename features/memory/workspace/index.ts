// The agent's directory. One that Spotter made is kept up to date and under git. One that the user
// brought is used in place, and nothing in it is capped, archived or committed until they agree.
import { join } from "node:path";
import type { Base, Reply } from "../../../core/domain/index.ts";
import type { Language, Run } from "../../../core/kernel/index.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { code, excerpt, literal, translated } from "../../../core/ports/wording.ts";
import type { RunHooks } from "../../runs/index.ts";
import { convert, offerToConvert, unreadableFiles } from "./encodings.ts";
import { prepareRepository } from "./repository.ts";
import { builtInSkillsFolder } from "./skills.ts";
import { installStarter, isAdopted } from "./starter.ts";
import { wording } from "./wording.ts";

export { offerToConvert, unreadableFiles } from "./encodings.ts";
export { filesUnder, linesOf, readText, writeWhole } from "./files.ts";

export interface Workspace {
  directory: string;
  /** It is the user's own directory. */
  adopted: boolean;
  /** Spotter's own skills, where they are not in the workspace. */
  builtInSkills: string | undefined;
  /** The starter files that this start has written. */
  upgraded: string[];
  /** Whether Spotter may cap, archive and commit there: it made it, or the owner agreed. */
  managed(): boolean;
  /** Resolves when a managed workspace has its repository. Never rejects. */
  ready(): Promise<void>;
}

const CONSENT = "workspace.consent";

/** The starter files are in place when it returns. Git's part follows in the background. */
export function openWorkspace(base: Base, hooks: RunHooks): Workspace {
  const { home, kernel, people, log } = base;
  const directory = home.workspace;
  const adopted = isAdopted(home);
  const written = adopted ? [] : installStarter(home.program, directory);
  const skillRoot = builtInSkillsFolder(home.program, directory, join(home.state, "workspace"));
  const consent = kernel.records<boolean>(CONSENT);
  const offered = kernel.records<string>("workspace.unreadable");
  const managed = (): boolean => !adopted || consent.get(directory) === true;
  let preparing: Promise<void> | undefined;
  let trouble: string | undefined;

  async function ready(): Promise<void> {
    if (!managed()) return;
    preparing ??= prepareRepository(directory, written).catch((error) => {
      trouble = reasonOf(error);
      log.error("The workspace could not be put under git", { reason: trouble });
    });
    await preparing;
  }

  /** Waits for the owner's first turn: by then there is a chat to ask in, and a language. */
  function askOnce({ trust, priority, to, language = "en" }: Run): void {
    if (!adopted || trust !== "owner" || priority !== "person" || !to) return;
    if (consent.get(directory) !== undefined) return;
    const words = wording[language];
    kernel.questions.ask({
      kind: CONSENT,
      key: directory,
      lane: "workspace",
      text: words.question(code(directory)),
      options: [
        { id: "allow", label: words.allow },
        { id: "leave", label: words.leave },
      ],
      to: [to],
      language,
    });
  }

  /** The agent is given such a file's words garbled, so its owner hears of it after their turn. */
  function offerOnce({ trust, priority, language = "en" }: Run): void {
    if (trust !== "owner" || priority !== "person") return;
    const [file] = unreadableFiles(directory).filter(({ path, id }) => offered.get(path) !== id);
    if (!file) return;
    kernel.transaction(() => {
      offered.set(file.path, file.id);
      kernel.outbox.post({ to: people.ownerChat(), message: offerToConvert(file, language) });
    });
  }

  function command(args: string, language: Language): Reply {
    const words = wording[language];
    const [verb, ...rest] = args.split(/\s+/);
    if (verb === "convert") return convert(directory, rest, language);
    if (!adopted) return words.own(code(directory));
    const choice = args.trim().toLowerCase();
    if (choice === "allow" || choice === "leave") {
      consent.set(directory, choice === "allow");
      for (const { id } of kernel.questions.withKey("workspace", directory)) {
        kernel.questions.withdraw(id);
      }
    }
    const [say, other] = managed()
      ? ([words.managed, "leave"] as const)
      : ([words.untouched, "allow"] as const);
    const button = { label: words[other], command: `/workspace ${other}` };
    return { text: say(code(directory)), buttons: [[button]] };
  }

  base.actions.add({
    name: "workspace",
    about: translated(wording, "about"),
    who: ["owner"],
    chat: { usage: "[allow | leave | convert]" },
    run: (args, { language }) => command(args, language),
  });
  kernel.questions.handle(
    CONSENT,
    ({ key, answer }) => void consent.set(key, answer?.option === "allow"),
  );
  hooks.skillRoots.add("workspace", () => (adopted ? [skillRoot()] : []));
  hooks.ended.add("workspace", askOnce);
  hooks.after.add("workspace", offerOnce);
  base.status.add("workspace", (language) =>
    trouble ? [wording[language].noHistory(literal(excerpt(trouble, 120)))] : [],
  );
  base.lifecycle.push({ start: () => void ready(), stop: () => preparing });

  const builtInSkills = adopted ? join(home.program, "skills") : undefined;
  return { directory, adopted, builtInSkills, upgraded: written, managed, ready };
}
