// What the agent's preview may reach. A port of this machine is asked for once in a project, and any
// other host each time. The tool checks for itself, since a shell can call it past the guard.
import { z } from "zod";
import type { Kernel, Run } from "../../../core/kernel/index.ts";
import type { ToolCall } from "../../../core/ports/agent.ts";
import { isLoopback, portOf } from "../../../core/ports/browser.ts";
import { code } from "../../../core/ports/wording.ts";
import { fingerprintOf, type Guarding, type Runs, scopeOf } from "../../runs/index.ts";
import { pageAt } from "./address.ts";
import { wording } from "./wording.ts";

export const TOOL = "preview";
export const toolInput = z.object({
  url: z.string(),
  desktop: z.boolean().optional(),
  hosts: z.array(z.string()).optional(),
});
export type ToolInput = z.infer<typeof toolInput>;

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];
/** Without the signs that make a pattern or a list of it for the browser. */
const HOST = /^[a-z\d][a-z\d.-]{0,250}(:\d{1,5})?$/;

const covering = (port: string): string => `${TOOL}: localhost:${port}`;

function read({ url, hosts = [] }: ToolInput): { page: URL; ports: string[]; hosts: string[] } {
  const page = pageAt(url);
  if (!page) throw new Error("It opens only pages on localhost.");
  const named = hosts.map((host) => {
    if (HOST.test(host) && URL.canParse(`http://${host}`)) return new URL(`http://${host}`);
    throw new Error(`"${host}" is no host. Write it as example.com or localhost:8000.`);
  });
  return {
    page,
    ports: [...new Set([page, ...named.filter(isLoopback)].map(portOf))],
    hosts: named.filter((it) => !isLoopback(it)).map(({ host }) => host),
  };
}

export class Consent {
  readonly #kernel: Kernel;
  readonly #runs: Pick<Runs, "always" | "profiles">;
  /** By run, and by what a call wants to reach: the fingerprint that its approval grants. */
  readonly #asked = new Map<number, Map<string, string>>();

  constructor(kernel: Kernel, runs: Pick<Runs, "always" | "profiles">) {
    this.#kernel = kernel;
    this.#runs = runs;
  }

  guard(run: Run, { kind, tool, input }: ToolCall): Guarding | undefined {
    if (kind !== "spotter" || tool !== TOOL || run.trust !== "owner") return undefined;
    let wanted: ReturnType<typeof read>;
    try {
      // A model that was not shown the field may send the list as its JSON text.
      const { url, hosts } = Object(input);
      wanted = read(
        toolInput.parse({ url, hosts: typeof hosts === "string" ? JSON.parse(hosts) : hosts }),
      );
    } catch {
      return undefined; // The tool says what is wrong with its input.
    }
    const words = wording[run.language ?? "en"];
    const ports = this.#unasked(run, wanted.ports);
    const reasons = [
      ...(ports.length > 0 ? [words.asksPorts(ports.join(", "))] : []),
      ...(wanted.hosts.length > 0 ? [words.asksHosts(wanted.hosts.map(code).join(", "))] : []),
    ];
    if (reasons.length === 0) return undefined;
    const asked = this.#asked.get(run.id) ?? new Map();
    this.#asked.set(run.id, asked.set(JSON.stringify(wanted), fingerprintOf(run, { tool, input })));
    return { decision: "ask", reason: reasons.join("\n") };
  }

  forget(run: number): void {
    this.#asked.delete(run);
  }

  /** The page, and all that it may reach. Throws unless a person has allowed that. */
  admit(input: ToolInput, run: Run | undefined): { url: URL; reaches: string[] } {
    const { page, ports, hosts } = read(input);
    if (run) {
      const { always, profiles } = this.#runs;
      const unasked = this.#unasked(run, ports);
      if (unasked.length + hosts.length > 0 && !this.#wasAllowed(run, input)) {
        throw new Error(`Nobody has allowed this. Ask the person to send /preview ${page.href}`);
      }
      const scope = scopeOf(run, profiles.setup(run));
      for (const port of unasked) always.add({ ...scope, covers: covering(port), rules: [] });
    }
    const names = [page.hostname, ...LOOPBACK_NAMES];
    const here = ports.flatMap((port) => names.map((name) => `${name}:${port}`));
    return { url: page, reaches: [...here, ...hosts] };
  }

  #unasked(run: Run, ports: string[]): string[] {
    const { directory } = this.#runs.profiles.setup(run);
    const granted = this.#runs.always.all().filter(([, it]) => it.directory === directory);
    return ports.filter((port) => !granted.some(([, { covers }]) => covers === covering(port)));
  }

  #wasAllowed({ id }: Run, input: ToolInput): boolean {
    const fingerprint = this.#asked.get(id)?.get(JSON.stringify(read(input)));
    return this.#kernel.questions.of(id).some((it) => it.grants === fingerprint && it.grant);
  }
}
