// Recognition on this machine. The listener starts with the first recording, takes one at a time,
// and is ended when idle. It also ends by itself when the gateway does.
import { type ChildProcess, fork } from "node:child_process";
import { dirname, join } from "node:path";
import type { Environment } from "../../../core/ports/settings.ts";
import { createLock } from "../../../core/system/lock.ts";
import type { Installation } from "./folder.ts";

export interface LocalNeeds {
  installation: Installation;
  /** The folder with `dist/`. */
  program: string;
  env: Environment;
  idleMs: number;
}

export class Local {
  readonly #needs: LocalNeeds;
  #child: ChildProcess | undefined;
  #stderr = "";
  readonly #lock = createLock();
  #idle: NodeJS.Timeout | undefined;

  constructor(needs: LocalNeeds) {
    this.#needs = needs;
  }

  recognise(samples: Float32Array, signal: AbortSignal): Promise<string> {
    return this.#lock(() => this.#ask(samples, signal));
  }

  close(): void {
    clearTimeout(this.#idle);
    this.#child?.kill("SIGKILL");
    this.#child = undefined;
  }

  async #ask(samples: Float32Array, signal: AbortSignal): Promise<string> {
    signal.throwIfAborted();
    clearTimeout(this.#idle);
    const child = this.#child?.connected ? this.#child : this.#start();
    const abandon = (): void => this.close();
    signal.addEventListener("abort", abandon);
    try {
      return await new Promise<string>((resolve, reject) => {
        child.on("message", resolve).on("error", reject);
        child.on("close", () => reject(this.#failure()));
        child.send(samples, () => {}); // If it is gone, `close` says why.
      });
    } finally {
      signal.removeEventListener("abort", abandon);
      child.removeAllListeners("message").removeAllListeners("close").removeAllListeners("error");
      this.#idle = setTimeout(abandon, this.#needs.idleMs).unref();
    }
  }

  #start(): ChildProcess {
    const { installation, program, env } = this.#needs;
    const { engine, model, tokens } = installation;
    const libraries = join(dirname(engine), `sherpa-onnx-${process.platform}-${process.arch}`);
    this.#stderr = "";
    this.#child = fork(join(program, "dist", "listener.js"), [engine, model, tokens], {
      env: { ...env, LD_LIBRARY_PATH: libraries, DYLD_LIBRARY_PATH: libraries },
      execArgv: [],
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    this.#child.stderr?.on("data", (data) => {
      this.#stderr = `${this.#stderr}${data}`.slice(-4000);
    });
    return this.#child;
  }

  #failure(): Error {
    const lines = this.#stderr.trim().split("\n");
    const cause = lines.find((line) => /^\w*Error\b/.test(line)) ?? lines.at(-1)?.trim();
    return new Error(
      `The engine stopped (${cause?.slice(0, 300) || "no reason given"}). Run spotter voice install again.`,
    );
  }
}
