// The steps of setting up an app that people forget. No WebSocket is opened: a second one would
// take events away from a running gateway.
import type { CheckOptions } from "../../../core/ports/channel.ts";
import type { Check } from "../../../core/ports/check.ts";
import { reasonIn } from "../../../core/ports/reason.ts";
import type { Api, App } from "./api.ts";
import { isRefusal } from "./refusal.ts";
import { MESSAGE_EVENT, NEEDS, SELF_SCOPE, TAP_CALLBACK } from "./requirements.ts";
import { type Words, wording } from "./wording.ts";

type Finding = Omit<Check, "name">;

interface Application {
  online_version_id?: string;
  callback_info?: { callback_type?: string; subscribed_callbacks?: string[] };
  event?: { subscription_type?: string };
}

interface Inspection {
  api: Api;
  /** The app's route in the API, and its page in the developer console. */
  route: string;
  page: string;
  words: Words["check"];
}

const BOT_ACTIVE = 2;
const GRANTED = 1;
const IN_ENGLISH = { query: { lang: "en_us" } };

async function checkBot({ api, words }: Inspection): Promise<Finding> {
  const { activate_status, app_name: name } = await api.bot();
  if (activate_status === BOT_ACTIVE) return { state: "ok", detail: words.active(name) };
  return { state: "failed", detail: words.inactive(name), fix: words.activate };
}

async function checkScopes({ api, page, words }: Inspection): Promise<Finding> {
  type Scopes = { scopes?: { scope_name: string; grant_status: number; scope_type?: string }[] };
  const { scopes = [] } = await api.call<Scopes>("GET application/v6/scopes");
  const granted = scopes
    .filter((it) => it.grant_status === GRANTED && it.scope_type !== "user")
    .map((it) => it.scope_name);
  const missing = NEEDS.filter(
    ({ scope, or = [] }) => ![scope, ...or].some((it) => granted.includes(it)),
  );
  const detail = missing
    .map(({ scope, loss }) => words.without(scope, words.losses[loss]))
    .join(" ");
  const needed = missing.filter(({ optional }) => !optional).map(({ scope }) => scope);
  if (needed.length === 0) return { state: "ok", detail: `${words.allScopes} ${detail}`.trim() };
  return { state: "failed", detail, fix: words.addScopes(needed.join(", "), page) };
}

function checkButtons({ words }: Inspection, { callback_info }: Application, fix: string): Finding {
  const { callback_type, subscribed_callbacks = [] } = callback_info ?? {};
  return callback_type === "websocket" && subscribed_callbacks.includes(TAP_CALLBACK)
    ? { state: "ok", detail: words.subscribed(TAP_CALLBACK) }
    : { state: "failed", detail: words.noTaps(TAP_CALLBACK), fix };
}

/** Events belong to the published version, and not to the app. */
async function checkEvents(
  { api, route, page, words }: Inspection,
  { online_version_id: version, event }: Application,
): Promise<Finding | undefined> {
  const fix = words.subscribe(page, words.tabs.events, MESSAGE_EVENT);
  const deaf: Finding = { state: "failed", detail: words.noMessages(MESSAGE_EVENT), fix };
  if (event?.subscription_type === "webhook") return deaf;
  if (!version) return undefined;
  type Version = { app_version?: { event_infos?: { event_type?: string }[] } };
  const { app_version } = await api.call<Version>(
    `GET ${route}/app_versions/${version}`,
    IN_ENGLISH,
  );
  const isHeard = app_version?.event_infos?.some((it) => it.event_type === MESSAGE_EVENT);
  return isHeard ? { state: "ok", detail: words.subscribed(MESSAGE_EVENT) } : deaf;
}

async function checkConnections({ api, words }: Inspection, isRunning = true): Promise<Finding> {
  type Connections = { online_instance_cnt?: number };
  const { online_instance_cnt: count = 0 } = await api.call<Connections>("GET event/v1/connection");
  const detail = words.connected(count);
  if (count <= (isRunning ? 1 : 0)) return { state: "ok", detail };
  // One connection may be that of a gateway which has only just stopped.
  const state = count > 1 ? "failed" : "warning";
  return { state, detail: `${detail} ${words.shared}`, fix: words.stopOthers };
}

export async function checkApp(api: Api, app: App, options: CheckOptions = {}): Promise<Check[]> {
  const { language = "en", isRunning } = options;
  const { check: words, fixes } = wording[language];
  const [route, page] = [`application/v6/applications/${app.id}`, `${app.origin}/app/${app.id}`];
  const inspection = { api, route, page, words };
  const failed = (error: unknown, fix: string): Finding => ({
    state: "failed",
    detail: reasonIn(error, language),
    fix,
  });
  const unread = (error: unknown, fix: string): Finding => {
    const lacksScope = isRefusal(error, "scope");
    const cause = lacksScope ? words.needsScope(SELF_SCOPE) : reasonIn(error, language);
    return { state: "warning", detail: words.unread(cause), fix };
  };
  try {
    await api.signIn();
  } catch (error) {
    return [{ name: words.names.credentials, ...failed(error, words.tryAgain) }];
  }
  const subscribe = words.subscribe(page, words.tabs.callbacks, TAP_CALLBACK);
  const application = api
    .call<{ app?: Application }>(`GET ${route}`, IN_ENGLISH)
    .then((found) => found.app ?? {});
  const findings: [keyof typeof words.names, Promise<Finding | undefined>][] = [
    ["bot", checkBot(inspection).catch((error) => failed(error, fixes.bot))],
    ["scopes", checkScopes(inspection).catch((error) => unread(error, words.compare(page)))],
    [
      "buttons",
      application.then(
        (found) => checkButtons(inspection, found, subscribe),
        (error) => unread(error, words.ifTapsFail(subscribe)),
      ),
    ],
    // A private deployment may lack these two, and then there is nothing to say of them.
    ["events", application.then((found) => checkEvents(inspection, found)).catch(() => undefined)],
    ["connections", checkConnections(inspection, isRunning).catch(() => undefined)],
  ];
  const checks: Check[] = [
    { name: words.names.credentials, state: "ok", detail: words.accepted(app.id) },
  ];
  for (const [name, pending] of findings) {
    const finding = await pending;
    if (finding) checks.push({ name: words.names[name], ...finding });
  }
  return checks;
}
