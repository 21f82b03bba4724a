// Keeps exactly one gateway running for a home. A release on probation that fails, hangs or
// crashes twice gives way to the last good one; the last good one is started again for ever.
import { adopt, type Start } from "./adopt.ts";
import { begin, type Death, type Life } from "./life.ts";
import { takeHome, writeHolders } from "./lock.ts";
import { fs, path } from "./node.ts";
import { followNodeUpgrades } from "./node-path.ts";
import { promoted, type Report, rolledBack, type State, writeState } from "./state.ts";

const BAD_SETTINGS = 2;
const HOME_TAKEN = 3;
const TRIAL_STARTS = 2;
const CLEAN_STOP = 20_000;
const TRIAL_STOP = 5000;
const FAILED_STOP = 2000;
const STEADY = 60_000;
const LONGEST_WAIT = 30_000;

/** Exits the process. It throws only before it has started anything. */
export async function supervise(start: Start, once: boolean): Promise<never> {
  // A terminal that has gone away is no reason to stop serving.
  process.stderr.on("error", () => {});
  followNodeUpgrades();
  // launchd starts a job again after any code but 0, and another start mends no setting.
  const refusal = process.env.UNDER_LAUNCHD ? 0 : BAD_SETTINGS;
  delete process.env.UNDER_LAUNCHD;
  try {
    fs.mkdirSync(path.join(start.home, "state"), { recursive: true, mode: 0o700 });
    const other = await takeHome(start.home);
    if (other) leave(1, `Spotter is already running in ${start.home} (process ${other}).`);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    leave(
      refusal,
      `Cannot write in ${start.home} (${code}). Set SPOTTER_HOME to a folder of your own.`,
    );
  }
  const code = await new Supervisor(start.home, adopt(start)).run(once);
  process.exit(code === BAD_SETTINGS ? refusal : code);
}

function leave(code: number, words: string): never {
  process.stderr.write(`${words}\n`);
  process.exit(code);
}

class Supervisor {
  readonly #home: string;
  readonly #releases: string;
  #state: State;
  #life: Life | undefined;
  /** The gateway was told to stop, so its end is no crash. */
  #expected = false;
  #stopping = false;
  #deadline: NodeJS.Timeout | undefined;
  #wake = (): void => {};

  constructor(home: string, state: State) {
    this.#home = home;
    this.#releases = path.join(home, "releases");
    this.#state = state;
  }

  /** `once` is a trial start: nothing is started again, and it ends when its stdin does. */
  async run(once: boolean): Promise<number> {
    const stop = (): void => {
      this.#stopping = true;
      this.#end(once ? TRIAL_STOP : CLEAN_STOP);
    };
    for (const name of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(name, stop);
    if (once) process.stdin.on("end", stop).resume();
    process.on("SIGUSR2", () => this.#rollBack());
    if ((this.#state.trial?.starts ?? 0) >= TRIAL_STARTS) {
      this.#rollBack("Spotter was killed twice while it ran.");
    }
    let crashes = 0;
    let refused: State | undefined;
    while (!this.#stopping) {
      const [before, began] = [this.#state, Date.now()];
      const { code, cause, hung } = await this.#live();
      const { trial } = this.#state;
      if (this.#expected || code === HOME_TAKEN) {
        if (trial) this.#save({ ...this.#state, trial: { ...trial, starts: 0 } });
        if (!this.#expected) return 1;
      } else if (trial) {
        const isFinal = hung || code === BAD_SETTINGS || trial.starts >= TRIAL_STARTS;
        if (code === BAD_SETTINGS) refused = before;
        if (isFinal) this.#rollBack(cause);
      } else if (code === BAD_SETTINGS) {
        // The good release refuses them too, so the new one was not at fault.
        if (refused) {
          this.#log("That release cannot start either, so the rollback is undone.", cause);
          this.#save(refused);
        }
        return BAD_SETTINGS;
      } else if (once) {
        this.#log("The gateway ended unasked.", cause);
        return 1;
      } else {
        crashes = Date.now() - began > STEADY ? 0 : crashes + 1;
        this.#log("The gateway ended unasked, and is started again.", cause);
        await this.#rest(Math.min(50 * 2 ** crashes, LONGEST_WAIT));
      }
      if (!before.trial) refused = undefined;
    }
    return 0;
  }

  async #live(): Promise<Death> {
    const { trial, good } = this.#state;
    this.#save({ ...this.#state, trial: trial && { ...trial, starts: trial.starts + 1 } });
    const pulse = Number(process.env.SPOTTER_PULSE_MS) || 10_000;
    const release = path.join(this.#releases, trial?.release ?? good);
    const life = begin(release, pulse, (report) => this.#hear(report));
    [this.#life, this.#expected] = [life, false];
    this.#note(life.pid);
    if (trial) {
      const late = `It answered no message within ${trial.patience / 1000} s of starting.`;
      this.#deadline = setTimeout(() => this.#rollBack(late), trial.patience);
    }
    const death = await life.ended;
    clearTimeout(this.#deadline);
    this.#life = undefined;
    return death;
  }

  #hear(report: Report): void {
    if (this.#expected) return;
    switch (report.type) {
      case "alive":
        break;
      case "busy":
        this.#deadline?.refresh();
        break;
      case "answers":
        clearTimeout(this.#deadline);
        break;
      case "passed":
        clearTimeout(this.#deadline);
        this.#save(promoted(this.#state));
        break;
      case "failed":
        if (this.#state.trial) this.#rollBack(report.reason);
        break;
      case "rollback":
        this.#rollBack();
        break;
      case "swap": {
        const { release, patience } = report;
        this.#save({ ...this.#state, trial: { release, patience, starts: 0 } });
        this.#end(CLEAN_STOP);
        break;
      }
      case "restart":
        this.#end(CLEAN_STOP);
    }
  }

  #rollBack(reason?: string): void {
    const state = rolledBack(this.#state, reason);
    if (!state) return;
    this.#log(`Rolled back to release ${state.good}.`, reason ?? "It was asked for.");
    this.#save(state);
    this.#end(reason ? FAILED_STOP : CLEAN_STOP);
  }

  #end(grace: number): void {
    this.#expected = true;
    clearTimeout(this.#deadline);
    this.#life?.stop(grace);
    this.#wake();
  }

  #rest(milliseconds: number): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
      setTimeout(resolve, milliseconds);
    });
  }

  #save(state: State): void {
    this.#state = state;
    this.#write(() => writeState(this.#releases, state));
  }

  #note(gateway: number | undefined): void {
    this.#write(() => writeHolders(this.#home, gateway));
  }

  /** In the gateway's log and format, where `spotter status` and `spotter logs` look. */
  #log(words: string, cause: string): void {
    // What it wrote to stderr has not been masked, so only how it ended goes in.
    const message = `${words} ${cause.split("\n")[0]}`;
    const line = JSON.stringify({ time: new Date().toISOString(), level: "error", message });
    const logs = path.join(this.#home, "state", "logs");
    process.stderr.write(`${message}\n`);
    this.#write(() => {
      fs.mkdirSync(logs, { recursive: true });
      fs.appendFileSync(path.join(logs, "gateway.log"), `${line}\n`, { mode: 0o600 });
    });
  }

  /** A full disk must not end the one process that brings the gateway back. */
  #write(write: () => void): void {
    try {
      write();
    } catch (error) {
      process.stderr.write(`The supervisor cannot write: ${(error as Error).message}\n`);
    }
  }
}
