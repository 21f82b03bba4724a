// Every file that an agent sends passes here. What is checked is the copy that is sent, so nothing
// can change between the two. Refusals are thrown, in words for the agent.

import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { rethrow } from "../../../core/domain/index.ts";
import type { Address, Run } from "../../../core/kernel/index.ts";
import type { ToolCall } from "../../../core/ports/agent.ts";
import { seesPrivate } from "../../../core/ports/audience.ts";
import {
  expandHome,
  isInside,
  mayBeInside,
  realPath,
  resolvePath,
} from "../../../core/system/paths.ts";
import type { ChatBase } from "../base.ts";
import { search } from "./contents.ts";
import { safeName } from "./names.ts";
import { pictureIn } from "./picture.ts";
import type { FileStore } from "./store.ts";
import { wording } from "./wording.ts";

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
  readonly #base: ChatBase;
  readonly #store: FileStore;

  constructor(base: ChatBase, store: FileStore) {
    this.#base = base;
    this.#store = store;
  }

  /** For the tool, during the run's turn. */
  async send(parcel: Parcel, run: Run | undefined): Promise<string> {
    const { runs, people } = this.#base;
    const to = run?.to ?? people.ownerChat();
    const isAgents = run?.kind === "agent";
    const path = await this.#admit(parcel.path, run, to, !isAgents && run?.sandbox === true);
    const isFromHome = expandHome(parcel.path) !== parcel.path;
    const asNamed = isFromHome && !run?.place ? path : parcel.path;
    const reading = isAgents ? runs.runner.readFile(run.id, asNamed) : readFile(path);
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
    const { home } = this.#base;
    const directory = realPath(run?.directory ?? home.workspace);
    const asWritten = resolvePath(directory, given);
    const path = realPath(asWritten);
    const isDownload = isInside(
      run ? this.#store.downloadsOf(run.conversation ?? "") : this.#store.root,
      path,
    );

    const isLimited = run && (confined || run.trust !== "owner" || run.permissions === "read");
    if (isLimited) {
      if (!isDownload && !isInside(directory, path)) {
        throw new Error("This run may send only files of its project. Put the file there first.");
      }
    }
    if (run && (isLimited || !seesPrivate(run))) {
      const isWithheld =
        (await this.#isGuarded(run, asWritten)) || (await this.#isGuarded(run, path));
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

  /** Whether a guard would keep this run from reading the file unasked. */
  async #isGuarded(run: Run, path: string): Promise<boolean> {
    const about = { id: "", input: { file_path: path }, summary: path, detail: path };
    const call: ToolCall = { ...about, tool: "Read", kind: "read", paths: [path] };
    const guardings = await this.#base.runs.hooks.guard.failing(rethrow).gather(run, call);
    return guardings.some(({ decision }) => decision !== "allow");
  }

  #weigh(name: string, bytes: number, to: Address): void {
    const limit = Math.min(
      this.#base.channels.get(to.channel)?.uploadBytes ?? Infinity,
      MOST_BYTES,
    );
    if (limit === 0) throw new Error(`${to.channel} takes no files. Say what it holds instead.`);
    if (bytes <= limit) return;
    throw new Error(
      `${name} has ${megabytes(bytes)}, and the limit for ${to.channel} is ${megabytes(limit)}. Compress or split it.`,
    );
  }

  async #post(parcel: Parcel, content: Buffer, run: Run | undefined, to: Address): Promise<string> {
    const { kernel, people, secrets } = this.#base;
    const name = safeName(secrets.mask(parcel.name || basename(parcel.path)));
    if (content.length === 0) throw new Error(`${name} is empty.`);
    this.#weigh(name, content.length, to);
    const finding = await search(content, secrets.holds);
    if (finding === "secret") {
      throw new Error(`${name} holds one of Spotter's secrets, so it is not sent. Leave that out.`);
    }
    if (finding === "too large") {
      throw new Error(`${name} unpacks to more than can be checked for secrets. Split it.`);
    }
    const bytes = isUtf8(content) ? Buffer.from(secrets.mask(content.toString())) : content;
    const isMasked = !bytes.equals(content);

    const sent = (run ? kernel.outbox.of(run.id) : []).flatMap(({ message }) => message.file ?? []);
    for (const { path } of sent) {
      const earlier = path && (await readFile(path).catch(() => undefined)); // It may be swept.
      if (earlier && bytes.equals(earlier) && basename(path) === name) return "Already sent.";
    }
    if (sent.length >= MOST_FILES) {
      throw new Error(`A run may send ${MOST_FILES} files. Put the rest into an archive.`);
    }
    const path = await this.#store.put(join(this.#store.root, "out"), randomUUID(), name, bytes);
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
