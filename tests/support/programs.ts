// Programs beyond Node, git and make. A test that needs a missing one is skipped, except in CI.
import { spawnSync } from "node:child_process";

const onPath = (name: string) => `PATH=$PATH:/usr/sbin command -v ${name}`;

/** By Debian's package, a shell line that succeeds where it can be used. */
const PROBES = {
  bubblewrap: "bwrap --ro-bind / / --unshare-all true",
  chromium: onPath("chromium"),
  curl: onPath("curl"),
  "dovecot-imapd": onPath("dovecot"),
  "espeak-ng": onPath("espeak-ng"),
  ffmpeg: onPath("ffmpeg"),
  "libnotify-bin": onPath("notify-send"),
  "openssh-server": `${onPath("sshd")} && ${onPath("ssh")}`,
  pocketsphinx: onPath("pocketsphinx_continuous"),
  procps: onPath("ps"),
  "python3-dbusmock": `${onPath("dbus-daemon")} && /usr/bin/python3 -c 'import dbusmock'`,
  socat: onPath("socat"),
  systemd: onPath("systemd-analyze"),
  tmux: onPath("tmux"),
};

type Package = keyof typeof PROBES;

/** For `test.runIf` and `describe.runIf`. */
export const installed = (...packages: Package[]) =>
  Boolean(process.env.CI) ||
  packages.every((name) => spawnSync("sh", ["-c", PROBES[name]]).status === 0);

export const missing = () => (Object.keys(PROBES) as Package[]).filter((name) => !installed(name));
