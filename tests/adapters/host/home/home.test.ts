import { chmodSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse as dotenvParse } from "dotenv";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { formatEntry, parseEnv } from "../../../../adapters/host/home/dotenv.ts";
import {
  createHome,
  loadEnvironment,
  locateHome,
  settleEnvironment,
  writeSettings,
} from "../../../../adapters/host/home/index.ts";
import { readSettings, SettingsError, setting } from "../../../../core/ports/settings.ts";
import { decodeText } from "../../../../core/system/text.ts";
import { scratchHome } from "../../../support/scratch-home.ts";

const valuesOf = (text) =>
  Object.fromEntries(parseEnv(text).entries.map((it) => [it.name, it.value]));

describe(".env as people save it", () => {
  test.each([
    ["A_B=ab#cd", "ab#cd"],
    ["A_B=#start", "#start"],
    ["A_B=ab # a note", "ab"],
    ["A_B= # fill this in", ""],
    ['A_B="ab # cd" # a note', "ab # cd"],
    ['A_B="ab" # not "cd"', "ab"],
    ["export A_B = 'x y'", "x y"],
    ["A_B=“x y”", "x y"],
    ['A_B=“x y"', "x y"],
    ["A_B＝1，2", "1，2"],
    ["A_B：1", "1"],
    ["A_B: 1", "1"],
    ["\u3000A_B=\u200b1\u00a0", "1"],
    ["A_B=101, 102", "101, 102"],
    ["A_B=it's", "it's"],
    ["A_B=a=b==", "a=b=="],
    ['A_B="a"b#c\\d"', 'a"b#c\\d'],
    ["A_B='C:\\new\\'", "C:\\new\\"],
    ['A_B="one\\ntwo"', "one\ntwo"],
    ['A_B="one\nTWO==\nthree"', "one\nTWO==\nthree"],
    ["A_B=1\nA_B=2", "2"],
  ])("%j gives %j", (text, value) => {
    expect(parseEnv(text).problems).toEqual([]);
    expect(valuesOf(text)).toEqual({ A_B: value });
  });

  test.each([
    "123456:hunter2",
    "A_B hunter2",
    "set A_B=hunter2",
    'A_B="hunter2',
    'A_B="hunter2" more',
    "A_B=hunter2\ufffd",
  ])("%j is named by file and line, without its secret, and costs no other line", (line) => {
    const { home } = scratchHome();
    writeFileSync(home.envFile, `# mine\n${line}\nNEXT_ONE="fine"\n`);
    const { problems, fromFiles } = loadEnvironment(home, {});
    expect(problems).toEqual([
      {
        reason: expect.stringContaining(`${home.envFile}, line 2: `),
        reasonZh: expect.stringContaining(`${home.envFile} 第 2 行：`),
      },
    ]);
    expect(JSON.stringify(problems)).not.toContain("hunter2");
    expect(fromFiles).toEqual({ NEXT_ONE: "fine" });
  });

  test("encoding, line ends, quotes and signs do not change a value", () => {
    const encodings = [
      (text) => Buffer.from(text),
      (text) => Buffer.from(`\ufeff${text}`),
      (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
      (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
    ];
    const line = fc.record({
      value: fc.stringMatching(/^[\w:/.,=+@中文-][\w#:/.,=+@$中文-]{0,20}$/),
      lead: fc.constantFrom("", "  ", "export "),
      sign: fc.constantFrom("=", " = ", "＝"),
      quotes: fc.constantFrom("", '""', "''", "“”", "‘’"),
      tail: fc.constantFrom("", " ", " # a note"),
    });
    const endings = fc.constantFrom("\n", "\r\n", "\r");
    fc.assert(
      fc.property(fc.array(line), endings, fc.constantFrom(...encodings), (lines, end, encode) => {
        const text = lines.map(({ value, lead, sign, quotes: [open = "", close = ""], tail }, n) =>
          [lead, `NAME_${n}`, sign, open, value, close, tail].join(""),
        );
        const read = valuesOf(decodeText(encode(text.join(end))));
        expect(Object.values(read)).toEqual(lines.map(({ value }) => value));
      }),
    );
  });

  test("no line is dropped in silence, whatever the bytes", () => {
    fc.assert(
      fc.property(fc.uint8Array(), fc.string(), (bytes, tail) => {
        const { lines, entries, problems } = parseEnv(
          `${decodeText(Buffer.from(bytes))}\nA=${tail}`,
        );
        if (problems[0]?.fix.includes("is not UTF-8")) return entries.length === 0;
        lines.forEach((line, n) => {
          const read = entries.some(({ first, last }) => first <= n && n <= last);
          const named = problems.some((problem) => problem.line === n + 1);
          expect(read || named || /^\s*([#＃]|$)/.test(line)).toBe(true);
        });
      }),
    );
  });

  test("what Spotter writes reads back the same, also with dotenv", () => {
    fc.assert(
      fc.property(fc.string(), (value) => {
        const line = formatEntry("A_B", value);
        fc.pre(line !== undefined);
        expect(valuesOf(line)).toEqual({ A_B: value });
        expect(dotenvParse(line)).toEqual({ A_B: value });
      }),
    );
  });
});

test("the environment wins over the home's .env, and that over the checkout's", () => {
  const { home } = scratchHome();
  writeFileSync(join(home.source, ".env"), "A=checkout\nB=checkout\nC=checkout\n");
  writeFileSync(home.envFile, "A=home\nB=home\nC=\n");
  const { environment } = loadEnvironment(home, { A: "process" });
  expect(environment).toEqual({ A: "process", B: "home", C: "checkout" });
});

test("the workspace may be named in .env, with ~", () => {
  const { home, env, folder } = scratchHome();
  expect(home.adopted).toBe(false);
  expect(statSync(home.root).mode & 0o777).toBe(0o700);
  writeFileSync(home.envFile, "SPOTTER_WORKSPACE=~/notes\n");
  expect(locateHome(env)).toMatchObject({ workspace: join(folder, "notes"), adopted: true });
});

test("a home that was made by hand is closed to other users", () => {
  const { home } = scratchHome();
  chmodSync(home.root, 0o755);
  createHome(home);
  expect(statSync(home.root).mode & 0o777).toBe(0o700);
});

test("a home too deep for a socket gets a short one of its own", () => {
  const socketOf = (name) => locateHome({ SPOTTER_HOME: `/srv/${name.repeat(60)}` }).socket;
  expect(Buffer.byteLength(socketOf("家"))).toBeLessThan(100);
  expect(socketOf("家")).not.toBe(socketOf("屋"));
});

test("another user's home is refused, so that no file changes owner", () => {
  const { home } = scratchHome();
  const other = vi.spyOn(process, "getuid").mockReturnValue(process.getuid() + 1);
  expect(() => createHome(home)).toThrow(/belongs to user .* Run Spotter as that user/);
  other.mockRestore();
});

test("changing settings keeps comments and other lines, and makes the file private", () => {
  const { home } = scratchHome();
  writeFileSync(home.envFile, '# bot\r\nA=0\r\nA=1 # mine\r\nB="x\r\ny"\r\nC=3', { mode: 0o644 });
  writeSettings(home, { A: "a #b", B: undefined, D: "4" });
  expect(readFileSync(home.envFile, "utf8")).toBe("# bot\r\nA='a #b' # mine\r\nC=3\r\nD=4\r\n");
  expect(statSync(home.envFile).mode & 0o777).toBe(0o600);
});

test("a slip in .env falls back to the last good settings, and says why", async () => {
  const { home } = scratchHome();
  const declared = { MODE: setting.choice("A mode.", ["ask", "full"]) };
  const validate = vi.fn(async (environment) => void readSettings(declared, environment));
  const settle = (text, processEnv = {}) => {
    writeFileSync(home.envFile, text);
    return settleEnvironment(home, processEnv, validate);
  };
  await expect(settle("MODE=wrong")).rejects.toThrow(SettingsError);
  (await settle("MODE=ask")).unproven?.keep();
  await settle("MODE=full");
  validate.mockClear();
  expect((await settle("MODE=ask # again", { SHLVL: "3" })).warning).toBeUndefined();
  expect(validate).not.toHaveBeenCalled();

  const warning = {
    reason: expect.stringMatching(/last good.*MODE is "ful"/s),
    reasonZh: expect.stringMatching(
      /上次可用的设置。\nMODE 的值“ful”无效，应为：ask、full 之一。$/,
    ),
  };
  expect(await settle("MODE=ful")).toMatchObject({ environment: { MODE: "ask" }, warning });
  expect((await settle("MODE=ask\noops")).warning?.reason).toContain("line 2");
  const emptied = {
    environment: { MODE: "ask" },
    warning: { reason: expect.stringContaining("is empty") },
  };
  expect(await settle("")).toMatchObject(emptied);
  await expect(settle("MODE=ask", { MODE: "wrong" })).rejects.toThrow('MODE is "wrong"');
});
