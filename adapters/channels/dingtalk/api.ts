// DingTalk's HTTP API, which its Stream SDK does not cover. Every failure is a DingTalkError, and none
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

export class DingTalkError extends WordedError {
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
  openStream(topic: string, signal: AbortSignal): Promise<string | DingTalkError>;
  token(): Promise<string | DingTalkError>;
  /** Calls `/v1.0/robot/PATH` as the app's robot. */
  robot<Result>(path: string, body: object): Promise<Result | DingTalkError>;
  upload(type: string, name: string, bytes: Buffer): Promise<{ media_id: string } | DingTalkError>;
}

export function connect({ clientId, clientSecret, root, agentFor }: Account): Api {
  const current = `${root ?? "https://api.dingtalk.com"}/v1.0`;
  const legacy = root ?? "https://oapi.dingtalk.com";
  let access: { token: string; until: number } | undefined;

  async function post<Result>(
    url: string,
    data: object,
    { token = "", signal }: { token?: string; signal?: AbortSignal },
  ): Promise<Result | DingTalkError> {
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
      return new DingTalkError(reply.status, String(code), hide(String(message)));
    } catch (error) {
      const garbled = error instanceof SyntaxError;
      return new DingTalkError(0, "", garbled ? "something else answered" : hide(reasonOf(error)));
    }
  }

  /** For the two calls that send the secret itself. */
  async function signIn<Result>(
    path: string,
    data: object,
    signal?: AbortSignal,
  ): Promise<Result | DingTalkError> {
    const result = await post<Result>(`${current}/${path}`, data, { signal });
    if (!(result instanceof DingTalkError) || result.transient) return result;
    return new DingTalkError(401, result.code, (say) => say.credentials);
  }

  async function token(): Promise<string | DingTalkError> {
    if (access && Date.now() < access.until) return access.token;
    const credentials = { appKey: clientId, appSecret: clientSecret };
    type Grant = { accessToken: string; expireIn: number };
    const grant = await signIn<Grant>("oauth2/accessToken", credentials);
    if (grant instanceof DingTalkError) return grant;
    access = { token: grant.accessToken, until: Date.now() + (grant.expireIn - 300) * 1000 };
    return access.token;
  }

  async function withToken<Result>(
    call: (token: string) => Promise<Result | DingTalkError>,
    renew = true,
  ): Promise<Result | DingTalkError> {
    const granted = await token();
    const result = granted instanceof DingTalkError ? granted : await call(granted);
    if (!renew || !(result instanceof DingTalkError) || !STALE_TOKEN.test(result.code))
      return result;
    access = undefined;
    return withToken(call, false);
  }

  return {
    token,
    async openStream(topic, signal) {
      const wish = { clientId, clientSecret, subscriptions: [{ type: "CALLBACK", topic }] };
      type Opened = { endpoint: string; ticket: string };
      const opened = await signIn<Opened>("gateway/connections/open", wish, signal);
      if (opened instanceof DingTalkError) return opened;
      return `${opened.endpoint}?ticket=${encodeURIComponent(opened.ticket)}`;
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
