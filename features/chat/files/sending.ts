// Every file that an agent sends passes here. What is checked is the copy that is sent, so nothing
// can change between the two. Refusals are thrown, in words for the agent.

import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import type { Address, Kernel, Run } from "../../../core/kernel/index.ts";
import { seesPrivate } from "../../../core/ports/audience.ts";
import type { Channel } from "../../../core/ports/channel.ts";
import type { Home } from "../../../core/ports/home.ts";
import type { People } from "../../../core/ports/people.ts";
import type { Runner } from "../../../core/ports/runner.ts";
import { isInside, mayBeInside, realPath } from "../../../core/system/paths.ts";
import { search } from "./contents.ts";
import { safeName } from "./names.ts";
import { pictureIn } from "./picture.ts";
import type { Store } from "./store.ts";
import { wording } from "./wording.ts";

export interface SendingNeeds {
  kernel: Kernel;
  store: Store;
  home: Pick<Home, "envFile" | "state" | "logFile" | "source" | "workspace">;
  people: Pick<People, "ownerChat" | "ownerLanguage">;
  runner: Pick<Runner, "readFile">;
  channel(name: string): Pick<Channel, "uploadBytes"> | undefined;
  /** Whether another feature would keep this run from reading the file unasked. */
  isGuarded(run: Run, path: string): Promise<boolean>;
  holdsSecret(text: string): boolean;
  mask(text: string): string;
}

export interface Parcel {
  path: string;
  caption?: string;
  name?: string;
}

const MEGABYTE = 1024 * 1024;
/** Also where the service takes more: the file is held in memory while it is checked. */
const MOST_BYTES = 200 * MEGABYTE;
const MOST_FILES = 30;

const megabytes = (bytes: number): string => `${Number((bytes / MEGABYTE).toFixed(1))} MB`;

export class Sending {
  readonly #needs: SendingNeeds;

  constructor(needs: SendingNeeds) {
    this.#needs = needs;
  }

  /** For the tool, during the run's turn. */
  async send(parcel: Parcel, run: Run | undefined): Promise<string> {
    const { runner, people } = this.#needs;
    const to = run?.to ?? people.ownerChat();
    const isAgents = run?.kind === "agent";
    const path = await this.#admit(parcel.path, run, to, !isAgents && run?.sandbox === true);
    const asNamed = parcel.path.startsWith("~/") && !run?.place ? path : parcel.path;
    const reading = isAgents ? runner.readFile(run.id, asNamed) : readFile(path);
    const bytes = await reading.catch((error: NodeJS.ErrnoException) => {
      throw error.code === "ENOENT" ? new Error(`There is no file at ${path}.`) : error;
    });
    return this.#post(parcel, Buffer.from(bytes), run, to);
  }

  /** For a picture that an answer names, once the turn is over and its place is out of reach. */
  async show(path: string, run: Run, to: Address): Promise<void> {
    const bytes = await readFile(await this.#admit(path, run, to, run.sandbox === true));
    if (pictureIn(bytes)) await this.#post({ path }, bytes, run, to);
  }

  /** The file's real path on this machine, if the run may send it. */
  async #admit(
    given: string,
    run: Run | undefined,
    to: Address,
    confined: boolean,
  ): Promise<string> {
    const { home, store, isGuarded } = this.#needs;
    const directory = realPath(run?.directory ?? home.workspace);
    const asWritten = resolve(directory, given.replace(/^~(?=\/)/, homedir()));
    const path = realPath(asWritten);
    const isDownload = isInside(run ? store.shelfOf(run.conversation ?? "") : store.root, path);

    const isLimited = run && (confined || run.trust !== "owner" || run.permissions === "read");
    if (isLimited) {
      if (!isDownload && !isInside(directory, path)) {
        throw new Error("This run may send only files of its project. Put the file there first.");
      }
    }
    if (run && (isLimited || !seesPrivate(run))) {
      const isWithheld = (await isGuarded(run, asWritten)) || (await isGuarded(run, path));
      if (isWithheld) throw new Error(`This run may not send ${given}.`);
    }
    const state = realPath(home.state);
    const isWork = directory !== state && isInside(state, directory) && isInside(directory, path);
    const isState = mayBeInside(state, path) && !isWork && !isDownload;
    const isSettings = [home.envFile, join(home.source, ".env")].some((it) =>
      mayBeInside(it, path),
    );
    const isLog = isInside(dirname(home.logFile), path) && (!run || seesPrivate(run));
    if (isSettings || (isState && !isLog)) {
      throw new Error(`${given} is part of Spotter's settings or state, which are never sent.`);
    }
    // A missing file is reported when it is read, and another machine weighs its own.
    const found = run?.place ? undefined : await stat(path).catch(() => undefined);
    if (found && !found.isFile()) {
      throw new Error(`${given} is not a file. To send a folder, make an archive of it.`);
    }
    this.#weigh(given, found?.size ?? 0, to);
    return path;
  }

  #weigh(name: string, bytes: number, to: Address): void {
    const limit = Math.min(this.#needs.channel(to.channel)?.uploadBytes ?? Infinity, MOST_BYTES);
    if (limit === 0) throw new Error(`${to.channel} takes no files. Say what it holds instead.`);
    if (bytes <= limit) return;
    throw new Error(
      `${name} has ${megabytes(bytes)}, and the limit for ${to.channel} is ${megabytes(limit)}. Compress or split it.`,
    );
  }

  async #post(parcel: Parcel, content: Buffer, run: Run | undefined, to: Address): Promise<string> {
    const { kernel, store, people, holdsSecret, mask } = this.#needs;
    const name = safeName(mask(parcel.name || basename(parcel.path)));
    if (content.length === 0) throw new Error(`${name} is empty.`);
    this.#weigh(name, content.length, to);
    const finding = await search(content, holdsSecret);
    if (finding === "secret") {
      throw new Error(`${name} holds one of Spotter's secrets, so it is not sent. Leave that out.`);
    }
    if (finding === "too large") {
      throw new Error(`${name} unpacks to more than can be checked for secrets. Split it.`);
    }
    const bytes = isUtf8(content) ? Buffer.from(mask(content.toString())) : content;
    const isMasked = !bytes.equals(content);

    const sent = (run ? kernel.outbox.of(run.id) : []).flatMap(({ message }) => message.file ?? []);
    for (const { path } of sent) {
      const earlier = path && (await readFile(path).catch(() => undefined)); // It may be swept.
      if (earlier && bytes.equals(earlier) && basename(path) === name) return "Already sent.";
    }
    if (sent.length >= MOST_FILES) {
      throw new Error(`A run may send ${MOST_FILES} files. Put the rest into an archive.`);
    }
    const path = await store.put(join(store.root, "out"), randomUUID(), name, bytes);
    const words = wording[run?.language ?? people.ownerLanguage()];
    kernel.outbox.post({
      to,
      message: {
        text: parcel.caption ?? "",
        footer: isMasked ? words.masked : undefined,
        file: { name, kind: pictureIn(bytes) ? "picture" : "file", path },
      },
      run: run?.id,
      silent: run !== undefined,
      unprompted: run !== undefined && run.priority !== "person",
    });
    return isMasked ? `Sent ${name}. ${wording.en.masked}` : `Sent ${name}.`;
  }
}
