// One session with `codex app-server`. In its sandbox, Codex asks only to leave it. Without one it
// is told to ask before every command and edit, and Spotter's permissions answer.
import { readFile } from "node:fs/promises";
import type { AgentSpec, Prompt } from "../../../core/ports/agent.ts";
import { type Log, reasonOf } from "../../../core/ports/log.ts";
import type { Environment } from "../../../core/ports/settings.ts";
import { sha256 } from "../../../core/system/hash.ts";
import { briefing, withSkill } from "../briefing.ts";
import { AgentRefusal, type Dialogue, type Turn } from "../hosting.ts";
import { pictureType } from "../pictures.ts";
import type { Program } from "../program.ts";
import type { End } from "../turn-events.ts";
import { isOlder, OLDEST, versionIn } from "../versions.ts";
import { CodexLink } from "./link.ts";
import { isStricter, profileOf, type UserConfig } from "./sandbox.ts";
import { CodexTurn } from "./turn.ts";
import { INSTALL, wording } from "./wording.ts";

interface Opened {
  thread: { id: string };
  model: string;
  cwd: string;
}

const SANDBOXED = { approvalPolicy: "on-request", permissions: "spotter" };
const ASKING = { approvalPolicy: "untrusted", sandbox: "danger-full-access" };
const LOST = /no rollout found|not found|invalid (thread|session) id/i;

export class CodexDialogue implements Dialogue {
  readonly endsOnStop = true;
  readonly greeted: Promise<void>;
  readonly #link: CodexLink;
  #thread: { id: string; model: string } | undefined;
  #isSandboxed = false;
  #turn: CodexTurn | undefined;

