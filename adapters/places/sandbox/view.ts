// What a confined program sees of the disk: nothing but what is listed. Of two entries the deeper
// one wins, so a project may lie in a hidden folder and a secret may lie in the project.

import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isWithin } from "../../../core/system/paths.ts";

const SYSTEM = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt"],
  ...["/nix/store", "/run/current-system", "/home/linuxbrew", "/etc/resolv.conf"],
];
/** Root owns these, and so needs no capability to read them. */
const SYSTEM_SECRETS = [
  ...["/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-"],
  ...["/etc/ssh", "/etc/ssl/private"],
];
/** What git and agents execute in a project unasked, later and unconfined. */
const EXECUTED = [".git/config", ".git/hooks", ".claude", ".codex", ".mcp.json"];

export interface Wishes {
  directory: string;
  reads: string[];
  writes: string[];
  substitutes: Record<string, string>;
  hidden: string[];
  /** Hidden unless it is itself asked for. */
  userHome: string;
  /** Written by other confined runs, so that a link in it may be a trap. */
  workspace?: string;
}

interface Mount {
  path: string;
  access: "read" | "write" | "none";
  source?: string;
}

const real = (path: string): string => (existsSync(path) ? realpathSync(path) : path);

export class View {
  /** By real path. Of two at one path the later counts. */
  private readonly mounts = new Map<string, Mount>();
  private readonly links = new Map<string, string>();
  private readonly project: string;

  constructor(private readonly wishes: Wishes) {
    this.project = real(wishes.directory);
    const hide = (path: string): void => {
      if (existsSync(path)) this.mounts.set(real(path), { path: real(path), access: "none" });
    };
    const hidden = [...SYSTEM_SECRETS, ...wishes.hidden];
    if (wishes.userHome !== "/") hide(wishes.userHome);
    for (const path of SYSTEM) this.show(path, "read");
    this.show(wishes.directory, "write");
    hidden.forEach(hide);
    for (const path of wishes.writes.filter((it) => !this.isTrap(it))) this.show(path, "write");
    for (const path of [...wishes.reads, ...this.repositoryOfWorktree()]) {
      if (!this.isTrap(path)) this.show(path, "read");
    }
    hidden.forEach(hide);
    for (const [path, source] of Object.entries(wishes.substitutes)) {
      this.mounts.set(path, { path, access: "write", source });
    }
    this.protectExecuted();
  }

  /** Takes a real path. */
  shows(path: string): boolean {
    const mount = this.over(path);
    return mount !== undefined && mount.access !== "none" && !mount.source;
  }

  /** Arguments for bubblewrap. `blank` is an empty file, which stands for each hidden one. */
  arguments(blank: string): string[] {
    const mounts = [...this.mounts.values()].sort((a, b) => a.path.length - b.path.length);
    const mounted = mounts.flatMap(({ path, access, source = path }) => {
      if (access !== "none") return [access === "write" ? "--bind" : "--ro-bind", source, path];
      if (!this.shows(dirname(path))) return [];
      return statSync(path).isDirectory() ? ["--tmpfs", path] : ["--ro-bind", blank, path];
    });
    const linked = [...this.links].flatMap(([path, target]) => {
      const underLink = [...this.links.keys()].some((it) => it !== path && isWithin(it, path));
      return underLink || this.shows(path) ? [] : ["--symlink", target, path];
    });
    return [...mounted, ...linked];
  }

  private over(path: string): Mount | undefined {
    return this.mounts.get(path) ?? (path === "/" ? undefined : this.over(dirname(path)));
  }

  private show(path: string, access: "read" | "write"): void {
    if (!existsSync(path)) return;
    const target = real(path);
    if (target !== path) this.links.set(path, target);
    if (access === "read" && this.shows(target)) return;
    this.mounts.set(target, { path: target, access });
  }

  /** A link that a confined run could have made must not open what it points to. */
  private isTrap(path: string): boolean {
    const { directory, workspace = directory } = this.wishes;
    return [directory, workspace].some(
      (it) => existsSync(path) && isWithin(it, path) && !isWithin(real(it), real(path)),
    );
  }

  private protectExecuted(): void {
    const pin = (name: string, access: Mount["access"]): void => {
      const path = join(this.project, name);
      const plain = existsSync(path) && real(path) === path;
      if (plain && !this.mounts.has(path) && this.shows(path)) {
        this.mounts.set(path, { path, access });
      }
    };
    // A mount point cannot be renamed, and so replaced.
    pin(".git", this.repositoryOfWorktree().length > 0 ? "read" : "write");
    for (const name of EXECUTED) pin(name, "read");
  }

  /** A worktree's history lies in another checkout, which must name this one in return. */
  private repositoryOfWorktree(): string[] {
    const link = join(this.project, ".git");
    if (!statSync(link, { throwIfNoEntry: false })?.isFile()) return [];
    const own = real(resolve(this.project, readFileSync(link, "utf8").slice(7).trim()));
    const back = join(own, "gitdir");
    if (isWithin(this.project, own) || !existsSync(back)) return [];
    return real(resolve(own, readFileSync(back, "utf8").trim())) === link
      ? [resolve(own, "../..")]
      : [];
  }
}
