// The page acts on what was meant, once, and loses nothing.
import fs from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { bash, gate, say, script, word } from "../../../../support/world.ts";
import { PHONE } from "../browser.ts";
import { desktop, hasBrowser, phone, visitor, world } from "./stage.ts";

const runs = (input: object) => world.request("runs.list", input);
const isInView = async (control) => {
  const { y, height } = await control.boundingBox();
  return y >= 0 && y + height <= PHONE.viewport.height;
};

describe.runIf(hasBrowser)("under a thumb", () => {
  beforeEach(() => phone.show("chat"));

  test("a double tap allows one command, the next is announced, and Stop stays in reach", async () => {
    const marker = join(world.root, word());
    const outside = (name: string) =>
      bash(`echo ${name} >> ${marker}`, { dangerouslyDisableSandbox: true });
    await phone.say(
      `${"A long message.\n".repeat(40)}${script(outside("one"), outside("two"), gate("third"), outside("three"), gate("never"))}`,
    );
    const allow = (name: string) =>
      phone
        .locator(".approval", { hasText: `echo ${name}` })
        .getByRole("button", { name: "Allow", exact: true });
    await phone.tapTwice(allow("one"));
    const second = allow("two");
    await second.tap({ trial: true });
    expect(fs.readFileSync(marker, "utf8")).toBe("one\n");

    await second.tap();
    await phone.locator(".scroller").evaluate((it) => it.scrollTo({ top: -600 }));
    await world.until("the second", () => fs.readFileSync(marker, "utf8").includes("two"));
    world.model.open("third");
    await phone.button("An approval waits below ↓").tap();
    await allow("three").tap();
    await phone.getByText("Working…").waitFor();
    expect(await isInView(phone.button("Stop"))).toBe(true);

    await phone.say("/clear");
    await phone.getByRole("log").getByRole("button", { name: "Stop" }).tap();
    await expect.poll(async () => (await runs({ query: "/clear" }))[0]?.state).toBe("done");
    await phone.locator(".progress").waitFor({ state: "detached" });
  });

  test("/diff shows every file, and a double tap on its Undo does not redo", async () => {
    const name = script(bash("for n in $(seq 12); do seq 60 > part$n.txt; done"), say("Written."));
    await phone.say(name);
    await phone.answered("Written.");
    await phone.say("/diff");
    await phone.button("View all 12 files").tap();
    const view = phone.getByRole("dialog");
    expect(await view.locator("summary").count()).toBe(12);
    await view.getByText("part9.txt").tap();
    await expect.poll(() => view.locator(".line.added").count()).toBe(60);
    await phone.tapTwice(view.getByRole("button", { name: "Undo" }));
    await phone.button("Redo").tap({ trial: true });
    expect(world.read("part9.txt")).toBe("");

    await phone.tapTwice(phone.button("Redo"));
    await expect.poll(() => world.read("part9.txt")).toContain("60");
    await phone
      .locator(".message")
      .last()
      .getByRole("button", { name: "Undo" })
      .tap({ trial: true });
    expect(world.read("part9.txt")).toContain("60");
  });

  test("a double tap on Run now runs once", async () => {
    await phone.show("rules");
    const button = phone
      .getByRole("region", { name: "count" })
      .getByRole("button", { name: "Run now" });
    await phone.tapTwice(button);
    await button.tap({ trial: true });
    expect(await runs({ rule: "count" })).toHaveLength(1);
  });

  test("Stop stops the run that is being read, though another has begun", async () => {
    const page = await visitor({ viewport: { width: 1200, height: 800 } });
    const start = async (type: string) => (await world.request("events.emit", { type })).runs[0];
    const first = await start("slow");
    await page.show("runs");
    await page.getByRole("region", { name: `Run #${first}` }).waitFor();
    const second = await start("slower");
    await page.getByRole("link", { name: /^slower/ }).waitFor();
    await page.button("Stop").click();
    await expect.poll(async () => (await runs({ rule: "slow" }))[0].state).toBe("stopped");
    expect((await runs({ rule: "slower" }))[0].endedAt).toBeUndefined();
    await page.show(`runs/${second}`);
    await page.button("Stop").click();
    await world.idle();
  });

  test("the microphone is off once the chat is left, also after a double tap", async () => {
    const page = await visitor({ ...PHONE, permissions: ["microphone"] });
    const isOn = await page.evaluateHandle(() => {
      const { mediaDevices } = navigator;
      const [open, tracks] = [
        mediaDevices.getUserMedia.bind(mediaDevices),
        [] as MediaStreamTrack[],
      ];
      mediaDevices.getUserMedia = async (wanted) => {
        const stream = await open(wanted);
        tracks.push(...stream.getTracks());
        return stream;
      };
      return () => tracks.map(({ readyState }) => readyState === "live");
    });
    await page.tapTwice(page.button("Record"));
    await page.getByText(/Recording [1-9]/).waitFor();
    await page.show("runs");
    await page.getByText("The microphone is off.").waitFor();
    expect(await isOn.evaluate((look) => look())).toEqual([false]);
    await page.show("chat");
    await page.button("Remove voice.wav").waitFor();
  });

  test("a draft and its twenty files outlast the tab, and leave Send on the screen", async () => {
    const page = await visitor();
    const files = Array.from({ length: 20 }, (_, at) => ({
      name: `a rather long name ${at}.txt`,
      mimeType: "text/plain",
      buffer: Buffer.from(`file ${at}`),
    }));
    await page.locator("input[type=file]").setInputFiles(files);
    await page.locator("textarea").fill("还没写完");
    expect(await isInView(page.button("Send"))).toBe(true);
    const next = await page.context().newPage();
    await page.close();
    await next.goto(page.address.origin);
    await expect.poll(() => next.locator(".chip").count()).toBe(20);
    expect(await next.locator("textarea").inputValue()).toBe("还没写完");
  });

  test("the hints lead with the common commands, ignore case, and work by keyboard", async () => {
    const { keyboard } = desktop;
    const options = async () =>
      (await desktop.getByRole("listbox").getByRole("option").allInnerTexts()).map(
        (it) => it.split(/\s/)[0],
      );
    await desktop.show("chat");
    const field = desktop.locator(".composer textarea");
    await field.fill("/");
    await expect
      .poll(async () => (await options()).slice(0, 10))
      .toEqual(expect.arrayContaining(["/status"]));
    const [, second] = await options();
    for (const key of ["ArrowDown", "Tab"]) await keyboard.press(key);
    await expect.poll(() => field.inputValue()).toBe(`${second} `);
    await field.fill("/USA");
    await expect.poll(options).toEqual(["/usage"]);
    await keyboard.press("Enter");
    await expect.poll(() => field.inputValue()).toBe("/usage ");
    await keyboard.press("Enter");
    await desktop.message("Last 7 days").waitFor();
  });

  test("a gateway that hangs is not shown as connected", async () => {
    const page = await visitor();
    await page.clock.install();
    await page.reload();
    await page.getByText("Connected", { exact: true }).waitFor();
    const gateway = await world.until("the gateway's id", world.pid);
    process.kill(gateway, "SIGSTOP");
    onTestFinished(() => void process.kill(gateway, "SIGCONT"));
    await expect
      .poll(() =>
        page.clock.fastForward(10_000).then(() => page.locator("header .badge").innerText()),
      )
      .toBe("Reconnecting");
  });

  test("it can be installed on a home screen", async () => {
    const browser = await phone.context().newCDPSession(phone);
    const { errors, data = "" } = await browser.send("Page.getAppManifest");
    expect(errors).toEqual([]);
    expect(JSON.parse(data)).toMatchObject({ name: "Spotter", display: "standalone" });
    const { installabilityErrors } = await browser.send("Page.getInstallabilityErrors");
    // A test's browser keeps no profile.
    expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
    const icon = await phone.locator("[rel=apple-touch-icon]").evaluate(async ({ href }) => {
      const image = Object.assign(new Image(), { src: href });
      return image.decode().then(() => image.width);
    });
    expect(icon).toBe(512);
  });
});
