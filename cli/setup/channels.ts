// Connects chat apps. Credentials are saved only once their service has accepted them.
import { renderUnicodeCompact } from "uqr";
import { chatApps } from "../../adapters/channels/registry.ts";
import { loadEnvironment, writeSettings } from "../../adapters/host/home/index.ts";
import type { ChannelPlugin } from "../../core/ports/channel.ts";
import { reasonIn } from "../../core/ports/reason.ts";
import type { Environment } from "../../core/ports/settings.ts";
import type { Context } from "../context.ts";
import { checkChannel } from "../doctor/accounts.ts";
import { type Dialog, report } from "./dialog.ts";
import { languageOf, type Words } from "./wording.ts";

type Values = Record<string, string | undefined>;

function credentialsOf({ settings }: ChannelPlugin): string[] {
  return Object.keys(settings).filter((name) => settings[name]?.secret || name.endsWith("_ID"));
}

/** Saved with the credentials, so that a start from elsewhere finds it too. */
function fromShell({ settings }: ChannelPlugin): Values {
  const given = Object.keys(settings).filter((name) => process.env[name]);
  return Object.fromEntries(given.map((name) => [name, process.env[name]]));
}

/** The apps with any credential, right or wrong. */
export function appsIn(environment: Environment): ChannelPlugin[] {
  return chatApps.filter((app) => credentialsOf(app).some((name) => environment[name]?.trim()));
}

export class Connector {
  /** A running gateway must be restarted to see what was saved. */
  changed = false;
  readonly connected = new Set<string>();

  constructor(
    private readonly context: Context,
    private readonly dialog: Dialog,
    private readonly words: Words,
  ) {}

  async run({ feishu }: { feishu?: boolean }): Promise<void> {
    const { dialog, words } = this;
    for (const app of appsIn(this.#loaded().environment)) await this.#verify(app, fromShell(app));
    if (feishu && !this.connected.has("feishu")) await this.#createFeishuApp();
    if (this.connected.size > 0 && !(await dialog.confirm(words.anotherApp, false))) return;
    for (let isDone = false; !isDone; ) {
      const choice = await dialog.choose(words.whichApp, [
        { value: "create", label: words.createFeishu },
        ...chatApps.map(({ name, title = name }) => ({
          value: name,
          label: words.haveCredentials(title),
        })),
        { value: "none", label: words.noApp },
      ]);
      const app = chatApps.find(({ name }) => name === choice);
      if (choice === "none") return;
      isDone = await (app ? this.#enterCredentials(app) : this.#createFeishuApp());
    }
  }

  #loaded(): ReturnType<typeof loadEnvironment> {
    return loadEnvironment(this.context.home, process.env);
  }

  async #verify(app: ChannelPlugin, values: Values): Promise<boolean> {
    const environment = { ...this.#loaded().environment, ...values };
    const checks = await checkChannel(app, environment, { language: languageOf(environment) });
    for (const check of checks) report(this.dialog, check);
    if (checks[0]?.state === "failed") {
      if (Object.keys(values).length > 0) this.dialog.say(this.words.notSaved);
      return false;
    }
    this.#save(values);
    this.connected.add(app.name);
    return true;
  }

  #save(values: Values): void {
    const { context, dialog, words } = this;
    const { fromFiles } = this.#loaded();
    const names = Object.keys(values).filter((name) => values[name] !== fromFiles[name]);
    if (names.length > 0) {
      writeSettings(context.home, values);
      dialog.say(words.saved(context.home.envFile));
      this.changed = true;
    }
    for (const name of Object.keys(values)) {
      if (process.env[name] === undefined || process.env[name] === values[name]) continue;
      dialog.say(words.overridden(name), "warning");
      delete process.env[name];
    }
  }

  #ask({ settings }: ChannelPlugin, name: string): Promise<string> {
    const { about = "", expects = "", expectsZh, secret, parse } = settings[name] ?? {};
    const fault = (text: string): string | undefined => {
      if (!text) return this.words.expects(name);
      return parse?.(text) === undefined ? this.words.expects(expects, expectsZh) : undefined;
    };
    return this.dialog.ask(`${name}: ${about}`, fault, secret);
  }

  async #enterCredentials(app: ChannelPlugin): Promise<boolean> {
    const { dialog, words } = this;
    const values = fromShell(app);
    const proxy = `${app.name.toUpperCase()}_PROXY`;
    // Printed bare: a dialog would break a long link into lines.
    if (app.guide) this.context.print(app.guide[languageOf(this.#loaded().environment)]);
    if (app.name === "feishu" && !this.#loaded().environment.FEISHU_DOMAIN?.includes("://")) {
      values.FEISHU_DOMAIN = await dialog.choose(words.whichDomain, [
        { value: "feishu", label: "飞书 (feishu.cn)" },
        { value: "lark", label: "Lark (larksuite.com)" },
      ]);
    }
    for (let next = "credentials"; next !== "back"; ) {
      for (const name of next === "proxy" ? [proxy] : credentialsOf(app)) {
        values[name] = await this.#ask(app, name);
      }
      if (await this.#verify(app, values)) return true;
      next = await dialog.choose(words.whatNow, [
        { value: "credentials", label: words.enterAgain },
        ...(proxy in app.settings ? [{ value: "proxy", label: words.useProxy }] : []),
        { value: "back", label: words.giveUp },
      ]);
    }
    return false;
  }

  async #createFeishuApp(): Promise<boolean> {
    const { context, dialog, words } = this;
    const { registerFeishuApp } = await import("../../adapters/channels/feishu/register.ts");
    const { environment } = this.#loaded();
    const onLink = (url: string): void =>
      context.print(`\n${renderUnicodeCompact(url, { border: 2 })}\n${url}`);
    const created = await dialog
      .wait(words.scan, (signal) => registerFeishuApp({ onLink, environment, signal }))
      .catch((error) => dialog.say(reasonIn(error, languageOf(environment)), "failed"));
    const app = chatApps.find(({ name }) => name === "feishu");
    if (!created || !app) return false;
    // Saved before it is checked: the secret is given only this once. Open ids are an app's own,
    // so those of an earlier app are dropped.
    this.#save({
      FEISHU_APP_ID: created.appId,
      FEISHU_APP_SECRET: created.appSecret,
      FEISHU_DOMAIN: environment.FEISHU_DOMAIN?.includes("://")
        ? environment.FEISHU_DOMAIN
        : created.domain,
      FEISHU_ALLOWED_USERS: created.openId,
    });
    return this.#verify(app, {});
  }
}
