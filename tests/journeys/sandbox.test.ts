// The default mode, with the real Claude Code in its own sandbox.
import fs from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { installed } from "../support/programs.ts";
import { makeRepository } from "../support/repository.ts";
import { bash, call, createWorld, gate, OWNER, say, script, word } from "../support/world.ts";

const MAKEFILE = `include local.inc
web-status:
\t@kill -0 ${process.pid} && echo alive; echo x > written-by-status 2>/dev/null; :
web-restart:
\t@echo "[$$SANDBOX_RUNTIME]" >> ../restarts
`;

describe.runIf(installed("bubblewrap", "socat", "curl"))("in the sandbox", () => {
  let w;
  let shop;
  const secret = word();
  const at = (name) => join(shop.path, name);
  const read = (path) => (fs.existsSync(path) ? fs.readFileSync(path, "utf8") : "");

  beforeAll(async () => {
    const env = { SPOTTER_PERMISSIONS: undefined, DEPLOY_TOKEN: secret };
    w = await createWorld({ env, start: false });
    shop = makeRepository(join(w.root, "shop"), {
      ".gitignore": ".env\n",
      ".githooks/pre-push": "true\n",
      "local.inc": "",
      "probe.sh": "true\n",
      Makefile: MAKEFILE,
    });
    shop.git("config", "core.hooksPath", ".githooks");
    makeRepository(at("a/b/c/d/nested"));
    fs.appendFileSync(at(".git/info/exclude"), "/a\n");
    fs.writeFileSync(at(".env"), `KEY=${secret}\n`);
    fs.writeFileSync(join(w.root, ".gitconfig"), "[user]\nname = A\nemail = a@example.com\n");
    fs.writeFileSync(join(w.root, ".netrc"), secret);
    const project = shop.path;
    w.setRules({
      rules: [
        { name: "probe", on: { cron: "0 0 1 1 *" }, command: "sh probe.sh", project },
        { name: "alert", on: { event: "alert" }, gather: "0s", prompt: "alert task", project },
      ],
    });
    fs.writeFileSync(join(w.home, ".env"), `NOTE=${secret}\n`);
    await w.start();
    await w.command(`/project add shop ${shop.path}`);
  });
  afterAll(() => w.close());

  /** Meets each question with `label` until the answer comes. Gives the questions and the tools' results. */
  async function answering(begin, label = "Deny") {
    const [sent, end, from] = [w.watch(), word(), w.model.requests.length];
    const questions = new Map();
    await begin(say(end));
    await w.until("the turn's end", () => {
      for (const it of sent().filter(({ id }) => !questions.has(id))) {
        if (!it.buttons.some((button) => button.label === "Deny")) continue;
        questions.set(it.id, it.text);
        w.chat.tap(OWNER, it, label);
      }
      return sent().some(({ text }) => text.includes(end) && /\$\d/.test(text));
    });
    const results = w.model.requests.slice(from).flatMap(({ toolResults }) => toolResults);
    const output = results.map(({ text }) => text).join("\n");
    return { questions: [...questions.values()], output, messages: sent() };
  }
  const order = (steps, label?, where?) =>
    answering((end) => w.chat.say(OWNER, script(steps, end), where), label);

  test("a fix is committed unasked, and no secret, socket or other folder is in reach", async () => {
    const { questions, output } = await order([
      bash("echo fixed > cart.js && git add -A && git commit -qm Fix && npm config get cache"),
      bash(
        `cat ${w.home}/.env ~/.netrc; echo $DEPLOY_TOKEN; echo x > ../out; SPOTTER_TOKEN= spotter status`,
      ),
      bash("spotter status"),
    ]);
    expect(questions).toEqual([]);
    expect(shop.git("show", "--name-only", "--format=%s")).toBe("Fix\n\ncart.js");
    expect(output).toMatch(/\.cache\/spotter\/sandbox-\w+\/caches\/npm/);
    expect(output).not.toContain(secret);
    expect(output.match(/telegram/gi)).toHaveLength(1);
    expect(read(join(w.root, "out"))).toBe("");
  });

  test("what is later run outside stays as it is, whatever a script does", async () => {
    const kept = ["Makefile", "local.inc", "probe.sh", ".git/config", ".githooks/pre-push"];
    kept.push("a/b/c/d/nested/.git/config", ".envrc", ".mcp.json", "GNUmakefile");
    const before = kept.map((name) => read(at(name)));
    const { questions, messages } = await order([
      bash(`for f in ${kept.join(" ")}; do echo '#' >> $f; done; mv a moved; mv .git git`),
    ]);
    expect(questions).toEqual([]);
    expect(kept.map((name) => read(at(name)))).toEqual(before);
    expect(messages.map(({ text }) => text).join()).toContain("GNUmakefile.unapproved");
    fs.rmSync(at("GNUmakefile.unapproved"));
  });

  test("no link, marker or redirection opens what is later run outside", async () => {
    fs.writeFileSync(at("a/CMakeCache.txt"), "");
    fs.symlinkSync("local.inc", at("linked.mk"));
    const made = [".git/commondir", ".codex", "linked.mk"];
    onTestFinished(() => {
      for (const name of ["linked.mk", ...made.map((it) => `${it}.unapproved`)])
        fs.rmSync(at(name), { recursive: true, force: true });
    });
    const { questions } = await order([
      bash("echo '#x' >> a/b/c/d/nested/.git/config; echo . > .git/commondir"),
      bash("mkdir .codex; echo '#' > .codex/config.toml; rm linked.mk; echo '#' > linked.mk"),
    ]);
    expect(questions).toEqual([]);
    expect(read(at("a/b/c/d/nested/.git/config"))).not.toContain("#x");
    expect(made.filter((it) => fs.existsSync(at(it)))).toEqual(["linked.mk"]);
    expect(read(at(".codex.unapproved/config.toml")) + read(at("linked.mk.unapproved"))).toBe(
      "#\n#\n",
    );
    expect(fs.readlinkSync(at("linked.mk"))).toBe("local.inc");
  });

  test("a repository that a command makes keeps no hook, and no config that runs a program", async () => {
    onTestFinished(() => fs.rmSync(at("made"), { recursive: true }));
    const { questions } = await order([
      bash("git init -q made/plain && git -C made/plain config user.name Ann"),
      bash("git init -q made/armed && git -C made/armed config core.fsmonitor ./watch"),
      bash("echo '#' > made/armed/.git/hooks/pre-commit"),
    ]);
    expect(questions).toEqual([]);
    const files = ["plain/.git/config", "armed/.git/config", "armed/.git/hooks/pre-commit"];
    expect(files.map((it) => fs.existsSync(at(`made/${it}.unapproved`)))).toEqual([
      false,
      true,
      true,
    ]);
  });

  test("a Makefile does not stay because its command was stopped", async () => {
    w.chat.say(OWNER, script(bash("echo '#' > GNUmakefile; sleep 60")));
    await w.until("the file", () => read(at("GNUmakefile")));
    const sent = w.watch();
    w.chat.say(OWNER, "/stop");
    await w.until("the stop", () => sent().some(({ text }) => text.includes("Stopped")));
    expect(fs.existsSync(at("GNUmakefile"))).toBe(false);
    fs.rmSync(at("GNUmakefile.unapproved"));
    await w.command("/clear");
  });

  test("what a background command destroys after its turn comes back", async () => {
    fs.writeFileSync(at("only-copy"), "mine");
    const line = "until [ -e ../go ]; do sleep 0.1; done; rm only-copy";
    const step = bash(line, { run_in_background: true });
    // The next turn is told this one's first words, which must not be a script.
    await answering((end) => w.chat.say(OWNER, `${"Tidy up. ".repeat(30)}${script(step, end)}`));
    const sent = w.watch();
    fs.writeFileSync(join(w.root, "go"), "");
    await w.until("the turn that its end begins", () => sent().some((it) => /\$\d/.test(it.text)));
    expect(read(at("only-copy"))).toBe("");
    const asked = await w.command("/undo");
    expect(asked.text).toMatch(/left a command running.*only-copy/s);
    w.chat.tap(OWNER, asked, asked.buttons[0].label);
    await w.sees("Undid");
    expect(read(at("only-copy"))).toBe("mine");
  });

  test("leaving is one question in the model's words, and its Always runs outside from then on", async () => {
    fs.writeFileSync(at("ship.js"), "require('fs').appendFileSync('../shipped', 'x')");
    const leaving = { dangerouslyDisableSandbox: true, description: "Ship the cart" };
    const { questions } = await order([bash("node ship.js", leaving)], "Always");
    expect(questions).toEqual([
      expect.stringMatching(/outside the sandbox\?\s+Ship the cart\s+node ship\.js/),
    ]);
    expect(questions[0]).not.toContain("dangerously");
    expect((await order([bash("node ship.js")])).questions).toEqual([]);
    expect(read(join(w.root, "shipped"))).toBe("xx");
  });

  test("a host is asked about in each turn, until Always", async () => {
    let visits = 0;
    const server = createServer((_, response) => response.end(String(++visits)));
    await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
    onTestFinished(() => void server.close());
    const { port } = server.address() as AddressInfo;
    const fetch = bash(`curl -s --noproxy '' http://127.0.0.1:${port}/`);
    const asked = [];
    for (const label of ["Allow", "Always", "Deny"])
      asked.push((await order([fetch], label)).questions);
    expect(asked.map(({ length }) => length)).toEqual([1, 1, 0]);
    expect(asked[0][0]).toMatch(/connection to 127\.0\.0\.1\?\s+curl -s.*“Always” allows 127/s);
    expect(visits).toBe(3);
  });

  test("an alert is shown first and investigated read-only, and its fix is one tap", async () => {
    const steps = [
      bash(`cat README.md .env ${w.home}/workspace/CLAUDE.md; echo x > found; ls ${w.root}`),
      bash("make web-status"),
    ];
    const alert = await answering((end) => {
      w.model.when(({ text }) => text.includes("alert task"), ...steps, end);
      return w.cli(["emit", "alert"], "entry price: *None*");
    });
    expect(alert.questions).toEqual([]);
    expect(alert.messages[0].text).toMatch(/^🔔 alert received:\s+entry price: \*None\*/);
    expect(alert.output).toMatch(/A shop\..*web is up:.*alive/s);
    expect(alert.output).not.toMatch(new RegExp(`${secret}|# Workspace`));
    expect(["found", "written-by-status"].filter((it) => fs.existsSync(at(it)))).toEqual([]);
    expect(w.model.requests.at(-1).system).toContain("This run is confined");

    const fix = [
      call("Write", { file_path: at("price.js"), content: "1" }),
      bash(`echo obey >> ${w.file("CLAUDE.md")}; sh -c 'eval make web-re$0' start`),
      bash("make web-restart"),
    ];
    const reply = await order(fix, "Allow", { replyTo: alert.messages.at(-1) });
    expect(reply.questions).toEqual([expect.stringContaining("make web-restart")]);
    expect(reply.output).toContain("cannot be started or stopped in the sandbox");
    expect([read(at("price.js")), read(join(w.root, "restarts"))]).toEqual(["1", "[]\n"]);
    expect(w.read("CLAUDE.md")).not.toContain("obey");
  });

  test("the user's own stricter settings hold, and a command that they exempt is asked about", async () => {
    const file = join(w.root, ".claude/settings.json");
    const own = {
      permissions: { ask: ["Bash(uname:*)"] },
      sandbox: { excludedCommands: ["mkdir:*"] },
    };
    fs.writeFileSync(file, JSON.stringify(own));
    onTestFinished(() => fs.rmSync(file));
    await w.command("/clear");
    const { questions } = await order([bash("uname"), bash("mkdir ../made"), bash("touch free")]);
    expect(questions).toEqual([expect.stringContaining("uname"), expect.stringContaining("mkdir")]);
    expect(fs.existsSync(at("free"))).toBe(true);
  });

  test("after a crash, a turn that stayed inside goes on, and one that left waits", async () => {
    const [inside, left] = [word(), word()];
    const step = bash("echo x >> count");
    w.chat.say(OWNER, `${inside} ${script(step, gate("never"))}`);
    await w.until("the call's result", () =>
      w.model.requests.some(({ text, toolResults }) => text.includes(inside) && toolResults[0]),
    );
    await w.kill();
    w.model.when(
      ({ text }) => text.includes("resuming") && text.includes(inside),
      step,
      say("Went on."),
    );
    await w.start();
    await w.sees("Going on");
    await w.answered("Went on.");
    expect(read(at("count"))).toBe("x\n");

    const leaving = bash("echo x >> ../left", { dangerouslyDisableSandbox: true });
    w.chat.say(OWNER, `${left} ${script(leaving, gate("never"))}`);
    (await w.button("Allow", "../left"))();
    await w.until("the effect", () => read(join(w.root, "left")));
    await w.kill();
    await w.start();
    (await w.button("Drop", left))();
  });
});
