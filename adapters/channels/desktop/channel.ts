// Notifications on this computer's screen. The text is always an argument after a fixed title, so it
// cannot become an option, a script or markup.

import { randomUUID } from "node:crypto";
import type { Channel, ChannelHost, Sent } from "../../../core/ports/channel.ts";
import { reasonFrom, reasonIn, reasonsFrom } from "../../../core/ports/reason.ts";
import type { Environment } from "../../../core/ports/settings.ts";
import type { Wording } from "../../../core/ports/wording.ts";
import { runProgram } from "../../../core/system/process.ts";
import { plainWords } from "../markdown/index.ts";
import { clip } from "../width.ts";

/** Far more than any desktop shows, and within the limit of one argument even when escaped. */
const MOST_CHARACTERS = 20_000;
const SESSION = ["PATH", "HOME", "DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"];

const en = {
  missing: (program: string) => `${program} was not found. `,
  failed: (program: string, cause: string) => `${program} failed (${cause}). `,
  installed: (program: string) => `${program} is installed.`,
  path: "Put /usr/bin on the gateway's PATH.",
  install: "Install it (libnotify-bin on Debian), and run Spotter inside a desktop session.",
};
const zh: typeof en = {
  missing: (program) => `找不到 ${program}。`,
  failed: (program, cause) => `${program} 运行失败（${cause}）。`,
  installed: (program) => `${program} 已安装。`,
  path: "请把 /usr/bin 加入网关的 PATH。",
  install: "请安装它（Debian 上是 libnotify-bin），并在桌面会话里运行 Spotter。",
};
const wording: Wording<typeof en> = { en, zh };
const because = reasonsFrom(wording);

interface Notifier {
  program: string;
  fix: "path" | "install";
  probe: string[];
  show(text: string, silent: boolean): string[];
}

const MAC: Notifier = {
  program: "osascript",
  fix: "path",
  probe: ["-e", "return"],
  show(text, silent) {
    const sound = silent ? "" : ' sound name "default"';
    const line = `display notification (item 2 of argv) with title (item 1 of argv)${sound}`;
    return ["-e", "on run argv", "-e", line, "-e", "end run", "Spotter", text];
  },
};

const FREEDESKTOP: Notifier = {
  program: "notify-send",
  fix: "install",
  probe: ["--version"],
  show(text, silent) {
    // notify-send reads backslash escapes, and the desktop reads markup.
    const escapes: Record<string, string> = {
      "&": "&amp;",
      "<": "&lt;",
      ">": "&gt;",
      "\\": "\\\\",
    };
    const body = text.replace(/[&<>\\]/g, (mark) => escapes[mark] ?? mark);
    return ["--app-name=Spotter", `--urgency=${silent ? "low" : "normal"}`, "--", "Spotter", body];
  },
};

export function openDesktop(environment: Environment, platform = process.platform): Channel {
  const { program, fix, probe, show } = platform === "darwin" ? MAC : FREEDESKTOP;
  const session = Object.fromEntries(
    SESSION.map((name) => [name, environment[name] ?? process.env[name]]),
  );
  // Without a UTF-8 locale, notify-send refuses any text that is not ASCII.
  const env = { ...session, LC_ALL: platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8" };

  async function run(args: string[]): Promise<Sent> {
    const { failed, code, stderr } = await runProgram([program, ...args], {
      env,
      timeoutMs: 10_000,
    });
    if (!failed) return { ok: true, id: randomUUID() };
    const [isMissing, cause] = [code === "ENOENT", clip(stderr.trim(), 200)];
    const reason = because(
      (say) => (isMissing ? say.missing(program) : say.failed(program, cause)) + say[fix],
    );
    return { ok: false, retry: !isMissing, ...reason };
  }

  let host: ChannelHost | undefined;
  let isShowing = true;

  /** A notification that cannot be shown waits, so the owner must hear of that elsewhere. */
  function report(sent: Sent): Sent {
    if (sent.ok !== isShowing && (sent.ok || sent.retry)) {
      isShowing = sent.ok;
      host?.report(sent.ok ? { state: "connected" } : { state: "refused", ...reasonFrom(sent) });
    }
    return sent;
  }

  return {
    name: "desktop",
    buttons: false,
    sendOnly: true,
    uploadBytes: 0,
    start(given) {
      host = given;
      host.report({ state: "connected" });
    },
    stop: async () => undefined,
    directChat: () => ({ channel: "desktop", chat: "screen" }),
    // One notification, however long: the desktop shortens it, and a dozen would bury each other.
    split: (message) => [message],
    send(_to, { text, footer, file }, { silent = false }) {
      const under = [file?.path ?? file?.name, footer].filter(Boolean).join("\n");
      const words = plainWords({ text, footer: under }).replaceAll("\0", "");
      return run(show(clip(words, MOST_CHARACTERS), silent)).then(report);
    },
    async check({ language = "en" } = {}) {
      const name = "Desktop notifications";
      const result = await run(probe);
      if (result.ok) return [{ name, state: "ok", detail: wording[language].installed(program) }];
      return [{ name, state: "failed", detail: reasonIn(result, language) }];
    },
  };
}
