// The page acts on what was meant, once, and loses nothing.
import { describe, expect, onTestFinished } from "vitest";
import { bash, gate, say, script } from "../../../../support/world.ts";
import { open, type Page, PHONE } from "../browser.ts";
import { createSample } from "../sample.ts";
import { hasBrowser, poll, test, visit } from "./stage.ts";

const isInView = async (control) => {
  const { y, height } = await control.boundingBox();
  return y >= 0 && y + height <= PHONE.viewport.height;
};
const echo = (name: string) => bash(`echo ${name} >> ran`);
const allow = (page: Page, name: string) =>
  page.button("Allow", page.locator(".approval", { hasText: `echo ${name}` }));

describe.runIf(hasBrowser)("under a thumb", () => {
  test("a double tap on Allow allows one command", async ({ world, phone }) => {
    await phone.say(script(echo("one"), echo("two"), say("Both ran.")));
    await phone.press(allow(phone, "one"));
    expect(await phone.tapAgain(allow(phone, "two"))).toBe(false);
    expect(world.read("ran")).toBe("one\n");
    await phone.press(allow(phone, "two"));
    await phone.answered("Both ran.");
    expect(world.read("ran")).toBe("one\ntwo\n");
  });

  test("a button that a new message has moved takes no tap", async ({ world, phone }) => {
    await phone.say(script(echo("one")));
    await allow(phone, "one").waitFor();
    await phone.evaluate(() => pass(1000));
    await world.request("events.emit", { type: "night" });
    await phone.message("No space left").waitFor();
    expect(await phone.tapAgain(allow(phone, "one"))).toBe(false);
  });

  test("an approval below is announced, Stop stays in reach, and /clear goes on after it", async ({
    world,
    phone,
  }) => {
    const steps = script(echo("one"), gate("second"), echo("two"), gate("never"));
    await phone.say(`${"A long message.\n".repeat(80)}${steps}`);
    await phone.press(allow(phone, "one"));
    await phone.message("→ Allow").waitFor();
    await phone.locator(".scroller").evaluate(async (it) => {
      it.scrollTo({ top: -600 });
      await new Promise((onscroll) => it.addEventListener("scroll", onscroll));
    });
    expect(await isInView(phone.button("Stop"))).toBe(true);
    world.agent.open("second");
    await allow(phone, "two").waitFor();
    await phone.evaluate(() => pass(1000));
    await phone.press("An approval waits below ↓");
    await phone.button("An approval waits below ↓").waitFor({ state: "detached" });
    expect(await isInView(allow(phone, "two"))).toBe(true);
    expect(await phone.tapAgain(allow(phone, "two"))).toBe(false);
    await phone.press(allow(phone, "two"));
    await phone.locator(".progress", { hasText: "Working…" }).waitFor();

    await phone.say("/clear");
    await phone.press("Stop", phone.getByRole("log"));
    await poll(() => world.request("runs.list", { query: "/clear" })).toMatchObject([
      { state: "done" },
    ]);
    await phone.locator(".progress").waitFor({ state: "detached" });
  });

  test("/diff shows every file, says if Undo fails, and a double tap does not redo", async ({
    world,
    phone,
  }) => {
    await phone.say(
      script(bash("for n in $(seq 12); do seq 60 > part$n.txt; done"), say("Written.")),
    );
    await phone.press("Allow");
    await phone.answered("Written.");
    await phone.say("/diff");
    await phone.press("View all 12 files");
    const view = phone.getByRole("dialog");
    await phone.press("Close", view);
    await view.waitFor({ state: "detached" });
    expect(await phone.tapAgain(phone.button("Undo"))).toBe(false);
    await phone.press("View all 12 files");
    await phone.press(view.getByText("part9.txt"));
    await poll(() => view.locator(".line.added").count()).toBe(60);
    expect(await view.locator("summary").count()).toBe(12);

    await phone.route("**/api/tap", (route) => route.abort(), { times: 1 });
    await phone.press("Undo", view);
    await view.getByText("Spotter cannot be reached").waitFor();

    await phone.press("Undo", view);
    await view.waitFor({ state: "detached" });
    expect(await phone.tapAgain(phone.button("Redo"))).toBe(false);
    expect(world.read("part9.txt")).toBe("");
    await phone.press("Redo");
    await poll(() => world.read("part9.txt")).toContain("60");
  });

  test("Stop is there when the console is linked to another account", async ({ world, phone }) => {
    await phone.say(script(say("Hello.")));
    await phone.answered("Hello.");
    const people = world.kernel.records("people");
    people.set("console:owner", { ...people.get("console:owner"), linkedTo: "terminal:owner" });
    await phone.say(script(say("Begun."), gate("never")));
    await phone.message("Begun.").waitFor();
    await phone.press("Stop", phone.locator(".progress"));
    await poll(async () => (await world.request("runs.list"))[0]).toMatchObject({
      lane: "terminal:owner",
      state: "stopped",
    });
  });

  test("a double tap on Run now runs once", async ({ world, phone }) => {
    await phone.show("rules");
    const button = phone.button("Run now", phone.getByRole("region", { name: "count" }));
    await phone.press(button);
    await phone.locator(".toast", { hasText: "count" }).waitFor();
    expect(await phone.tapAgain(button)).toBe(false);
    expect(await world.request("runs.list", { rule: "count" })).toHaveLength(1);
  });

  test("Stop stops the run that is being read, though another has begun", async ({
    world,
    desktop,
  }) => {
    const start = async (type: string) => (await world.request("events.emit", { type })).runs[0];
    const last = async (rule: string) => (await world.request("runs.list", { rule }))[0];
    const first = await start("slow");
    await desktop.show("runs");
    await desktop.getByRole("region", { name: `Run #${first}` }).waitFor();
    await start("slower");
    await desktop.getByRole("link", { name: /^slower/ }).waitFor();
    await desktop.press("Stop");
    await poll(async () => (await last("slow")).state).toBe("stopped");
    expect((await last("slower")).endedAt).toBeUndefined();
  });

  test("the microphone is off once the chat is left, also after a double tap", async ({
    phone,
  }) => {
    const isOn = await phone.evaluateHandle(() => {
      const { mediaDevices } = navigator;
      const ask = mediaDevices.getUserMedia.bind(mediaDevices);
      const tracks: MediaStreamTrack[] = [];
      mediaDevices.getUserMedia = async (wanted) => {
        const stream = await ask(wanted);
        tracks.push(...stream.getTracks());
        return stream;
      };
      return () => tracks.map(({ readyState }) => readyState === "live");
    });
    await phone.press("Record");
    await phone.tapAgain(phone.locator(".entry .round:not(.primary)").last());
    await phone.getByText(/Recording [1-9]/).waitFor();
    expect(await isOn.evaluate((look) => look())).toEqual([true]);
    await phone.show("runs");
    await phone.getByText("The microphone is off.").waitFor();
    expect(await isOn.evaluate((look) => look())).toEqual([false]);
    await phone.show("chat");
    await phone.button("Remove voice.wav").waitFor();
  });

  test("a draft and its twenty files outlast the tab, and leave Send on the screen", async ({
    phone,
  }) => {
    const files = Array.from({ length: 20 }, (_, at) => ({
      name: `a rather long name ${at}.txt`,
      mimeType: "text/plain",
      buffer: Buffer.from(`file ${at}`),
    }));
    await phone.locator("input[type=file]").setInputFiles(files);
    await phone.locator("textarea").fill("还没写完");
    expect(await isInView(phone.button("Send"))).toBe(true);
    // A read waits for the writes before it.
    await phone.evaluate(async () => {
      const [{ name = "" }] = await indexedDB.databases();
      const opening = indexedDB.open(name);
      await new Promise((resolve) => (opening.onsuccess = resolve));
      const reading = opening.result.transaction(opening.result.objectStoreNames);
      await new Promise((resolve) => (reading.oncomplete = resolve));
    });
    await phone.goto("about:blank");
    const next = await open(await phone.context().newPage(), phone.address.origin);
    onTestFinished(() => next.close());
    await poll(() => next.locator(".chip").count()).toBe(20);
    expect(await next.locator("textarea").inputValue()).toBe("还没写完");

    await next.press(`Remove ${files[0].name}`);
    await next.tapAgain(next.button(`Remove ${files[1].name}`));
    expect(await next.locator(".chip").count()).toBe(19);
  });

  test("the hints lead with the common commands, ignore case, and work by keyboard", async ({
    desktop,
  }) => {
    const { keyboard } = desktop;
    const options = async () =>
      (await desktop.locator("[role=option]").allInnerTexts()).map((it) => it.split(/\s/)[0]);
    const field = desktop.locator(".composer textarea");
    await field.fill("/");
    await poll(async () => (await options()).slice(0, 10)).toEqual(
      expect.arrayContaining(["/status"]),
    );
    const [, second] = await options();
    for (const key of ["ArrowDown", "Tab"]) await keyboard.press(key);
    await poll(() => field.inputValue()).toBe(`${second} `);
    await field.fill("/USA");
    await poll(options).toEqual(["/usage"]);
    await keyboard.press("Enter");
    await poll(() => field.inputValue()).toBe("/usage ");
    await keyboard.press("Enter");
    await desktop.message("Today").waitFor();
  });

  test("the built gateway asks for Claude Code, and is not shown as connected while it hangs", async () => {
    const world = await createSample();
    onTestFinished(world.close);
    await world.start();
    const phone = await visit(world, "phone");
    await phone.say(
      script(bash("echo one >> ran", { dangerouslyDisableSandbox: true }), say("It ran.")),
    );
    await phone.press("Allow");
    await phone.answered("It ran.");
    expect(world.read("ran")).toBe("one\n");

    const gateway = await world.until("the gateway's id", world.pid);
    process.kill(gateway, "SIGSTOP");
    try {
      await phone.passUntil(phone.getByText("Reconnecting"), 10_000);
      // An attempt that gets no answer is given up for the next.
      let attempts = 0;
      phone.on("request", (it) => it.url().includes("/api/stream") && attempts++);
      await poll(() => phone.evaluate(() => pass(5000)).then(() => attempts)).toBeGreaterThan(1);
      expect(await phone.locator("header .badge").innerText()).toBe("Reconnecting");
    } finally {
      process.kill(gateway, "SIGCONT");
    }
    await phone.passUntil(phone.locator("header .good"), 1500);
  });

  test("it can be installed on a home screen", async ({ phone }) => {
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
