import fs from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startFeishu } from "../../../support/feishu-server.ts";
import { installed } from "../../../support/programs.ts";
import { startTelegram } from "../../../support/telegram-server.ts";
import {
  call,
  createWorld,
  MEMBER,
  OWNER,
  say,
  sayResult,
  script,
  type World,
  word,
} from "../../../support/world.ts";

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAACXBIWXMAAAABAAAAAQBPJcTWAAAAOUlEQVR4nGNgYGD4D8b/wdR/MOs/mAOS+A8m/qOwGCA0igQMUEkCxD7AUA+iHECOsv/fAKL245QAAOmeUq7Qk8gPAAAAAElFTkSuQmCC",
  "base64",
);
const JPEG = Buffer.from(
  "/9j/4AAQSkZJRgABAgAAAQABAAD/2wBDAAgEBAQEBAUFBQUFBQYGBgYGBgYGBgYGBgYHBwcICAgHBwcGBgcHCAgICAkJCQgICAgJCQoKCgwMCwsODg4RERT/xABLAAEBAAAAAAAAAAAAAAAAAAAACAEBAAAAAAAAAAAAAAAAAAAAABABAAAAAAAAAAAAAAAAAAAAABEBAAAAAAAAAAAAAAAAAAAAAP/AABEIAAgACAMBIgACEQADEQD/2gAMAwEAAhEDEQA/AJ/AB//Z",
  "base64",
);
const SECRET = "the-secret-of-this-test";
const CONTENT = "words that no prompt may hold";