  constructor(
    private readonly spec: AgentSpec,
    program: Program,
    private readonly log: Log,
    /** By thread, a digest of the instructions that it was last given. */
    private readonly told: Map<string, string>,
    private readonly machine: { environment: Environment; programs: string[] },
  ) {
    this.#link = new CodexLink(program, {
      notice: (notice) => this.#turn?.notice(notice),
      answer: async (request) => this.#turn?.answer(request) ?? Promise.reject("The turn is over."),
    });
    const clientInfo = { name: "spotter", title: "Spotter", version: "1" };
    this.greeted = this.#link
      .request<{ userAgent?: string }>("initialize", {
        clientInfo,
        capabilities: { experimentalApi: true },
      })
      .then(({ userAgent = "" }) => {
        const version = versionIn(userAgent);
        if (!isOlder(version, OLDEST.codex)) return this.#link.send({ method: "initialized" });
        const message = `${wording.en.tooOld(`Codex ${version}`)}\nOn the computer, run: ${INSTALL}`;
        throw new AgentRefusal({ kind: "unavailable", message });
      });
  }

  async play(prompt: Prompt, turn: Turn): Promise<End> {
    this.#thread ??= await this.#open();
    const { id: threadId, model } = this.#thread;
    const input = await this.#input(prompt);
    if (turn.signal.aborted) return {};
    const tell = async (text: string): Promise<void> => {
      const params = {
        threadId,
        input: [{ type: "text", text }],
        expectedTurnId: await mine.started,
      };
      await this.#link.request("turn/steer", params);
    };
    const mine: CodexTurn = new CodexTurn(
      this.spec,
      this.#thread,
      turn,
      this.#isSandboxed ? { tell } : undefined,
    );
    this.#turn = mine;
    const interrupt = (): void =>
      void mine.started.then((turnId) => this.#try("turn/interrupt", { threadId, turnId }));
    turn.signal.addEventListener("abort", interrupt);
    try {
      if (/^\/compact\b/.test(prompt.text)) {
        await this.#link.request("thread/compact/start", { threadId });
      } else await this.#link.request("turn/start", { threadId, input });
      turn.events.push({ type: "session", id: threadId, model });
      return await Promise.race([mine.ended, this.#link.broken]);
    } finally {
      turn.signal.removeEventListener("abort", interrupt);
      this.#turn = undefined;
    }
  }

  steer(prompt: Prompt): void {
    const turn = this.#turn;
    if (!turn || turn.steered.has(prompt.id) || prompt.images?.length) return;
    turn.steered.add(prompt.id);
    const input = [{ type: "text", text: prompt.text }];
    const params = { threadId: this.#thread?.id, clientUserMessageId: prompt.id, input };
    void turn.started.then((id) => this.#try("turn/steer", { ...params, expectedTurnId: id }));
  }

  /** For requests that come too late if the turn has just ended. */
  #try(method: string, params: object): void {
    this.#link
      .request(method, params)
      .catch((error) => this.log.debug(`Codex refused ${method}`, { error: reasonOf(error) }));
  }

  async #open(): Promise<{ id: string; model: string }> {
    const { session, model, tools, permissions, mcpServers = {} } = this.spec;
    const servers = Object.entries(mcpServers).map(([name, it]) => [`mcp_servers.${name}`, it]);
    const text = await briefing(this.spec);
    const profile = await this.#profile();
    this.#isSandboxed = profile !== undefined;
    const shared = {
      model,
      ...(profile ? SANDBOXED : ASKING),
      approvalsReviewer: "user",
      developerInstructions: text,
      config: {
        ...Object.fromEntries(servers),
        ...profile,
        ...Object.fromEntries(this.#variables()),
        // A login shell would replace the PATH on which `spotter` is found.
        allow_login_shell: false,
        "features.unbounded_connection_retries": false,
        // Codex never asks about a search, and its words could carry what the run has read.
        ...(permissions === "read" && { web_search: "disabled" }),
      },
    };
    const functions = tools.list().map((tool) => ({ type: "function", ...tool }));
    const own = { type: "namespace", name: "spotter", description: "Spotter", tools: functions };
    const dynamicTools = functions.length > 0 ? [own] : [];
    const resumed = session.state === "new" ? undefined : await this.#resume(shared);
    const opened =
      resumed ?? (await this.#link.request<Opened>("thread/start", { ...shared, dynamicTools }));
    const threadId = opened.thread.id;
    if (!this.spec.place.sharesFiles) this.spec.directory = opened.cwd;
    const digest = sha256(text);
    // A resumed thread goes on with the instructions that it began with.
    if (resumed && text && this.told.get(threadId) !== digest) {
      const items = [
        { type: "message", role: "developer", content: [{ type: "input_text", text }] },
      ];
      await this.#link.request("thread/inject_items", { threadId, items });
    }
    this.told.set(threadId, digest);
    return { id: threadId, model: opened.model };
  }

  async #profile(): Promise<object | undefined> {
    const { scope, directory: cwd } = this.spec;
    if (!scope?.sandboxed) return undefined;
    const { config } = await this.#link.request<{ config: UserConfig }>("config/read", { cwd });
    const { environment, programs } = this.machine;
    return isStricter(config) ? undefined : profileOf(this.spec, scope, environment, programs);
  }

  /** Settings may filter a command's environment, and without the token it would act as the owner. */
  #variables(): [setting: string, value: string][] {
    const { env, place } = this.spec;
    // Every other place sets a PATH of its own.
    const isHere = place.sharesFiles && !place.confines;
    return Object.entries(env)
      .filter(([name]) => name.startsWith("SPOTTER_") || (name === "PATH" && isHere))
      .map(([name, value]) => [`shell_environment_policy.set.${name}`, value]);
  }

  async #resume(shared: object): Promise<Opened | undefined> {
    const { id: threadId, state } = this.spec.session;
    try {
      const cwd = this.spec.place.sharesFiles ? this.spec.directory : undefined;
      const params = { ...shared, threadId, cwd, excludeTurns: true };
      return await this.#link.request<Opened>("thread/resume", params);
    } catch (error) {
      if (!(error instanceof AgentRefusal && LOST.test(error.message))) throw error;
      if (state === "saved")
        throw new AgentRefusal({ kind: "session_lost", message: error.message });
      return undefined;
    }
  }

  /** Pictures travel in the message, since Codex may be on another machine. */
  async #input({ text, images = [] }: Prompt): Promise<object[]> {
    const pictures = (await Promise.all(images.map((path) => readFile(path)))).map((bytes) => ({
      type: "image",
      url: `data:${pictureType(bytes)};base64,${bytes.toString("base64")}`,
    }));
    return [{ type: "text", text: await withSkill(this.spec, text) }, ...pictures];
  }
}
