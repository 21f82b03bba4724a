// Puts one attempt's scope together. It writes what the checkpoint holds, less what is later run
// outside the sandbox. It never reads Spotter's own files or the usual credentials.

import { existsSync, lstatSync, readdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { rethrow } from "../../../core/domain/index.ts";
import type { Run, Work } from "../../../core/kernel/index.ts";
import { seesPrivate } from "../../../core/ports/audience.ts";
import type { PlaceSetting } from "../../../core/ports/place.ts";
import { type Coverage, NO_COVERAGE, type Restorable } from "../../../core/ports/restorable.ts";
import type { Scope, ScopePart } from "../../../core/ports/scope.ts";
import { isInside, realPath, targetOf } from "../../../core/system/paths.ts";
import type { Parts } from "./parts.ts";
import type { Setup } from "./profiles.ts";
import { executedInRepository } from "./repositories.ts";
import { type Survey, survey } from "./survey.ts";

export interface Confined {
  work: Work;
  setup: Setup;
  where: PlaceSetting;
  /** The agent's own sandbox can run, and the permissions are `edits` or `read`. */
  hasSandbox: boolean;
}

/** In the user's home. */
const CREDENTIALS = [
  ...[".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker/config.json", ".aliyun", ".oci"],
  ...[".netrc", ".git-credentials", ".config/git/credentials", ".pgpass", ".my.cnf", ".pypirc"],
  ...[".config/gh", ".config/glab-cli", ".config/gcloud", ".config/rclone", ".config/op"],
  ...[
    ".cargo/credentials.toml",
    ".gem/credentials",
    ".vault-token",
    ".terraform.d/credentials.tfrc.json",
  ],
  ...[".claude.json", ".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json"],
  ...[".password-store", ".local/share/keyrings", "Library/Keychains", ".cache/huggingface/token"],
  ...[".mozilla", ".config/google-chrome", ".config/chromium", ".bash_history", ".zsh_history"],
];
const SYSTEM_CREDENTIALS = ["/etc/shadow", "/etc/gshadow", "/etc/ssl/private"];
/** A sandbox keeps these from being made. */
const SETTINGS = [".envrc", ".mcp.json"];
/** It cannot do so for these: make would stop at the empty file that stands in for one. */
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

function renameAside(path: string): string {
  let aside = `${path}.unapproved`;
  for (let count = 2; existsSync(aside); count++) aside = `${path}.unapproved-${count}`;
  renameSync(path, aside);
  return aside;
}

const unique = (paths: string[]): string[] => [...new Set(paths.map(realPath))].sort();

function secretsOf({ home, user }: NonNullable<Parts["folders"]>): string[] {
  const { root, state, envFile, rulesFile, socket, source, program } = home;
  const open = [home.workspace, home.releases, join(root, "bin")];
  // A hidden folder seems empty and takes writes that are then lost, so the home itself is not one.
  const others = (existsSync(root) && root !== user ? readdirSync(root) : [])
    .map((name) => join(root, name))
    .filter((path) => !open.some((it) => isInside(path, it)));
  const npmrc = join(user, ".npmrc");
  // Without a token it only names a mirror, which an install needs.
  const hasToken = existsSync(npmrc) && /_(auth|password)/i.test(readFileSync(npmrc, "utf8"));
  return [
    ...[state, envFile, rulesFile, dirname(socket), join(source, ".env"), join(program, ".env")],
    ...[...others, ...CREDENTIALS.map((name) => join(user, name)), ...SYSTEM_CREDENTIALS],
    ...(hasToken ? [npmrc] : []),
  ].filter(existsSync);
}

const executedIn = (parts: ScopePart[]): string[] => parts.flatMap((part) => part.executed ?? []);

export class Confinement {
  /** Without a scope, the agent's permissions decide: in `ask` and `full`, and on other machines. */
  readonly hasScope: boolean;
  readonly isSandboxed: boolean;
  /** Files that the hooks have prepared for the run to read. */
  files: string[] = [];
  readonly #parts: Parts;
  readonly #of: Confined;
  readonly #restorable: Restorable | undefined;
  readonly #surveys = new Map<string, Promise<Survey>>();
  /** Executed files that did not exist when the last call began. */
  #absent: string[] | undefined;
  /** Executed files that were links then. A sandbox holds what a link names, and not the link. */
  #links: Map<string, string> | undefined;
  /** The agent tells of a command only once it has run. */
  #hearsLate = false;

  constructor(parts: Parts, of: Confined) {
    const { work, setup, where, hasSandbox } = of;
    this.#parts = parts;
    this.#of = of;
    this.#restorable = parts.restorable?.();
    const isHere = parts.folders !== undefined && ["local", "sandbox"].includes(where.kind);
    // Housekeeping has no checkpoint, and guards that leave it no shell.
    const isEligible = isHere && work.priority !== "housekeeping";
    this.isSandboxed = isEligible && hasSandbox && where.kind === "local";
    this.hasScope = this.isSandboxed || (isEligible && setup.permissions === "edits");
  }

  get place(): PlaceSetting["kind"] {
    return this.#of.where.kind;
  }

  /** What is later run with nobody asked, beside the files that are known by their names. */
  async executed(): Promise<string[]> {
    return executedIn(await this.#scopeParts());
  }

  /** Without a look at the disk, so that a process can be started with it. */
  async expected(): Promise<Scope | undefined> {
    if (!this.hasScope) return undefined;
    return this.#scope(this.#expectedCoverage(), [], await this.#scopeParts());
  }

  /** For a call that only reads, which needs no checkpoint. */
  async forReading(): Promise<Scope | undefined> {
    if (!this.hasScope) return undefined;
    const surveys = this.#seesSecrets ? [] : [await this.#survey(this.#of.setup.directory)];
    return this.#scope(NO_COVERAGE, surveys, await this.#scopeParts());
  }

  /**
   * Takes the checkpoint, and gives the scope for a call that can write. A folder that is too large
   * to search for the secrets that must be hidden counts as having no sandbox.
   */
  async before(run: Run, call?: string): Promise<Scope | undefined> {
    if (!this.hasScope) return undefined;
    const { setup } = this.#of;
    for (const folder of this.#expectedCoverage().directories) void this.#survey(folder);
    const mayWrite = setup.permissions === "edits";
    const coverage = (mayWrite && (await this.#restorable?.keep(run, call))) || NO_COVERAGE;
    const folders = [...coverage.directories, ...(this.#seesSecrets ? [] : [setup.directory])];
    const surveys = await Promise.all(folders.map((folder) => this.#survey(folder)));
    const parts = await this.#scopeParts();
    const scope = this.#scope(coverage, surveys, parts);
    this.#hearsLate ||= call === undefined;
    // What came while no command ran is the person's own.
    if (!this.#hearsLate) this.#absent = this.#absent?.filter((path) => !existsSync(path));
    const names = [...MAKEFILES, ...SETTINGS, ".codex"];
    const watched = [
      ...scope.writes.flatMap((it) => names.map((name) => join(it, name))),
      ...surveys.flatMap((it) => [...it.executed, ...it.redirects]),
      ...executedIn(parts),
    ].filter((path) => scope.writes.some((root) => isInside(root, dirname(path))));
    // A link that leads nowhere is watched as a link.
    const absent = watched.filter((path) => !existsSync(path) && !targetOf(path));
    this.#absent = [...new Set([...(this.#absent ?? []), ...absent])];
    if (!this.#hearsLate) this.#links = undefined;
    this.#links ??= new Map(
      watched.flatMap((path) => {
        const target = targetOf(path);
        return target ? [[path, target]] : [];
      }),
    );
    const isSure = this.#seesSecrets || surveys.every(({ isWhole }) => isWhole);
    return { ...scope, sandboxed: scope.sandboxed && isSure };
  }

  /** A call goes on after a wait, in which others may have written. */
  async resume(run: Run, call: string): Promise<void> {
    await this.#restorable?.keep(run, call);
  }

  release(run: Run, call: string): void {
    this.#restorable?.release(run, call);
  }

  /** A call that a person allowed may have made a Makefile or a repository. */
  lookAgain(): void {
    this.#absent = this.#absent?.filter((path) => !existsSync(path));
    this.#links = undefined;
    this.#surveys.clear();
  }

  /** Renames the executed files that a sandboxed command has made, and gives their new names. */
  setAside(): string[] {
    const replaced = [...(this.#links ?? [])].filter(([path, it]) => targetOf(path) !== it);
    const links = new Map(replaced);
    return [...(this.#absent ?? []), ...links.keys()].flatMap((path) => {
      const found = lstatSync(path, { throwIfNoEntry: false });
      // An empty one does nothing, and may be the sandbox's own placeholder.
      if (!found || (found.isFile() && found.size === 0)) return [];
      if (found.isDirectory() && readdirSync(path).length === 0) return [];
      const aside = renameAside(path);
      const target = links.get(path);
      if (target) symlinkSync(target, path);
      return aside;
    });
  }

  /** The same for the repositories that commands have made since the folders were surveyed. */
  async setAsideInRepositories(): Promise<string[]> {
    const found = [...this.#surveys].map(async ([folder, earlier]) => {
      const known = new Set((await earlier).repositories);
      const now = survey(folder, { findsSecrets: !this.#seesSecrets });
      this.#surveys.set(folder, now);
      const made = (await now).repositories.filter((it) => !known.has(it));
      return (await Promise.all(made.map(executedInRepository))).flat();
    });
    return [...new Set((await Promise.all(found)).flat())].map(renameAside);
  }

  get #seesSecrets(): boolean {
    return seesPrivate(this.#of.work) && this.#of.setup.permissions !== "read";
  }

  #expectedCoverage(): Coverage {
    const { permissions, directory } = this.#of.setup;
    return (permissions === "edits" && this.#restorable?.expected(directory)) || NO_COVERAGE;
  }

  #survey(folder: string): Promise<Survey> {
    const found = this.#surveys.get(folder) ?? survey(folder, { findsSecrets: !this.#seesSecrets });
    this.#surveys.set(folder, found);
    return found;
  }

  /** A part that is missing would leave its files open, so a feature that throws stops the call. */
  #scopeParts(): Promise<ScopePart[]> {
    const { work, setup } = this.#of;
    const { directory, permissions } = setup;
    const whole = { ...work, directory, permissions };
    return this.#parts.hooks.scope.failing(rethrow).gather(whole);
  }

  #scope({ directories, readOnly }: Coverage, surveys: Survey[], parts: ScopePart[]): Scope {
    const { work, setup } = this.#of;
    const { folders, hooks } = this.#parts;
    const narrow = setup.permissions === "read" || work.trust !== "owner";
    const workspace = realPath(setup.workspace);
    const isOwn = (it: string): boolean => it !== workspace || it === realPath(setup.directory);
    const writes = this.#seesSecrets ? directories : directories.filter(isOwn);
    const hidden = unique([
      ...(folders ? secretsOf(folders) : []),
      ...parts.flatMap((part) => part.hidden ?? []).filter(existsSync),
      ...(this.#seesSecrets ? [] : surveys.flatMap(({ secrets }) => secrets)),
    ]);
    const shown = unique([
      ...[setup.directory, ...writes, ...this.files, join(workspace, "skills")],
      ...hooks.skillRoots.collect().flat(),
      ...parts.flatMap((part) => part.shown ?? []),
    ]);
    const executed = unique([
      ...writes.flatMap((folder) => SETTINGS.map((name) => join(folder, name))),
      ...surveys.flatMap((it) => [...it.executed, ...it.redirects.filter(existsSync)]),
      ...executedIn(parts).filter(existsSync),
    ]);
    const isWritten = (path: string): boolean => writes.some((folder) => isInside(folder, path));
    return {
      sandboxed: this.isSandboxed,
      narrow,
      shown: shown.filter((path) => existsSync(path) && !hidden.includes(path)),
      hidden,
      writes,
      readOnly: [...readOnly, ...executed.filter(isWritten)],
      network: setup.permissions === "read" ? "none" : "asks",
    };
  }
}
