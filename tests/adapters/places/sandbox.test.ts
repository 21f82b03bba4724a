import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { serveControl } from "../../../adapters/host/control/server.ts";
import { installed } from "../../support/programs.ts";
import { machine } from "./machine.ts";

const SANDBOX = { kind: "sandbox" } as const;

async function serve(words: string) {
  const server = createServer((_, response) => response.end(words));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

describe.runIf(installed("bubblewrap"))("the sandbox", () => {
  test("the project is writable, and secrets, state and the rest of the home are not there", async () => {
    const { choose, run, write, home, user } = machine();
    const secrets = [
      ".spotter/.env",
      ".spotter/rules.json",
      ".spotter/state/ledger.db",
      "checkout/.env",
    ];
    for (const name of [...secrets, ".ssh/id"]) write(name, "hunter2");
    const found = (directory: string) => async () =>
      run(await choose(SANDBOX), `grep -rls hunter2 ${user}; touch made`, { directory });
    expect(await found(home.workspace)()).toBe("");
    expect(await found(join(user, "checkout"))()).toBe("");
    expect(await found(user)()).toBe(join(user, ".ssh/id"));
    expect(existsSync(join(home.workspace, "made"))).toBe(true);

    const line =
      "grep CapEff /proc/self/status; cat /etc/shadow; test -w /usr || echo fixed; echo $PPID";
    expect(await run(await choose(SANDBOX), line)).toMatch(/^CapEff:\s+0+\nfixed\n1$/);
    expect(readdirSync(join(home.state, "sandboxes"))).toEqual([]);
  });

  test("the user's secret variables stay outside, save the agent's sign-in and the profile's", async () => {
    const names = ["GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD", "OWN_KEY", "GIVEN_KEY"];
    const { choose, run } = machine({
      ...Object.fromEntries(
        [...names, "MAX_THINKING_TOKENS", "GIT_CONFIG_KEY_0"].map((name) => [name, "hunter2"]),
      ),
      DATABASE_URL: "postgres://me:hunter2@localhost/shop",
    });
    const launch = { keeps: /^OWN_/, env: { GIVEN_KEY: "hunter2" } };
    const line = "cat /proc/[0-9]*/environ | tr '\\0' '\\n' | grep hunter2 | cut -d= -f1 | sort -u";
    expect(await run(await choose(SANDBOX), line, launch)).toBe(
      "GIT_CONFIG_KEY_0\nGIVEN_KEY\nMAX_THINKING_TOKENS\nOWN_KEY",
    );
  });

  test("a profile opens further folders, but never Spotter's own", async () => {
    const { choose, run, write, user } = machine();
    for (const name of ["tools/a", "cache/b", ".spotter/.env"]) write(name, name);
    const place = await choose({
      ...SANDBOX,
      reads: ["~/tools", "~/.spotter"],
      writes: ["~/cache"],
    });
    const line = "cd; cat tools/a .spotter/.env; touch tools/new cache/new; :";
    expect(await run(place, line)).toBe("tools/a");
    expect(["tools", "cache"].filter((it) => existsSync(join(user, it, "new")))).toEqual(["cache"]);
  });

  test("a link in the project opens nothing, to the program or through the gateway", async () => {
    const { choose, run, write, home, user } = machine();
    const key = write(".ssh/id", "hunter2");
    const skills = join(home.workspace, "skills");
    symlinkSync(join(user, ".ssh"), skills);
    const place = await choose(SANDBOX);
    expect(await run(place, `cat skills/id ${key}; mkfifo pipe`, { reads: [skills] })).toBe("");
    for (const path of [key, "skills/id", write(".spotter/.env", "hunter2"), "pipe"]) {
      await expect(place.fetch?.(path)).rejects.toThrow(/copy it into the project/);
    }
  });

  test("git works, also in a worktree, but its hooks and settings cannot be changed", async () => {
    const { choose, run, home, user, environment } = machine();
    const commit = "git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m";
    const setUp = `git init -q; ${commit} first; git worktree add -q ${user}/tree`;
    execFileSync("sh", ["-c", setUp], { cwd: home.workspace, env: environment });
    const config = readFileSync(join(home.workspace, ".git/config"), "utf8");
    const place = await choose(SANDBOX);
    await run(
      place,
      `git config a.b c; touch .git/hooks/pre-commit; mv .git old; ${commit} second`,
    );
    expect(readFileSync(join(home.workspace, ".git/config"), "utf8")).toBe(config);
    expect(existsSync(join(home.workspace, ".git/hooks/pre-commit"))).toBe(false);
    const log = await run(place, "git log --all --format=%s", { directory: join(user, "tree") });
    expect(log.split("\n").sort()).toEqual(["first", "second"]);
  });

  test.runIf(installed("curl"))(
    "without network only the model is reached, on this machine or by the user's proxy",
    async () => {
      const [model, other, proxy] = await Promise.all(["model", "other", "far model"].map(serve));
      const tunnels: string[] = [];
      proxy.server.on("connect", ({ url = "" }, socket) => {
        tunnels.push(url);
        socket.write("HTTP/1.1 200 OK\r\n\r\n");
        proxy.server.emit("connection", socket);
      });
      const { choose, run } = machine({ HTTP_PROXY: proxy.url });
      const get = (...words: string[]) =>
        words.map((it) => `curl -sf ${it} || printf no; echo`).join(";");
      expect(await run(await choose(SANDBOX), get(other.url))).toBe("other");

      const offline = await choose({ ...SANDBOX, network: false, reaches: [model.url] });
      const line = get(
        model.url,
        other.url,
        `--noproxy '' ${other.url}`,
        "http://model.test",
        "-p http://model.test",
        "-p http://other.test",
      );
      const said = await run(offline, line, { reaches: ["http://model.test/v1"] });
      expect(said.split("\n")).toEqual(["model", "no", "no", "far model", "far model", "no"]);
      expect(tunnels).toEqual(["model.test:80", "model.test:80"]);
    },
  );

  test("spotter acts as its run, with another token or with none", async () => {
    const { choose, run, home } = machine();
    const tokens: unknown[] = [];
    const gateway = await serveControl(home.socket, async ({ token }) => {
      tokens.push(token);
      throw new Error("Noted.");
    });
    onTestFinished(() => gateway.close());
    const why = `node ${home.program}/bin/spotter.js why 1`;
    const line = `SPOTTER_TOKEN= ${why} 2>&1; SPOTTER_TOKEN=other ${why}; :`;
    expect(await run(await choose(SANDBOX), line, { env: { SPOTTER_TOKEN: "mine" } })).toBe(
      "Noted.",
    );
    expect(tokens).toEqual(["mine", "mine"]);
  });

  test("where bubblewrap does not work, the work is refused with the cause", async () => {
    const { places, write, environment } = machine();
    write("bin/bwrap", "#!/bin/sh\necho 'bwrap: No permissions to create a namespace' >&2; exit 1");
    environment.PATH = `${environment.HOME}/bin:${environment.PATH}`;
    expect(await places.sandboxAvailable()).toBe(false);
    await expect(places.choose(SANDBOX)).rejects.toThrow(/not available.*No permissions.*Allow/s);
    environment.PATH = process.env.PATH;
    expect(await places.sandboxAvailable()).toBe(true);
  });
});
