// Calls whose effect is hard to take back. This stops a misheard order and narrows an Always. It
// does not stop intent: it reads a command's words, and does not know what a script does.
import type { ToolCall } from "../../../core/ports/agent.ts";
import { innermost, programOf, type ShellCommand } from "./shell.ts";

/** Programs, and the words that together make one of their commands destructive. */
const FORMS: [program: RegExp, ...words: RegExp[]][] = [
  [/^(rm|rmdir|unlink|shred|truncate|mkfs[.\w]*|wipefs|dropdb|rimraf)$/],
  [/^(kill|pkill|killall|shutdown|reboot|poweroff)$/],
  [/^dd$/, /^of=/],
  [/^(find|rsync)$/, /^(--?delete.*|--del|--remove-source-files)$/],
  [/^(chmod|chown)$/, /^(-\w*R\w*|--recursive)$/],
  [/^crontab$/, /^-\w*r/],
  [/^git$/, /^(clean|restore|filter-\w+|prune|update-ref)$/],
  [/^git$/, /^reset$/, /^--ha/],
  [/^git$/, /^(stash|reflog)$/, /^(drop|clear|expire|delete)$/],
  [/^git$/, /^gc$/, /^--prune/],
  [/^git$/, /^(checkout|switch)$/, /^(--|\.|-[a-zA-Z]*[fBC][a-zA-Z]*|--fo.*|--discard.*)$/],
  [/^git$/, /^(branch|tag)$/, /^(-[a-zA-Z]*[dDfM][a-zA-Z]*|--de.*|--forc.*)$/],
  [/^git$/, /^(rm|worktree)$/, /^(-[a-z]*f[a-z]*|--fo.*)$/],
  // Git takes any start of a long option that is not ambiguous.
  [/^git$/, /^push$/, /^(-[a-z]*[fd][a-z]*$|--(for|de|m|pru)|[+:].)/],
  [/^(docker|podman)(-compose)?$/, /^(rm|rmi|prune|down|stop|kill)$/],
  [
    /^(kubectl|helm|terraform|tofu|pulumi|aws|gcloud|gsutil|az|gh|fly|flyctl|heroku)$/,
    /^(\w+:|--?)?(rm|rb|delete|destroy|uninstall|terminate|drain|apply|merge)(-[\w-]+)?$/,
  ],
  [/^(systemctl|launchctl|service|pm2|supervisorctl)$/, /^(stop|disable|unload|delete)$/],
  [/^(npm|pnpm|yarn|cargo)$/, /^(un)?publish$/],
  [/^(curl|gh|http)$/, /^(-[a-z]*X|--request=|--method=)?DELETE$/i],
];
/** They run what a project has named. */
const RUNNERS = /^(g?make|npm|pnpm|yarn|bun|just|task|rake|rails|prisma)$/;
const DESTROYS = /^(?!-)(.*[:_./-])?(destroy|drop|reset|wipe|purge)([:_./-]|$)/i;
const DEPLOYS = /^(?!-)(.*[:_./-])?(deploy|release|publish|migrate)([:_./-]|$)/i;
/** Somewhere among their words stands another command. */
const CARRIERS =
  /^(ssh|find|parallel|watch|su|flock|npx|bunx|pnpm|yarn|uv|poetry|bundle|docker|podman|kubectl)$/;
const MOST_CARRIED = 40;
/** In SQL, or in a program's text. */
const CODE =
  /\b(drop\s+(table|database|schema|column)|truncate\s+table|delete\s+from|flushall|flushdb)\b|\b(rmtree|rmSync)\(/i;
/** Their arguments are prose or patterns. */
const QUOTERS = /^(git|gh|grep|rg)$/;
const TOOL = /(?:^|[_-])(?:delete|remove|destroy|drop|purge|terminate|wipe|forget)(?:$|[_-])/i;

function hasForm(words: string[]): boolean {
  const [program, args] = [programOf({ words }), words.slice(1)];
  if (RUNNERS.test(program) && args.some((word) => DESTROYS.test(word))) return true;
  return FORMS.some(
    ([name, ...parts]) =>
      name.test(program) && parts.every((part) => args.some((word) => part.test(word))),
  );
}

function destroysData(command: ShellCommand): boolean {
  const { words, input } = command;
  const program = programOf(command);
  if (hasForm(words)) return true;
  if (!QUOTERS.test(program) && [...words, ...input].some((text) => CODE.test(text))) return true;
  if (!CARRIERS.test(program)) return false;
  return [...words.slice(1, MOST_CARRIED), ...input].some(
    (word, at) =>
      hasForm(words.slice(at + 1)) ||
      (/\s/.test(word) && innermost(word).some((it) => hasForm(it.words))),
  );
}

/** It deletes, overwrites or ends something. No Always covers such a call. */
export function destroys({ tool, command, input, kind }: ToolCall): boolean {
  if (command !== undefined) return innermost(command).some(destroysData);
  if (TOOL.test(tool.replace(/(?<=[a-z])(?=[A-Z])/g, "_"))) return true;
  // Such as SQL for an MCP server.
  if (kind !== "other" || !/sql|query|exec/i.test(tool)) return false;
  const texts = Object.values(input ?? {}).filter((value) => typeof value === "string");
  return CODE.test(JSON.stringify(input)) || texts.flatMap(innermost).some(destroysData);
}

/** It runs a script or target that deploys or migrates. Only an Always that names that one covers it. */
export function deploys(command: ShellCommand): boolean {
  return RUNNERS.test(programOf(command)) && command.words.some((word) => DEPLOYS.test(word));
}

export function isDestructive(call: ToolCall): boolean {
  return destroys(call) || innermost(call.command ?? "").some(deploys);
}
