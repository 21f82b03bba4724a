// A real sshd for each connection, behind a loopback port whose links a test can cut or freeze.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { PlaceSetting } from "../../core/ports/place.ts";
import { CLAUDE_BIN } from "./model-server.ts";

/** `env` is the far side's own, such as its sign-in. The hosts `one` and `two` answer; `down` not. */
export async function startSshd(env: Record<string, string> = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "spotter-sshd-")));
  const [home, path] = [join(root, "home"), (name: string) => join(root, name)];
  mkdirSync(join(home, ".local/bin"), { recursive: true });
  symlinkSync(CLAUDE_BIN, join(home, ".local/bin/claude"));
  // Root's sshd refuses to start without it, and only a service manager creates it.
  if (process.getuid?.() === 0) mkdirSync("/run/sshd", { recursive: true });
  for (const key of ["host", "user"]) {
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", path(key)]);
  }
  const PATH = `${home}/.local/bin:${dirname(process.execPath)}:/usr/bin:/bin`;
  const variables = Object.entries({ ...env, HOME: home, PATH }).map((it) => `"${it.join("=")}"`);
  const lines = (name: string, ...all: string[]) => writeFileSync(path(name), all.join("\n"));
  lines(
    "sshd_config",
    `HostKey ${path("host")}`,
    `AuthorizedKeysFile ${path("user.pub")}`,
    "StrictModes no",
    "PermitUserRC no",
    "PasswordAuthentication no",
    "KexAlgorithms curve25519-sha256",
    `SetEnv ${variables.join(" ")}`,
  );

  const links = new Set<{ socket: Socket; freeze(): void }>();
  const server = createServer({ noDelay: true }, (socket) => {
    const sshd = spawn("/usr/sbin/sshd", ["-i", "-f", path("sshd_config"), "-E", path("log")], {
      stdio: ["pipe", "pipe", "ignore"],
    });
    const link = { socket, freeze: () => [socket.unpipe(), sshd.stdout.unpipe()] };
    links.add(link);
    sshd.stdin.on("error", () => {});
    socket.on("error", () => {}).pipe(sshd.stdin);
    sshd.stdout.pipe(socket);
    socket.on("close", () => [links.delete(link), sshd.stdin.destroy(), sshd.stdout.destroy()]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  lines("known_hosts", `test ${readFileSync(path("host.pub"), "utf8")}`);
  lines(
    "ssh_config",
    "Host down",
    "ProxyCommand false",
    "Host *",
    "HostName 127.0.0.1",
    `Port ${(server.address() as AddressInfo).port}`,
    "HostKeyAlias test",
    `UserKnownHostsFile ${path("known_hosts")}`,
    `IdentityFile ${path("user")}`,
    "IdentitiesOnly yes",
    "IdentityAgent none",
  );
  const cut = () => {
    for (const { socket } of links) socket.destroy();
  };
  const options = ["-F", path("ssh_config")];
  return {
    home,
    options,
    place: (hosts: { host: string; limit?: number }[] = [{ host: "one" }]) =>
      ({ kind: "ssh", hosts, options }) satisfies PlaceSetting,
    cut,
    /** Nothing passes any more, and neither end is told. */
    freeze() {
      for (const link of links) link.freeze();
    },
    async close() {
      const closed = once(server.close(), "close");
      cut();
      await closed;
      rmSync(root, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
