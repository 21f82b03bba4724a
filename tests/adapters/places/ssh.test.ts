import { execFileSync } from "node:child_process";
import { PassThrough } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import fc from "fast-check";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { sleeper } from "../../../adapters/conformance/outcomes.ts";
import { serveControl } from "../../../adapters/host/control/server.ts";
import { shellLine } from "../../../adapters/places/shell.ts";
import { FarPlace } from "../../../adapters/places/wrapper/index.ts";
import { Marked } from "../../../adapters/places/wrapper/marked.ts";
import { installed } from "../../support/programs.ts";
import { startSshd } from "../../support/ssh-server.ts";
import { machine } from "./machine.ts";

test("output is whole and the banner is dropped, wherever the stream is cut into pieces", async () => {
  const mark = "\u0001mark";
  const noise = fc
    .array(fc.constantFrom("\u0001", "\u0001mar", "x", "7.", "部"))
    .map((it) => it.join(""));
  const property = fc.asyncProperty(
    noise,
    noise,
    fc.integer({ min: 1, max: 9 }),
    async (banner, output, size) => {
      const source = new PassThrough();
      const marked = new Marked(source, mark);
      const bytes = Buffer.from(`${banner}${mark}${output}${mark}143.${banner}`);
      for (let at = 0; at < bytes.length; at += size) source.write(bytes.subarray(at, at + size));
      expect((await buffer(marked.stream)).toString()).toBe(output);
      expect(await marked.ended).toBe(143);
    },
  );
  await fc.assert(property);
});

describe.runIf(installed("openssh-server", "procps"))("over ssh", () => {
  let sshd: Awaited<ReturnType<typeof startSshd>>;
  beforeAll(async () => {
    sshd = await startSshd();
    return sshd.close;
  });

  test("a cut link is named and leaves no orphan, and no secret is in an argument list", async () => {
    const { choose, start } = machine();
    const call = sleeper();
    const env = { KEY: `hunter${call.command.slice(-6)}` };
    const launched = start(await choose(sshd.place()), `${call.command} & wait`, { env });
    await call.begun();
    const all = execFileSync("ps", ["-axww", "-o", "args="], {
      encoding: "utf8",
      maxBuffer: 2 ** 26,
    });
    expect(all.includes(env.KEY)).toBe(false);
    sshd.cut();
    expect(await launched.exited).toEqual({ error: "The link to one was lost." });
    await call.gone();
  });

  test("when a link goes silent, the far side ends its program unasked", async () => {
    const { choose, start, environment } = machine();
    const place = new FarPlace(
      { local: await choose({ kind: "local" }), environment },
      {
        name: "one",
        command: (words) => ["ssh", ...sshd.options, "one", shellLine(words)],
        advice: "",
        silenceSeconds: 3,
      },
    );
    const call = sleeper();
    const launched = start(place, `${call.command} & wait`);
    await call.begun();
    sshd.freeze();
    await call.gone();
    sshd.cut();
    await launched.exited;
  });

  test("hosts fill up to their limits, one that is down is passed over, and a session stays", async () => {
    const { choose, start } = machine();
    const hosts = sshd.place([
      { host: "down", limit: 1 },
      { host: "one", limit: 1 },
      { host: "two", limit: 1 },
    ]);
    const chosen = [await choose(hosts), await choose(hosts)];
    expect(chosen.map((it) => it.name)).toEqual(["one", "two"]);
    expect(await choose(hosts)).toBe("busy");
    const [first, second] = chosen.map((place) => start(place, "cat"));
    await second.end();
    expect(await choose(hosts, "one")).toBe("busy");
    await first.end();
    expect((await choose(hosts, "two")).name).toBe("two");

    const { error } = await start(await choose(hosts, "down"), "true").exited;
    expect(error).toMatch(/^Cannot reach down: .*without a question: ssh .* down true$/s);
  });

  test("the far side keeps its own PATH and may have its own directory", async () => {
    const { choose, run } = machine();
    const place = await choose({ ...sshd.place(), directory: "~/.local" });
    const env = { PATH: `/gateway/bin:${process.env.PATH}` };
    const [directory, path] = (await run(place, "pwd; echo $PATH", { env })).split("\n");
    expect(directory).toBe(`${sshd.home}/.local`);
    expect(path).not.toContain("/gateway/bin");

    await run(place, "mkdir tools; ln -s /bin/sh tools/own-shell");
    for (const program of [
      "~/.local/tools/own-shell",
      `${directory}/tools/own-shell`,
      "/only/here/sh",
    ]) {
      expect(await run(place, "echo found", { program })).toBe("found");
    }
  });

  test("the far side's spotter reaches the tools as its run, several at once, and nothing else", async () => {
    const { choose, start, home } = machine();
    const inputSchema = { properties: { text: { type: "string" } }, required: ["text"] };
    const gateway = await serveControl(home.socket, async ({ name, input, token }) =>
      name === "tools.list"
        ? [{ name: "say_back", description: "Repeats.", inputSchema }]
        : `${token}: ${Object(input).input.text}`,
    );
    onTestFinished(() => gateway.close());
    const [odd, long] = [" 部署: it's \\n %s\n$(id) - :", "长".repeat(20_000)];
    const line = `spotter say-back "$ODD" > odd & printf %s "$LONG" | SPOTTER_TOKEN= spotter say_back - > long &
    printf 'noise \\002' >&2; wait; cat odd long; spotter backup; echo $?`;
    const env = { SPOTTER_TOKEN: "mine", ODD: odd, LONG: long };
    const { stdout, stderr } = start(await choose(sshd.place()), line, { env });
    const [output, errors] = await Promise.all([text(stdout), text(stderr)]);
    expect(output).toBe(`mine: ${odd}\nmine: ${long}\n1\n`);
    expect(errors).toBe(
      'noise \u0002On another machine, spotter offers only its tools, and "backup" is none. See: spotter tools\n',
    );
  });

  test("a far file is fetched from the far home, and one that would fill the memory is refused", async () => {
    const { choose, run } = machine();
    const place = await choose({ ...sshd.place(), directory: "~/.local" });
    await run(place, "printf there > ~/note; truncate -s 201M huge");
    expect(String(await place.fetch?.("~/note"))).toBe("there");
    await expect(place.fetch?.("huge")).rejects.toThrow("huge has over 200 MB");
    await expect(place.fetch?.("/dev/zero")).rejects.toThrow("is not a file");
  });

  test("programs that are launched past a host's limit take turns", async () => {
    const { choose, run } = machine();
    const place = await choose(sshd.place([{ host: "one", limit: 1 }]));
    const alone = () => run(place, "mkdir lock && sleep 0.3 && rmdir lock && echo alone");
    expect(await Promise.all([alone(), alone()])).toEqual(["alone", "alone"]);
  });
});
