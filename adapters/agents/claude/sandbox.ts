// Holds Claude Code's own sandbox to a run's scope. The CLI adds the user's settings to ours, so a
// command counts as confined only by the settings that the CLI says are in force.
import { readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { AgentSpec, ToolCall } from "../../../core/ports/agent.ts";
import type { Scope } from "../../../core/ports/scope.ts";
import type { Environment } from "../../../core/ports/settings.ts";
import { fill } from "../../../core/ports/wording.ts";
import { isInside, realPath } from "../../../core/system/paths.ts";
import { homeOf } from "../../places/programs.ts";
import { shellLine } from "../../places/shell.ts";
import { type Scratch, scratchFor, withheldVariables } from "../sandbox.ts";
import type { Settings, SettingsInForce, ToolInput } from "./protocol.ts";
import script from "./sandbox.sh?raw";

const SYSTEM = /^(usr|s?bin|lib\w*|etc|opt|nix|gnu|dev|proc|sys)$/;
const MAC_DATA = ["/Users", "/Volumes", "/private/tmp", "/private/var/folders", "/private/var/log"];

/** Every folder that may hold somebody's data. */
function dataFolders(): string[] {
  if (process.platform === "darwin") return MAC_DATA;
  return readdirSync("/", { withFileTypes: true })
    .filter((entry) => !entry.isSymbolicLink() && !SYSTEM.test(entry.name))
    .map(({ name }) => `/${name}`);
}

export class Sandbox {
  /** The CLI allows a host for the rest of its life, and tells of no further request to it. */
  hasHost = false;
  readonly #scratch: Scratch;
  readonly #withheld: string[];
  #inForce: SettingsInForce | undefined;

  constructor(
    private readonly spec: AgentSpec,
    private readonly environment: Environment,
    /** The CLI's working directories, which it would let commands write. */
    private readonly folders: string[],
    private readonly program: string,
  ) {
    this.#scratch = scratchFor(spec, environment);
    this.#withheld = withheldVariables(spec, environment);
  }

  /** What the CLI is started with. */
  variables(): Environment {
    const { folder, temporary, variables } = this.#scratch;
    const words = Object.entries(variables).map(([name, it]) => `${name}=${shellLine([it])}`);
    const users = this.environment.CLAUDE_ENV_FILE;
    const first = users ? `[ ! -r ${shellLine([users])} ] || . ${shellLine([users])}\n` : "";
    const file = join(folder, "env.sh");
    writeFileSync(file, `${first}${fill(script, { variables: words.join(" ") })}\n`);
    return { CLAUDE_ENV_FILE: file, CLAUDE_CODE_TMPDIR: temporary };
  }

  /** Only loosening is ruled out here: `allowUnsandboxedCommands` and the like stay the user's. */
  settings({ narrow, shown, hidden, writes, readOnly, network }: Scope): object {
    const { folder, temporary, caches } = this.#scratch;
    const unkept = this.folders
      .map(realPath)
      .filter((it) => !writes.some((root) => isInside(root, it)));
    const programs = [this.program, dirname(process.execPath)].map(realPath);
    return {
      enabled: true,
      failIfUnavailable: true,
      filesystem: {
        disabled: false,
        denyRead: [...(narrow ? [...dataFolders(), homeOf(this.environment)] : []), ...hidden],
        allowRead: [...shown, ...(narrow ? [folder, ...programs] : [])],
        allowWrite: [...writes, temporary, caches],
        denyWrite: [...unkept, ...readOnly],
      },
      network: {
        allowAllUnixSockets: false,
        allowLocalBinding: false,
        ...(network === "none" && { deniedDomains: ["*"] }),
      },
      allowAppleEvents: false,
      credentials: { envVars: this.#withheld.map((name) => ({ name, mode: "deny" })) },
    };
  }

  learn(inForce: SettingsInForce | undefined): void {
    this.#inForce = inForce;
  }

  /** The user's settings want a question for each command, sandboxed or not. */
  get asksEach(): boolean {
    return this.#inForce?.effective.sandbox?.autoAllowBashIfSandboxed === false;
  }

  /** See `ToolCall.sandbox`. */
  holds(tool: string, input: ToolInput): ToolCall["sandbox"] {
    const { effective, sources = [] } = this.#inForce ?? {};
    const { sandbox, permissions } = effective ?? {};
    if (tool !== "Bash" || !sandbox?.enabled || sandbox.filesystem?.disabled) return undefined;
    if (input.dangerouslyDisableSandbox && input.dangerouslyDisableSandbox !== "false")
      return sandbox.allowUnsandboxedCommands === false ? "widened" : undefined;
    const words = String(input.command).replace(/["'\\]/g, "");
    const mayExclude = (pattern: string): boolean =>
      words.includes(/^[^\s:*]*/.exec(pattern)?.[0] ?? "");
    if (sandbox.excludedCommands?.some(mayExclude)) return undefined;
    const users = sources.filter(({ source }) => source !== "flagSettings");
    const opens = users.some(({ settings }) => opensFiles(settings));
    if (this.spec.scope?.narrow) return opens ? undefined : "inside";
    const hasHosts =
      sandbox.network?.allowedDomains?.length ||
      permissions?.allow?.some((rule) => rule.startsWith("WebFetch("));
    return opens || hasHosts || this.hasHost ? "widened" : "inside";
  }
}

function opensFiles({ sandbox, permissions }: Settings): boolean {
  return [
    sandbox?.filesystem?.allowWrite,
    sandbox?.network?.allowUnixSockets,
    permissions?.additionalDirectories,
    permissions?.allow?.filter((rule) => /^Edit\((\/\/|~)/.test(rule)),
  ].some((list) => list?.length);
}
