import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { codex } from "../../../../adapters/agents/codex/index.ts";
import { CODEX, foreignDesk, write } from "../../../support/foreign-desk.ts";
import { say, script } from "../../../support/model-script.ts";
import { installed } from "../../../support/programs.ts";
import { makeRepository } from "../../../support/repository.ts";

async function sandboxed(changes = {}, setting = "") {
  const desk = await foreignDesk(codex, CODEX);
  const { home, directory } = desk;
  const config = join(home, ".codex/config.toml");
  write(config, `${setting}\n${readFileSync(config, "utf8")}`);
  const repository = makeRepository(directory, { Makefile: "web-start:\n\ttouch started\n" });
  const scope = {
    ...{ sandboxed: true, narrow: false, network: "asks", shown: [directory], writes: [directory] },
    hidden: [write(join(home, "secret"), "walrus")],
    readOnly: [join(directory, "Makefile"), join(directory, ".envrc")],
    ...changes,
  };
  return { ...desk, repository, turn: desk.start({ scope }).turn };
}
const asked = (turn) => turn.of("approval").map(({ call }) => call.description ?? call.summary);

describe.runIf(installed("bubblewrap"))("in Codex's own sandbox", () => {
  test("it commits unasked, and a command that is allowed to leave really does, once", async () => {
    const { turn, home, repository, model } = await sandboxed();
    const commit = "git add -A; git -c user.name=A -c user.email=a@example.com commit -qm Fix";
    const inside = `echo x > a; echo x > Makefile; make web-start; echo x > ../b; cat ../secret; ${commit}`;
    const leaving = CODEX.outside("tr a-z A-Z < ../secret | tee -a ../c", "Shout it");
    const done = await turn(script(CODEX.shell(inside), leaving, say("ok")));
    expect(asked(done)).toEqual(["Shout it"]);
    expect(repository.git("show", "--name-only", "--format=")).toBe("a");
    expect([existsSync(join(home, "b")), readFileSync(join(home, "c"), "utf8")]).toEqual([
      false,
      "WALRUS",
    ]);
    expect(model.last().text).toMatch(/exit code 0.*"WALRUS"/s);
    expect(model.last().text).not.toContain("walrus");
  });

  test("outside text reads only its project", async () => {
    const { turn, home, directory, model } = await sandboxed({ narrow: true, writes: [] });
    write(join(home, "other"), "heron");
    const done = await turn(script(CODEX.shell("cat README.md ../other; touch a"), say("ok")));
    expect(asked(done)).toEqual([]);
    expect(model.last().text).toContain("A shop.");
    expect(model.last().text).not.toContain("heron");
    expect(existsSync(join(directory, "a"))).toBe(false);
  });

  test("a user who has set it to read-only is asked about each command", async () => {
    const { turn } = await sandboxed({}, 'sandbox_mode = "read-only"');
    expect(asked(await turn(script(CODEX.shell("touch a"), say("ok"))))).toEqual(["touch a"]);
  });
});
