// Other machines, through the user's own ssh with its keys and configuration. A host's limit counts
// its agent processes over all profiles, and a session goes only to the host that holds it.
import { EventEmitter, once } from "node:events";
import { reasonOf } from "../../../core/ports/log.ts";
import type { Place, PlaceSetting } from "../../../core/ports/place.ts";
import { shellLine } from "../shell.ts";
import { FarPlace, type Near, SILENCE_SECONDS } from "../wrapper/index.ts";

type Setting = Extract<PlaceSetting, { kind: "ssh" }>;
type Host = Setting["hosts"][number];

/** A host that was chosen counts as taken for this long, or until its program starts. */
const RESERVED_MS = 30_000;
const KEEPALIVE_SECONDS = 15;
/** Ssh gives up on a silent link only after the far side has, so that Continue meets no orphan. */
const OPTIONS = [
  "BatchMode=yes",
  "ConnectTimeout=15",
  `ServerAliveInterval=${KEEPALIVE_SECONDS}`,
  `ServerAliveCountMax=${SILENCE_SECONDS / KEEPALIVE_SECONDS + 1}`,
  "ForwardAgent=no",
  "RemoteCommand=none",
  "ClearAllForwardings=yes",
];

interface Seat {
  host: string;
  /** When a reservation lapses. A launched program's seat never does. */
  until: number;
}

export class Hosts {
  private readonly seats = new Set<Seat>();
  private readonly exits = new EventEmitter().setMaxListeners(0);

  constructor(private readonly near: Near) {}

  async choose(setting: Setting, stayAt?: string): Promise<Place | "busy"> {
    if (setting.hosts.length === 0)
      throw new Error("The place has no host. Add one in rules.json.");
    const holder = setting.hosts.filter(({ host }) => host === stayAt);
    const fitting = holder.length > 0 ? holder : setting.hosts;
    const failures: string[] = [];
    for (const host of fitting.toSorted((a, b) => this.load(a) - this.load(b))) {
      if (this.load(host) >= (host.limit ?? Infinity)) continue;
      const seat = { host: host.host, until: performance.now() + RESERVED_MS };
      this.seats.add(seat);
      const far = this.reach(host, setting);
      try {
        // A host that is down has the least load, and would be given every new session.
        if (fitting.length > 1) await far.run("true", []);
        seat.until = performance.now() + RESERVED_MS;
        return this.counted(far, host, seat);
      } catch (error) {
        this.seats.delete(seat);
        failures.push(reasonOf(error));
      }
    }
    if (failures.length === fitting.length) throw new Error(failures.join("\n"));
    return "busy";
  }

  private load({ host }: Host): number {
    for (const seat of this.seats) if (seat.until < performance.now()) this.seats.delete(seat);
    return [...this.seats].filter((seat) => seat.host === host).length;
  }

  private reach({ host }: Host, { options = [], directory }: Setting): FarPlace {
    // Of two values for one option ssh takes the first, so the user's own come before ours.
    const ssh = ["ssh", ...options, "-T", ...OPTIONS.flatMap((it) => ["-o", it]), "--", host];
    return new FarPlace(this.near, {
      name: host,
      directory,
      command: (words) => [...ssh, shellLine(words)],
      advice: `On the computer, this must work without a question: ${shellLine(["ssh", ...options, host, "true"])}`,
    });
  }

  private counted(far: FarPlace, { host, limit = Infinity }: Host, reserved: Seat): Place {
    return {
      name: far.name,
      sharesFiles: false,
      upload: (path, directory) => far.upload(path, directory),
      fetch: (path) => far.fetch(path),
      locate: (directory) => far.locate(directory),
      launch: (launch) => {
        const seat = { host, until: Infinity };
        this.seats.delete(reserved);
        this.seats.add(seat);
        const launched = far.launch(launch, this.admit(seat, limit));
        const exited = launched.exited.finally(() => {
          this.seats.delete(seat);
          this.exits.emit("exit");
        });
        return { ...launched, exited };
      },
    };
  }

  /** An agent that starts a program for each turn comes back without being chosen, and queues. */
  private async admit(seat: Seat, limit: number): Promise<void> {
    const queue = (): Seat[] =>
      [...this.seats].filter(({ host, until }) => host === seat.host && until === Infinity);
    while (queue().indexOf(seat) >= limit) await once(this.exits, "exit");
  }
}
