// Bubblewrap. A program has namespaces of its own and no capability, also when the gateway is root,
// and sees only what its View lists. Nothing that it starts outlives it.
import { randomUUID } from "node:crypto";
import {
  constants,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { open, readlink, realpath } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import type { Home } from "../../../core/ports/home.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import type { Launch, Launched, Place, PlaceSetting } from "../../../core/ports/place.ts";
import type { Environment } from "../../../core/ports/settings.ts";
import { sha256 } from "../../../core/system/hash.ts";
import { expandHome } from "../../../core/system/paths.ts";
import { notStarted } from "../local/index.ts";
import { outputOf } from "../output.ts";
import { filesOf, findProgram, homeOf, withPackagesBeside } from "../programs.ts";
import { connectOffline } from "./offline.ts";
import { Relays } from "./relays.ts";
import { View } from "./view.ts";

type Setting = Extract<PlaceSetting, { kind: "sandbox" }>;

export interface SandboxNeeds {
  local: Place;
  /** Holds a folder for each running sandbox. */
  folder: string;
  environment: Environment;
  home?: Home;
  hidden: string[];
}

/** Where a program sees its sandbox's folder. */
const INSIDE = "/run/spotter";
const NAMESPACES = ["--unshare-all", "--cap-drop", "ALL", "--as-pid-1"];
const FRESH = ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"];
/**
 * As process 1 this shell ignores TERM, so the program has time to save its session; and when it
 * exits, the system ends all that is left.
 */
const FIRST_PROCESS = ["/bin/sh", "-c", '"$@"; exit $?', "sandbox"];
const CERTIFICATES = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR"];
const SECRET_NAME = /SECRET|PASSWORD|PASSWD|CREDENTIAL|TOKEN(_|$)|(KEY|_PASS|_PWD|_PAT|_DSN)$/i;
const WITH_PASSWORD = /:\/\/[^/\s]*:[^/\s]*@/;

export class Sandboxes {
  private works = false;

  constructor(private readonly needs: SandboxNeeds) {}

  /** Why there can be no sandbox, and the fix. Asked anew each time, so a fix needs no restart. */
  async obstacle(): Promise<string | undefined> {
    const { local, environment } = this.needs;
    if (process.platform !== "linux") return "It needs Linux. Use a container as the place.";
    const program = findProgram("bwrap", environment);
    if (!program) return "Install bubblewrap, for example with: sudo apt install bubblewrap";
    if (this.works) return undefined;
    const args = [...NAMESPACES, "--ro-bind", "/", "/", ...FRESH, "/bin/sh", "-c", ":"];
    try {
      await outputOf(local.launch({ program, args, directory: "/" }));
      this.works = true;
      return undefined;
    } catch (error) {
      return `${reasonOf(error)}\nAllow bubblewrap to create user namespaces: see docs/security.md.`;
    }
  }

  async open(setting: Setting): Promise<Place> {
    const obstacle = await this.obstacle();
    if (!obstacle) return new SandboxPlace(this.needs, setting);
    throw new Error(`This work must run in the sandbox, which is not available. ${obstacle}`);
  }
}

/** Serves one session or command, so that what is uploaded for one is seen by no other. */
class SandboxPlace implements Place {
  readonly name = "sandbox";
  readonly sharesFiles = true;
  readonly confines = true;
  /** This machine's paths, by their names in a sandbox's folder. */
  private readonly uploads = new Map<string, string>();
  private readonly running = new Set<string>();
  private last?: { view: View; directory: string };

  constructor(
    private readonly needs: SandboxNeeds,
    private readonly setting: Setting,
  ) {}

  launch(launch: Launch): Launched {
    const folder = join(this.needs.folder, randomUUID());
    let relays: Relays | undefined;
    const clear = (): void => {
      relays?.close();
      this.running.delete(folder);
      rmSync(folder, { recursive: true, force: true });
    };
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      relays = new Relays(folder);
      this.running.add(folder);
      for (const [name, path] of this.uploads) if (existsSync(path)) copy(path, join(folder, name));
      const launched = this.needs.local.launch(this.confine(launch, folder, relays));
      const exited = launched.exited.finally(clear).catch(() => launched.exited); // `reap` clears it.
      return { ...launched, exited };
    } catch (error) {
      clear();
      return notStarted(`The sandbox could not start: ${reasonOf(error)}`);
    }
  }

  async upload(path: string): Promise<string> {
    if (this.last?.view.shows(await realpath(path))) return path;
    const hash = sha256(path, 12);
    const name = join("files", hash, basename(path));
    this.uploads.set(name, path);
    for (const folder of this.running) copy(path, join(folder, name));
    return join(INSIDE, name);
  }

  /** The file is judged once it is open, so that no link can be swapped in between. */
  async fetch(path: string): Promise<Uint8Array> {
    const refusal = new Error(
      `${path} is no file of the project. From the sandbox, copy it into the project first.`,
    );
    const uploaded = [...this.uploads].find(([name]) => join(INSIDE, name) === path)?.[1];
    const flags = constants.O_RDONLY | constants.O_NONBLOCK;
    const file = await open(uploaded ?? resolve(this.last?.directory ?? "/", path), flags).catch(
      () => Promise.reject(refusal), // The true reason would tell which files exist outside.
    );
    try {
      const shown = uploaded ?? this.last?.view.shows(await readlink(`/proc/self/fd/${file.fd}`));
      if (!shown || !(await file.stat()).isFile()) throw refusal;
      return await file.readFile();
    } finally {
      await file.close();
    }
  }

  private confine(launch: Launch, folder: string, relays: Relays): Launch {
    const environment = { ...this.needs.environment, ...launch.env };
    const { program: name, directory } = launch;
    if (!existsSync(directory)) throw new Error(`The directory ${directory} does not exist.`);
    const program = findProgram(name.includes("/") ? resolve(directory, name) : name, environment);
    if (!program) throw new Error(`${name} was not found.`);
    const view = this.view(launch, program, environment);
    this.last = { view, directory };
    writeFileSync(join(folder, "blank"), "");
    const reaches = [...(launch.reaches ?? []), ...(this.setting.reaches ?? [])];
    const offline =
      this.setting.network === false
        ? connectOffline(relays, INSIDE, reaches, environment)
        : undefined;
    const args = [
      ...[...NAMESPACES, ...(offline ? [] : ["--share-net"]), ...FRESH],
      ...["--dir", homeOf(environment), ...view.arguments(join(folder, "blank"))],
      ...["--ro-bind", folder, INSIDE, ...this.offerSpotter(relays, launch)],
      ...["--chdir", directory, "--", ...FIRST_PROCESS, ...(offline?.prefix ?? [])],
      ...[program, ...launch.args],
    ];
    return {
      program: findProgram("bwrap", this.needs.environment) ?? "bwrap",
      args,
      directory,
      env: {
        ...withheld(this.needs.environment, launch),
        ...launch.env,
        ...offline?.env,
        TMPDIR: "/tmp",
      },
    };
  }

  private view(launch: Launch, program: string, environment: Environment): View {
    const { home, hidden } = this.needs;
    const userHome = homeOf(this.needs.environment);
    const paths = (given: string[] = []): string[] =>
      given.map((path) => resolve(launch.directory, expandHome(path, userHome)));
    const node = dirname(process.execPath);
    return new View({
      directory: launch.directory,
      reads: [
        ...filesOf(program),
        ...[
          join(node, "../lib/node_modules"),
          process.execPath,
          join(node, "npm"),
          join(node, "npx"),
        ],
        ...(home ? commandOf(home) : []),
        ...paths(CERTIFICATES.flatMap((name) => environment[name] || [])),
        ...paths(launch.reads),
        ...paths(this.setting.reads),
      ],
      writes: [...paths(launch.writes), ...paths(this.setting.writes)],
      substitutes: launch.substitutes ?? {},
      hidden: [...hidden, ...(home ? secretsOf(home) : [])],
      userHome,
      workspace: home?.workspace,
    });
  }

  /** The `spotter` command finds a relay where the gateway's socket would be. */
  private offerSpotter(relays: Relays, { env }: Launch): string[] {
    const { home } = this.needs;
    if (!home || !env?.SPOTTER_TOKEN) return [];
    relays.toGateway("gateway.sock", home.socket, env.SPOTTER_TOKEN);
    return ["--symlink", join(INSIDE, "gateway.sock"), home.socket];
  }
}

