// One session with an ACP agent. It gets no file or terminal from this side: it uses its own.
import { readFile } from "node:fs/promises";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import type { AgentSpec, AgentTools, Prompt } from "../../../core/ports/agent.ts";
import { excerpt, fill } from "../../../core/ports/wording.ts";
import { briefed, briefing, withSkill } from "../briefing.ts";
import { AgentRefusal, type Dialogue, type Turn } from "../hosting.ts";
import { pictureType } from "../pictures.ts";
import type { Program } from "../program.ts";
import stoppedPrompt from "../prompts/stopped.md?raw";
import type { End } from "../turn-events.ts";
import { failureOf } from "./failures.ts";
import { AcpTurn } from "./turn.ts";

type Opened = Pick<acp.NewSessionResponse, "sessionId" | "modes" | "configOptions">;

const QUOTED = 1500;
/** The protocol wants a whole path, and another machine has its `spotter` in a folder of its choice. */
const FAR_SERVER: AgentTools["server"] = {
  command: "/bin/sh",
  args: ["-c", "exec spotter mcp"],
  env: {},
};

export class AcpDialogue implements Dialogue {
  readonly endsOnStop = false;
  readonly greeted: Promise<acp.AgentCapabilities>;
  readonly #agent: acp.ClientContext;
  #session: string | undefined;
  /** The gateway learns the agent's id only once a turn is done, and so is on disk. */
  #knownAs: string;
  #turn: AcpTurn | undefined;
  #isBriefed = false;

  constructor(
    private readonly spec: AgentSpec,
    program: Program,
    private readonly name: string,
    /** The last prompt of a session, if it was stopped: an agent may drop such a turn whole. */
    private readonly stopped: Map<string, string>,
  ) {
    this.#knownAs = spec.session.id;
    const output = Readable.toWeb(program.stdout) as ReadableStream<Uint8Array>;
    this.#agent = acp
      .client({ name: "spotter" })
      // Between turns, updates are the replay of a session that is being loaded.
      .onNotification("session/update", ({ params }) => this.#turn?.update(params.update))
      .onRequest("session/request_permission", async ({ params }) => ({
        outcome: (await this.#turn?.permit(params)) ?? { outcome: "cancelled" },
      }))
      .connect(acp.ndJsonStream(Writable.toWeb(program.stdin), output)).agent;
    const clientInfo = { name: "spotter", version: "1" };
    this.greeted = this.#agent
      .request<acp.InitializeResponse>("initialize", {
        protocolVersion: acp.PROTOCOL_VERSION,
        clientInfo,
      })
      .then(({ agentCapabilities }) => agentCapabilities ?? {});
  }

  async play(prompt: Prompt, turn: Turn): Promise<End> {
    try {
      this.#session ??= await this.#open();
      return await this.#prompt(this.#session, prompt, turn);
    } catch (error) {
      throw error instanceof acp.RequestError
        ? new AgentRefusal(failureOf(error, this.name))
        : error;
    }
  }

  async #prompt(sessionId: string, given: Prompt, turn: Turn): Promise<End> {
    const prompt = await this.#content(given);
    if (turn.signal.aborted) return {};
    const mine = new AcpTurn(this.spec, turn);
    this.#turn = mine;
    const cancel = (): void => {
      this.stopped.set(this.#knownAs, given.text);
      this.#agent.notify("session/cancel", { sessionId }).catch(() => {}); // It is ended instead.
    };
    turn.signal.addEventListener("abort", cancel);
    try {
      const response = await this.#agent.request("session/prompt", { sessionId, prompt });
      if (!turn.signal.aborted) {
        this.stopped.delete(this.#knownAs);
        this.#knownAs = sessionId;
        this.#isBriefed = true;
        turn.events.push({ type: "session", id: sessionId, model: this.spec.model });
      }
      return mine.end(response, this.name);
    } finally {
      turn.signal.removeEventListener("abort", cancel);
      this.#turn = undefined;
    }
  }

  /** The protocol has no system prompt, so each process's first message carries the instructions. */
  async #content({ text, images = [] }: Prompt): Promise<acp.ContentBlock[]> {
    const { spec } = this;
    const sees = (await this.greeted).promptCapabilities?.image;
    const picture = async (path: string): Promise<acp.ContentBlock> => {
      if (!sees) return { type: "text", text: (await spec.place.upload?.(path)) ?? path };
      const bytes = await readFile(path);
      return { type: "image", mimeType: pictureType(bytes), data: bytes.toString("base64") };
    };
    const order = this.stopped.get(this.#knownAs);
    const before = order ? `${fill(stoppedPrompt, { order: excerpt(order, QUOTED) })}\n\n` : "";
    const words = before + (await withSkill(spec, text));
    const instructions = this.#isBriefed ? "" : await briefing(spec);
    const pictures = await Promise.all(images.map(picture));
    return [{ type: "text", text: briefed(instructions, words) }, ...pictures];
  }

  async #open(): Promise<string> {
    const { session, directory, tools, place, mcpServers: others } = this.spec;
    const servers = { ...others, spotter: place.sharesFiles ? tools.server : FAR_SERVER };
    const mcpServers = Object.entries(servers).map(([name, { command, args = [], env = {} }]) => {
      const variables = Object.entries(env).map(([name, value]) => ({ name, value }));
      return { name, command, args, env: variables };
    });
    this.spec.directory = (await place.locate?.(directory)) ?? directory;
    const request = { cwd: this.spec.directory, mcpServers };
    const opened =
      (session.state === "new" ? undefined : await this.#resume(request)) ??
      (await this.#agent.request<acp.NewSessionResponse>("session/new", request));
    await this.#configure(opened);
    return opened.sessionId;
  }

  async #resume(request: acp.NewSessionRequest): Promise<Opened | undefined> {
    const { id: sessionId, state } = this.spec.session;
    const { loadSession, sessionCapabilities } = await this.greeted;
    let message = `${this.name} keeps no sessions.`;
    try {
      const params = { ...request, sessionId };
      if (sessionCapabilities?.resume) {
        return { ...(await this.#agent.request("session/resume", params)), sessionId };
      }
      if (loadSession) return { ...(await this.#agent.request("session/load", params)), sessionId };
    } catch (error) {
      if (!(error instanceof acp.RequestError)) throw error;
      const failure = failureOf(error, this.name);
      if (failure.kind === "sign_in") throw error;
      message = failure.message;
    }
    if (state === "saved") throw new AgentRefusal({ kind: "session_lost", message });
    return undefined;
  }

  async #configure({ sessionId, modes, configOptions }: Opened): Promise<void> {
    const { model } = this.spec;
    // The user may have left it in a mode that asks nothing.
    const canAsk = modes?.availableModes.some(({ id }) => id === "default");
    if (canAsk && modes?.currentModeId !== "default") {
      await this.#agent.request("session/set_mode", { sessionId, modeId: "default" });
    }
    if (!model) return;
    const configId = configOptions?.find(({ category }) => category === "model")?.id;
    try {
      await (configId
        ? this.#agent.request("session/set_config_option", { sessionId, configId, value: model })
        : this.#agent.request("session/set_model", { sessionId, modelId: model }));
    } catch (error) {
      if (!(error instanceof acp.RequestError)) throw error;
      const message = `${this.name} refused the model ${model}: ${error.message}`;
      throw new AgentRefusal({ kind: "model", message });
    }
  }
}
