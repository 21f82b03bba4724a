// What a command runs: a package's script, a target, a script file or a program's subcommand.
import { programOf, type ShellCommand } from "./shell.ts";

export type Subject =
  /** `words` name it. `rest` are the arguments that it gets. */
  | { kind: "script" | "target" | "file"; name: string; words: string[]; rest: string[] }
  | { kind: "subcommand" | "program"; words: string[]; rest: string[] }
  /** A program's text that is written in the command itself. */
  | { kind: "inline"; words: string[]; rest: string[] };

const PACKAGES = /^(npm|pnpm|yarn|bun)$/;
const NPM_SCRIPTS = /^(test|start|stop|restart)$/;
/** Any other word after pnpm, yarn or bun is the name of a script. */
const PACKAGE_VERBS =
  /^(i|install|ci|add|remove|update|upgrade|up|audit|outdated|ls|list|why|info|view|pack|publish|version|link|init|create|config|exec|dlx|x)$/;
const INTERPRETERS = /^((ba|da|z|k)?sh|node|tsx|deno|bun|python[\d.]*|ruby|perl|php|osascript)$/;
const INLINE = /^(-[a-z]*[ce]|-p|-r|-|--eval|--print|eval)$/;
/** How many words name a subcommand. */
const DEPTHS: [RegExp, number][] = [
  [/^(git (stash|remote|worktree|submodule|lfs)|uv pip|go mod)( |$)/, 2],
  [/^(docker|podman) (compose|image|container|volume|network|system|buildx)( |$)/, 2],
  [/^(gh|glab|aws)( |$)/, 2],
  [/^(git|docker|podman|docker-compose|kubectl|helm|terraform|tofu|cargo|go)( |$)/, 1],
  [/^(npm|pnpm|yarn|bun|pip3?|uv|poetry|bundle|composer|brew|dotnet)( |$)/, 1],
];
/** Options of make that change how it works, and not what it makes. */
const MAKE_MANNER = /^(-j\d*|-[sk]|--jobs(=\d+)?|--silent|--keep-going|--no-print-directory)$/;

/** A word that could be a subcommand, and is no option, path or number. */
export function isName(word = ""): boolean {
  return /^[a-z][\w:-]*$/i.test(word);
}

function targetsOf(words: string[]): Subject[] | undefined {
  const args = words.slice(1).filter((word, at) => {
    const isJobs = words[at] === "-j" && /^\d+$/.test(word);
    return !isJobs && !MAKE_MANNER.test(word);
  });
  if (args.some((word) => word.startsWith("-"))) return undefined;
  const variables = args.filter((word) => word.includes("="));
  const targets = args.filter((word) => !word.includes("="));
  return (targets.length > 0 ? targets : [""]).map((name) => ({
    kind: "target",
    name,
    words: [words[0] ?? "", name, ...variables].filter(Boolean),
    rest: [],
  }));
}

function scriptOf(words: string[]): Subject | undefined {
  const [program = "", ...args] = words.filter((word) => word !== "-s" && word !== "--silent");
  const [verb = ""] = args;
  const isRun = verb === "run" || verb === "run-script";
  const isShort =
    programOf({ words }) === "npm" ? NPM_SCRIPTS.test(verb) : !PACKAGE_VERBS.test(verb);
  const [name = "", ...rest] = args.slice(isRun ? 1 : 0);
  if ((!isRun && !isShort) || !isName(name)) return undefined;
  return { kind: "script", name, words: [program, "run", name], rest };
}

/** Several only for `make a b`. None for a command that has no program. */
export function subjectsOf(command: ShellCommand): Subject[] {
  const { words, input } = command;
  const [first, second = ""] = words;
  if (first === undefined) return [];
  const program = programOf(command);
  const cut = (at: number): { words: string[]; rest: string[] } => ({
    words: words.slice(0, at),
    rest: words.slice(at),
  });
  const targets = /^g?make$/.test(program) && targetsOf(words);
  if (targets) return targets;
  const script = PACKAGES.test(program) && scriptOf(words);
  if (script) return [script];
  if (INTERPRETERS.test(program) && !PACKAGE_VERBS.test(second)) {
    if (second === "-m") return [{ kind: "subcommand", ...cut(3) }];
    const at = words.findIndex((word, index) => index > 0 && !/^(-|run$)/.test(word));
    const options = words.slice(1, at < 0 ? undefined : at + 1);
    if (options.some((word) => INLINE.test(word)) || (at < 0 && input.length > 0))
      return [{ kind: "inline", ...cut(1) }];
    if (at > 0) return [{ kind: "file", name: words[at] ?? "", ...cut(at + 1) }];
  }
  const depth = DEPTHS.find(([start]) => start.test(`${program} ${second}`))?.[1] ?? 0;
  if (depth > 0 && words.slice(1, depth + 1).every(isName) && words.length > depth)
    return [{ kind: "subcommand", ...cut(depth + 1) }];
  if (first.includes("/") && !/^\/(usr|s?bin|opt)\//.test(first))
    return [{ kind: "file", name: first, ...cut(1) }];
  return [{ kind: "program", ...cut(1) }];
}