/** Removes the user's own secrets, which hiding their files would leave in plain sight. */
function withheld(environment: Environment, { keeps }: Launch): Environment {
  const isSecret = ([name, value = ""]: [string, string | undefined]): boolean =>
    SECRET_NAME.test(name) || (WITH_PASSWORD.test(value) && !/_proxy$/i.test(name));
  const secrets = Object.entries(environment).filter(isSecret);
  return Object.fromEntries(
    secrets.flatMap(([name]) => (keeps?.test(name) ? [] : [[name, undefined]])),
  );
}

function secretsOf({ root, envFile, rulesFile, socket, source, program }: Home): string[] {
  return [root, envFile, rulesFile, dirname(socket), join(source, ".env"), join(program, ".env")];
}

/** What `spotter` runs from. A new release's packages are still links into the checkout's. */
function commandOf({ root, releases, program }: Home): string[] {
  const own = ["bin", "dist", "node_modules", "package.json"].map((name) => join(program, name));
  const packages = join(program, "node_modules");
  const borrowed = (existsSync(packages) ? readdirSync(packages, { withFileTypes: true }) : [])
    .filter((entry) => entry.isSymbolicLink())
    .map(({ name }) => withPackagesBeside(resolve(packages, readlinkSync(join(packages, name)))));
  return [join(root, "bin"), releases, ...own, ...new Set(borrowed)];
}

function copy(from: string, to: string): void {
  cpSync(realpathSync(from), to, { recursive: true, mode: constants.COPYFILE_FICLONE });
}