describe.each([
  ["Telegram", startTelegram, "50 MB"],
  ["Feishu", startFeishu, "30 MB"],
])("on %s", (name, service, limit) => {
  let world: World;
  beforeAll(async () => {
    const env = { SPOTTER_PERMISSIONS: "edits", SPEECH_API_KEY: SECRET };
    const rules = { profiles: { boxed: { agent: "claude", place: { kind: "sandbox" } } } };
    world = await createWorld({ service: service as typeof startTelegram, env, rules });
    fs.writeFileSync(join(world.root, "private.txt"), CONTENT);
    world.write("own.txt", CONTENT);
    await world.chat.ready();
  });
  afterAll(() => world.close());

  const requestWith = (text: string) =>
    world.until(`${text} at the model`, () =>
      world.model.requests.find((it) => it.text.includes(text)),
    );
  const arrival = (file: string) =>
    world.until(`the file ${file}`, () => world.shown().find((it) => it.file?.name === file));
  const files = () => world.shown().filter(({ file }) => file);
  /** What the tool answered for each path. */
  async function send(paths: string[], user = OWNER) {
    const steps = paths.map((path) => call("mcp__spotter__send_file", { path }));
    const { requests } = await world.turn("send", steps, { user });
    return requests.flatMap(({ toolResults }) => toolResults.map(({ text }) => text));
  }

  test("two files of one name and the words after them are one turn, and stay readable unasked", async () => {
    const [contents, answer] = [[word(), word()], word()];
    for (const content of contents)
      world.chat.sendFile(OWNER, Buffer.from(content), "季度报表.txt");
    world.chat.say(OWNER, `compare ${script(say(answer))}`);
    const paths = (await requestWith("compare")).text.match(/\/\S+\/季度报表\.txt/g) ?? [];
    expect(paths.map((path) => fs.readFileSync(path, "utf8"))).toEqual(contents);
    await world.answered(answer);
    const { message } = await world.turn("again", [
      call("Read", { file_path: paths[0] }),
      sayResult(),
    ]);
    expect(message.text).toContain(contents[0]);
  });

  test("a picture's type comes from its bytes, and a broken one does not spoil the session", async () => {
    await world.command("/clear");
    world.chat.sendFile(OWNER, JPEG, "shot.png");
    world.chat.sendPhoto(OWNER, PNG.subarray(0, 100));
    const { request } = await world.turn("look");
    expect(request.imageTypes).toEqual(["image/jpeg"]);
    expect(request.text).toMatch(/shot\.jpg.*damaged/s);
    await world.turn();
  });

  test("the agent sends a file under its real name, once, and hears of the service's limit", async () => {
    world.write("周报（终稿）.md", "# 周报");
    world.write("huge.bin", "");
    fs.truncateSync(world.file("huge.bin"), 60 * 1024 * 1024);
    const results = await send([
      "周报（终稿）.md",
      world.file("周报（终稿）.md"),
      "huge.bin",
      "gone.txt",
      ".",
    ]);
    expect(results.join("\n")).toMatch(
      new RegExp(`Sent.*\nAlready.*\n.*60 MB.*${limit}.*\n.*no file at.*\n.*archive`),
    );
    expect(String((await arrival("周报（终稿）.md")).file?.data)).toBe("# 周报");
  });

  test("a picture in an answer arrives after it, and a missing one is named", async () => {
    fs.mkdirSync(world.file("out"));
    fs.writeFileSync(world.file("out/chart.png"), PNG);
    const { message } = await world.turn("chart", [
      say("![gone](./gone.png) ![chart](./out/chart.png) "),
    ]);
    expect(message.text).toContain("gone");
    await world.until("the picture", () =>
      files().some(({ file }) => PNG.equals(file?.data as Buffer)),
    );
  });

  // The rest is the same on every service.
  if (name !== "Telegram") return;

  test("an album and its caption are one turn", async () => {
    const [caption, { post, upload }] = [word(), world.chat];
    post(OWNER, { photo: [upload(PNG)], media_group_id: "1", caption });
    post(OWNER, { photo: [upload(JPEG)], media_group_id: "1" });
    expect((await requestWith(caption)).imageTypes.slice(-2)).toEqual(["image/png", "image/jpeg"]);
    await world.idle();
  });

  test("Spotter's secrets are not sent: by path, through a link, or as a copy", async () => {
    const before = files().length;
    fs.writeFileSync(join(world.home, ".env"), "SPOTTER_LOG_LEVEL=info\n");
    fs.symlinkSync(join(world.home, ".env"), world.file("link.txt"));
    world.write("copy.txt", `key: ${SECRET}`);
    const results = await send(["../.env", "link.txt", "../state/ledger.db", "copy.txt"]);
    expect(results.map((text) => /never sent|secrets/.exec(text)?.[0])).toEqual([
      ...Array(3).fill("never sent"),
      "secrets",
    ]);
    expect(files()).toHaveLength(before);
  });

  test("what only looks like a key is masked, and the person is told", async () => {
    world.write("notes.txt", `token ghp_${"a1".repeat(18)} here`);
    await send(["notes.txt"]);
    expect(String((await arrival("notes.txt")).file?.data)).toBe("token [secret] here");
    await world.sees("was replaced with [secret]");
  });

  test("a file's name that holds @/path attaches nothing", async () => {
    world.chat.sendFile(OWNER, Buffer.from("x"), `see @${world.root}/private.txt`);
    world.chat.sendFile(OWNER, Buffer.from("x"), "see @own.txt now");
    const { request } = await world.turn();
    expect(request.text).toContain("private.txt");
    expect(request.history).not.toContain(CONTENT);
  });

  test("a member's run sends only what it could read unasked", async () => {
    fs.symlinkSync(join(world.root, "private.txt"), world.file("out.txt"));
    const results = await send(
      [join(world.root, "private.txt"), "out.txt", "memory/long/USER.md", "own.txt"],
      MEMBER,
    );
    expect(results.join("\n")).toMatch(
      /only files of its project.*\n.*only files.*\n.*may not send.*\nSent/,
    );
  });

  test("a file over the download limit is refused with the limit, and starts no run", async () => {
    const before = (await world.request("runs.list")).length;
    world.chat.sendFile(OWNER, Buffer.alloc(21 * 1024 * 1024), "film.mov");
    await world.sees(/film\.mov did not arrive.*20 MB/);
    await world.command("/status");
    expect(await world.request("runs.list")).toHaveLength(before);
  });

  test.runIf(installed("bubblewrap"))(
    "in the sandbox, files come in and go out, and no others",
    async () => {
      const content = word();
      await world.command("/agent boxed", "boxed");
      onTestFinished(async () => void (await world.command("/agent default")));
      world.chat.sendFile(OWNER, Buffer.from(content), "boxed.txt");
      const { request } = await world.turn();
      const [path = ""] = /\/\S+boxed\.txt/.exec(request.text) ?? [];
      const results = await send([path, join(world.root, "private.txt")]);
      expect(results[1]).toContain("From the sandbox");
      await world.sees(content);
    },
  );
});
