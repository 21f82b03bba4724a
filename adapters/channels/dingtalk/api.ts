// DingTalk's HTTP API, which its Stream SDK does not cover. Every failure is a Refusal, and none
// holds the secret or the access token.

import type { Agent } from "node:http";
import { reasonOf } from "../../../core/ports/log.ts";
import { WordedError } from "../../../core/ports/reason.ts";
import { request, TRANSFER_TIMEOUT } from "../request.ts";
import { MEGABYTE } from "../upload.ts";
import { because as sharedReason } from "../wording.ts";
import { service } from "./settings.ts";
import { because, type Words } from "./wording.ts";

const TOO_FAST = /too\.?fast|too\.many|qps|flowControl/i;
const BUSY = /^(-1|unknown\.send\.result)$/;
const STALE_TOKEN = /InvalidAuthentication|token\.(invalid|notExisted)|^4(0014|2001)$/;

export class Refusal extends WordedError {
  constructor(
    /** The HTTP status, or 0 if DingTalk did not answer. */
    readonly status: number,
    readonly code: string,
    words: string | ((say: Words) => string),
  ) {
    super(
      status === 0
        ? sharedReason((say) =>
            say.unreachable(say.nameOf(service), String(words), "DINGTALK_PROXY"),
          )
        : because((say) =>
            say.answered(code || status, typeof words === "string" ? words : words(say)),
          ),
    );
  }

  get tooFast(): boolean {
    return this.status === 429 || TOO_FAST.test(this.code);
  }

  get transient(): boolean {
    return this.status === 0 || this.status >= 500 || BUSY.test(this.code) || this.tooFast;
  }
}

export interface Account {
  clientId: string;
  clientSecret: string;
  root: string | undefined;
  agentFor(url: string): Promise<Agent | undefined>;
}

export interface Api {
  /** The address of a new Stream connection; it works once. */
  openStream(topic: string, signal: AbortSignal): Promise<string | Refusal>;
  token(): Promise<string | Refusal>;
  /** Calls `/v1.0/robot/PATH` as the app's robot. */
  robot<Result>(path: string, body: object): Promise<Result | Refusal>;
  upload(type: string, name: string, bytes: Buffer): Promise<{ media_id: string } | Refusal>;
}

export function connect({ clientId, clientSecret, root, agentFor }: Account): Api {
  const current = `${root ?? "https://api.dingtalk.com"}/v1.0`;
  const legacy = root ?? "https://oapi.dingtalk.com";
  let access: { token: string; until: number } | undefined;

  async function post<Result>(
    url: string,
    data: object,
    { token = "", signal }: { token?: string; signal?: AbortSignal },
  ): Promise<Result | Refusal> {
    const hide = (text: string): string =>
      text.replaceAll(clientSecret, "…").replaceAll(token || clientSecret, "…");
    try {
      const encoded = data instanceof FormData ? new Response(data) : Response.json(data);
      const reply = await request(url, {
        agent: await agentFor(url),
        signal,
        maxBytes: MEGABYTE,
        timeout: data instanceof FormData ? TRANSFER_TIMEOUT : 20_000,
        body: Buffer.from(await encoded.arrayBuffer()),
        headers: {
          ...Object.fromEntries(encoded.headers),
          ...(token && { "x-acs-dingtalk-access-token": token }),
          accept: "application/json",
        },
      });
      const answer = JSON.parse(String(reply.body));
      if (reply.status === 200 && !answer.errcode) return answer;
      const { code = answer.errcode ?? "", message = answer.errmsg ?? "" } = answer;
      return new Refusal(reply.status, String(code), hide(String(message)));
    } catch (error) {
      const garbled = error instanceof SyntaxError;
      return new Refusal(0, "", garbled ? "something else answered" : hide(reasonOf(error)));
    }
  }

  /** For the two calls that send the secret itself. */
  async function signIn<Result>(
    path: string,
    data: object,
    signal?: AbortSignal,
  ): Promise<Result | Refusal> {
    const result = await post<Result>(`${current}/${path}`, data, { signal });
    if (!(result instanceof Refusal) || result.transient) return result;
    return new Refusal(401, result.code, (say) => say.credentials);
  }

  async function token(): Promise<string | Refusal> {
    if (access && Date.now() < access.until) return access.token;
    const credentials = { appKey: clientId, appSecret: clientSecret };
    type Grant = { accessToken: string; expireIn: number };
    const grant = await signIn<Grant>("oauth2/accessToken", credentials);
    if (grant instanceof Refusal) return grant;
    access = { token: grant.accessToken, until: Date.now() + (grant.expireIn - 300) * 1000 };
    return access.token;
  }

  async function withToken<Result>(
    call: (token: string) => Promise<Result | Refusal>,
    renew = true,
  ): Promise<Result | Refusal> {
    const granted = await token();
    const result = granted instanceof Refusal ? granted : await call(granted);
    if (!renew || !(result instanceof Refusal) || !STALE_TOKEN.test(result.code)) return result;
    access = undefined;
    return withToken(call, false);
  }

  return {
    token,
    async openStream(topic, signal) {
      const wish = { clientId, clientSecret, subscriptions: [{ type: "CALLBACK", topic }] };
      type Door = { endpoint: string; ticket: string };
      const door = await signIn<Door>("gateway/connections/open", wish, signal);
      if (door instanceof Refusal) return door;
      return `${door.endpoint}?ticket=${encodeURIComponent(door.ticket)}`;
    },
    robot: (path, body) =>
      withToken((token) =>
        post(`${current}/robot/${path}`, { robotCode: clientId, ...body }, { token }),
      ),
    upload(type, name, bytes) {
      const form = new FormData();
      form.set("media", new Blob([bytes]), name);
      return withToken((token) =>
        post(`${legacy}/media/upload?access_token=${token}&type=${type}`, form, { token }),
      );
    },
  };
}
