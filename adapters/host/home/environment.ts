// The settings in force. A slip in `.env` cannot keep a gateway down that once ran: it goes on
// with the last good values, and says so.

import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "../../../core/ports/home.ts";
import { joinReasons, type Reason } from "../../../core/ports/reason.ts";
import { type Environment, SettingsError } from "../../../core/ports/settings.ts";
import { sha256 } from "../../../core/system/hash.ts";
import { isStalled, readCheckoutFile } from "./checkout-file.ts";
import { readEnvFile, writePrivately } from "./files.ts";

interface Sources {
  environment: Environment;
  /** The files' values, also those that the process's environment overrides. */
  fromFiles: Record<string, string>;
}
export type Loaded = Sources & { problems: Reason[] };
export type Settled = Sources & { warning?: Reason; unproven?: Unproven };

/** Settings that are valid, but not yet known to work. */
interface Unproven {
  /** The last good ones. */
  earlier?: Environment;
  /** Makes these the last good ones. */
  keep(): void;
  /** The next start, and only that one, uses the last good ones. False if that cannot be noted. */
  reject(fault: Reason): boolean;
}

interface GoodCopy {
  fingerprint: string;
  fromFiles: Record<string, string>;
}

const GOOD_COPY = "good-settings.json";
const USING_GOOD_COPY: Reason = {
  reason: "No change to .env is in force: Spotter is using the last good settings.",
  reasonZh: ".env 的改动都没有生效：Spotter 仍在用上次可用的设置。",
};
/** Variables that differ from one start to the next, and are nobody's setting. */
const PASSING = /^(_|(OLD)?PWD|SHLVL|INVOCATION_ID|JOURNAL_STREAM|(SSH|XDG|SYSTEMD|TERM|TMUX).*)$/;

function combine(fromFiles: Record<string, string>, processEnv: Environment): Sources {
  const set = Object.entries(processEnv).filter(([, value]) => value !== undefined);
  return { environment: { ...fromFiles, ...Object.fromEntries(set) }, fromFiles };
}

/** The process's environment wins over the home's `.env`, and that over the checkout's. */
export function loadEnvironment(home: Home, processEnv: Environment): Loaded {
  const checkout = home.source === home.root ? [] : [readCheckoutFile(home.source)];
  const files = [...checkout, readEnvFile(home.envFile)];
  const filled = files.flatMap(({ values }) => Object.entries(values)).filter(([, value]) => value);
  const problems = files.flatMap((file) => file.problems);
  return { ...combine(Object.fromEntries(filled), processEnv), problems };
}

/** `validate` throws a SettingsError. It is skipped for what it has already passed. */
export async function settleEnvironment(
  home: Home,
  processEnv: Environment,
  validate: (environment: Environment) => Promise<void>,
): Promise<Settled> {
  const { problems, ...current } = loadEnvironment(home, processEnv);
  const copyFile = join(home.state, GOOD_COPY);
  const rejectedFile = join(home.state, "rejected-settings.json");
  const good = readGoodCopy(home.state);
  const fingerprint = fingerprintOf(home, current);
  // A save that failed leaves this, and the copy is then all that remains of the credentials.
  const isEmptied = statSync(home.envFile, { throwIfNoEntry: false })?.size === 0;
  if (isEmptied && Object.keys(good?.fromFiles ?? {}).some((it) => !(it in current.fromFiles))) {
    problems.push({
      reason: `${home.envFile} is empty. Its values are in ${copyFile}. To drop them, delete .env.`,
      reasonZh: `${home.envFile} 是空的。原有的值在 ${copyFile} 里。若确实不要了，请删除 .env。`,
    });
  }
  if (problems.length === 0 && good?.fingerprint === fingerprint) return current;

  const faultsOf = async (environment: Environment): Promise<Reason[]> => {
    try {
      await validate(environment);
      return [];
    } catch (error) {
      if (error instanceof SettingsError) return [error];
      throw error;
    }
  };
  const rejection = takeRejection(rejectedFile, fingerprint);
  const invalid = await faultsOf(current.environment);
  const faults = [...problems, ...rejection, ...invalid];
  const earlier = good && combine(good.fromFiles, processEnv);
  if (faults.length === 0) {
    const unproven = {
      earlier: earlier?.environment,
      keep: () => void save(copyFile, { fingerprint, fromFiles: current.fromFiles }),
      reject: (fault: Reason) => save(rejectedFile, { fingerprint, fault }),
    };
    return { ...current, unproven };
  }
  // A copy with nothing in it would start a gateway that no chat can reach.
  const isUsable = earlier && Object.keys(earlier.fromFiles).length > 0;
  if (isUsable && (await faultsOf(earlier.environment)).length === 0) {
    return { ...earlier, warning: joinReasons([USING_GOOD_COPY, ...faults]) };
  }
  // A file that does not open is no slip in what was read.
  const excused = isStalled(home.source) ? 1 : 0;
  if (problems.length + invalid.length > excused) throw new SettingsError(joinReasons(faults));
  return { ...current, warning: joinReasons(faults) };
}

function save(file: string, content: object): boolean {
  try {
    writePrivately(file, JSON.stringify(content));
    return true;
  } catch {
    return false; // A full disk must not stop a gateway; the next start tries again.
  }
}

/** Read once, since what refused the settings may have been mended at the service's end. */
function takeRejection(file: string, current: string): Reason[] {
  try {
    const { fingerprint, fault } = JSON.parse(readFileSync(file, "utf8"));
    rmSync(file);
    return fingerprint === current ? [fault] : [];
  } catch {
    return []; // There is none, or none that can be used.
  }
}

function fingerprintOf(home: Home, { environment, fromFiles }: Sources): string {
  const built = statSync(join(home.program, "dist", "gateway.js"), { throwIfNoEntry: false });
  const lasting = Object.entries(environment).filter(([name]) => !PASSING.test(name));
  const facts = [home.program, built?.mtimeMs, built?.size, lasting.sort(), fromFiles];
  return sha256(JSON.stringify(facts));
}

export function readGoodCopy(state: string): GoodCopy | undefined {
  try {
    const copy = JSON.parse(readFileSync(join(state, GOOD_COPY), "utf8")) as GoodCopy;
    return Object.values(copy.fromFiles).every((it) => typeof it === "string") ? copy : undefined;
  } catch {
    return undefined; // A missing or damaged copy is no copy; the next good start writes one.
  }
}
