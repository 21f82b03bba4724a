import { execFileSync } from "node:child_process";
import { createHmac } from "node:crypto";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { sleeper } from "../../../adapters/conformance/outcomes.ts";
import { installed } from "../../support/programs.ts";
import { startSshd } from "../../support/ssh-server.ts";
import {
  bash,
  call,
  createWorld,
  gate,
  isAlive,
  OWNER,
  say,
  script,
  word,
} from "../../support/world.ts";

const canConfine = installed("bubblewrap");
const hasSsh = installed("openssh-server", "procps");
const w = await createWorld({ start: false, env: { SPOTTER_MAX_RUNS: "4" } });
const sshd = hasSsh ? await startSshd(w.model.env) : undefined;
afterAll(() => w.close().finally(() => sshd?.close()));

const secret = word() + word();
const rule = (name: string, profile: string) => ({
  name,
  on: { event: name },
  prompt: `${name} task`,
  profile,
  permissions: "full",
  sandbox: profile === "boxed",
});
w.setRules({
  profiles: {
    far: {
      agent: "claude",
      permissions: "edits",
      place: sshd && { ...sshd.place(), directory: "~" },
    },
    boxed: { agent: "claude", place: { kind: "sandbox", network: false } },
  },
  rules: [
    {
      name: "hook",
      on: { webhook: "hook", secret: "$HOOK_SECRET" },
      prompt: "hook task",
      profile: "claude",
      sandbox: true,
    },
    rule("near", "claude"),
    rule("confined", "boxed"),
  ],
});
writeFileSync(join(w.home, ".env"), `HOOK_SECRET=${secret}\nOPENAI_API_KEY=${secret}-openai\n`);
beforeAll(() => w.start());

test.runIf(canConfine)(
  "a webhook's run that is confined as a whole reads its payload, and is no owner",
  async () => {
    const look = bash(
      `cat /run/spotter/files/*/*; cat ${w.home}/.env; env; ls ${w.home}/state; ` +
        "SPOTTER_TOKEN= spotter chat 'as the owner'; spotter notify 'from the box'; :",
    );
    w.model.when("hook task", look, say("Hook handled."));
    const body = JSON.stringify({ title: "a walrus" });
    const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
    const headers = { "X-Hub-Signature-256": signature, "X-GitHub-Delivery": "1" };
    await fetch(`${await w.url()}/hooks/hook`, { method: "POST", body, headers });
    (await w.button("Allow", "from the box"))();
    await w.sees("Hook handled.");
    const { history } = w.model.requests.findLast((it) => it.history.includes("hook task"));
    expect(history).toContain("Only the owner in person");
    await w.sees(/^from the box/);
    expect(history).toContain("a walrus");
    expect(history).not.toContain(secret);
    expect(history).not.toContain("ledger.db");
    expect(w.model.requests.filter((it) => it.text.startsWith("as the owner"))).toEqual([]);
  },
);

test.runIf(hasSsh)(
  "over ssh an answer streams, and approvals, Spotter's tools and /stop work",
  async () => {
    await w.command("/agent far", "far");
    const [first, last, notice] = [word(), word(), word()];
    const steps = [
      say(`${first} `),
      gate("seen"),
      bash("sh -c 'echo ran >> effects'; spotter notify 'by the far shell'"),
      call("mcp__spotter__notify", { text: notice }),
    ];
    w.chat.say(OWNER, `heron ${script(steps, say(last))}`);
    await w.sees(first);
    w.model.open("seen");
    const allow = await w.button("Allow", "echo ran");
    expect(existsSync(join(sshd.home, "effects"))).toBe(false);
    allow();
    await w.answered(last);
    await w.sees(new RegExp(`^${notice}`));
    await w.sees(/^by the far shell/);
    expect([join(sshd.home, "effects"), w.file("effects")].map(existsSync)).toEqual([true, false]);

    const long = sleeper();
    w.chat.say(OWNER, script(bash(long.command)));
    await long.begun();
    await w.command("/stop");
    await long.gone();
    expect((await w.turn()).request.history).toContain("heron");
  },
);

test.runIf(hasSsh)(
  "a dropped link is an interrupted run with no orphan, and Continue goes on there",
  async () => {
    const long = sleeper();
    w.chat.say(OWNER, `otter ${script(bash(`touch begun && ${long.command}`), say("never"))}`);
    await long.begun();
    sshd.cut();
    const proceed = await w.button("Continue", "The link to one was lost.");
    await long.gone();
    w.model.when("otter", say("Went on."));
    proceed();
    await w.answered("Went on.");
    expect(w.model.requests.at(-1)?.history).toContain("heron");
    expect(long.pids()).toEqual([]);
  },
);

test.runIf(hasSsh)(
  "kill -9 of the gateway ends every agent and open call, and no finished call's service",
  async () => {
    const names = canConfine ? ["far", "near", "confined"] : ["far", "near"];
    const places = names.map((name) => ({ name, service: sleeper(), open: sleeper() }));
    onTestFinished(() => {
      for (const pid of places.flatMap(({ service }) => service.pids())) process.kill(pid);
    });
    for (const { name, service, open } of places) {
      const detach = bash(`nohup ${service.command} >/dev/null 2>&1 & echo ${name} service`);
      w.model.when(`${name} task`, detach, bash(`${open.command}; echo late`));
      if (name === "far") w.chat.say(OWNER, "far task");
      else await w.cli(["emit", name]);
    }
    (await w.button("Allow", "far service"))();
    await Promise.all(places.flatMap(({ service, open }) => [service.begun(), open.begun()]));
    const agents = places.map(({ open }) => ancestorNamedClaude(open.pids()[0]));

    await w.kill();
    await Promise.all(places.map(({ open }) => open.gone()));
    await w.until("the agents to end", () => !agents.some(isAlive));
    await places[2]?.service.gone();
    const left = places.slice(0, 2).flatMap(({ service }) => service.pids());
    expect(left).toHaveLength(2);

    await w.start();
    for (const name of ["far task", ...names.slice(1)]) await w.button("Continue", name);
  },
);

function ancestorNamedClaude(pid: number): number {
  const line = execFileSync("ps", ["-o", "ppid=,comm=", "-p", String(pid)], { encoding: "utf8" });
  return line.includes("claude") ? pid : ancestorNamedClaude(Number.parseInt(line, 10));
}
