// One gateway with no bot, and real Chromium as a phone and as a desktop. The tests build on each other.
import fs from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { installed } from "../../../support/programs.ts";
import { CLIP, ffmpeg, SPEECH_KEY, startSpeechApi } from "../../../support/speech.ts";
import { bash, call, gate, say, script, type World, word } from "../../../support/world.ts";
import { DESKTOP, launch, open, type Page, PHONE, VIEWS } from "./browser.ts";
import { addWork, createSample } from "./sample.ts";

const OUTER = "desk.tail.example";
const folder = fs.mkdtempSync(join(tmpdir(), "spotter-console-"));
let world: World;
let api;
let browser;
let address: URL;
let phone: Page;
let desktop: Page;

const hasBrowser = installed("chromium") && installed("ffmpeg");

beforeAll(async () => {
  api = await startSpeechApi();
  world = await createSample({
    SPEECH_URL: api.url,
    SPEECH_API_KEY: SPEECH_KEY,
    SPEECH_PAUSE: "10ms",
    SPOTTER_CONSOLE_URL: `https://${OUTER}`,
    SPOTTER_MESSAGE_LENGTH: "2000",
  });
  address = await newAddress();
  world.env.SPOTTER_PORT = address.port;
  if (!hasBrowser) return;
  const microphone = join(folder, "clip.wav");
  ffmpeg(`-i - ${microphone}`, CLIP);
  browser = await launch(
    "--use-fake-device-for-media-stream",
    `--use-file-for-fake-audio-capture=${microphone}`,
  );
  [phone, desktop] = await Promise.all([
    open(browser, address.href, { ...PHONE, colorScheme: "dark", permissions: ["microphone"] }),
    open(browser, address.href, DESKTOP),
  ]);
}, 120_000);
afterEach(() => expect([phone, desktop].flatMap((page) => page?.faults ?? [])).toEqual([]));
afterAll(async () => {
  await Promise.all([browser?.close(), world?.close(), api?.close()]);
  fs.rmSync(folder, { recursive: true });
});

async function newAddress() {
  const { url } = await world.request("console.address");
  return new URL(new URL(url).hash, await world.url());
}
const tokenOf = ({ hash }: URL) => hash.slice("#token=".length);
const prompts = (text: string) => world.model.requests.filter((it) => it.text.includes(text));

/** `fetch` cannot set Host. */
function send(path: string, body?: string | object, more: Record<string, string> = {}) {
  const headers = { authorization: `Bearer ${tokenOf(address)}`, ...more };
  return new Promise<{ status?: number; text: string }>((resolve, reject) => {
    const method = body === undefined ? "GET" : "POST";
    request(address.origin, { path, method, headers }, async (response) => {
      resolve({ status: response.statusCode, text: (await response.toArray()).join("") });
    })
      .on("error", reject)
      .end(typeof body === "object" && !Buffer.isBuffer(body) ? JSON.stringify(body) : body);
  });
}

describe.runIf(hasBrowser)("the chat", () => {
  test("an answer streams to every open page, and is there after a reload", async () => {
    await phone.getByText("What shall we work on?").waitFor();
    expect(phone.url()).not.toContain("token");
    await phone.say(
      `Look ${script(gate("think"), say("First **half** "), gate("rest"), say("end"))}`,
    );
    await phone.getByText("Working…").waitFor();
    world.model.open("think");
    await desktop.locator("[aria-busy=true] strong", { hasText: "half" }).waitFor();
    world.model.open("rest");
    await phone.answered("First half end");
    await expect.poll(() => phone.locator("[aria-busy=true]").count()).toBe(0);
    const live = await phone.locator(".bubble").allInnerTexts();
    await phone.reload();
    await phone.answered("First half end");
    expect(await phone.locator(".bubble").allInnerTexts()).toEqual(live);
  });

  test("an approval is found on the overview, given by a tap, and closes everywhere", async () => {
    const marker = join(world.root, "approved");
    await phone.say(
      script(bash(`echo once >> ${marker}`, { dangerouslyDisableSandbox: true }), say("It ran.")),
    );
    await desktop.show("overview");
    await desktop.button("Answer").click();
    await expect
      .poll(() => desktop.getByText(/Allow (Bash|this outside the sandbox)\?/).count())
      .toBe(2);
    await expect.poll(() => desktop.title()).toBe("(1) Chat · Spotter");
    await phone.button("Allow").tap();
    await desktop.answered("It ran.");
    expect(fs.readFileSync(marker, "utf8")).toBe("once\n");
    await expect.poll(() => desktop.button("Deny").count()).toBe(0);
    await phone.reload();
    await phone.message("→ Allow").waitFor();
    expect(await phone.button("Deny").count()).toBe(0);
  });

  test("what the agent writes stays text, and nothing that it names is fetched", async () => {
    const elsewhere = `${api.url}/pixel.png`;
    const html = `<img src=x onerror="document.title='live'"><script>document.title='live'</script>`;
    const links = `[click](javascript:alert(1)) ![chart](${elsewhere}) <b>bold</b>`;
    await desktop.say(`${html} ${script(say(`${html}\n\n${links}\n\nInert.`))}`);
    await desktop.answered("Inert.");
    const answer = desktop.message("Inert.");
    expect(await answer.innerText()).toContain(html);
    expect(await answer.innerText()).toContain("<b>bold</b>");
    expect(await desktop.locator(".messages :is(img, script, b)").count()).toBe(0);
    const targets = await answer.locator("a").evaluateAll((all) => all.map((it) => it.href));
    expect(targets).toEqual([elsewhere]);
  });

  test("a picture and a file reach the agent, and its files can be seen and saved", async () => {
    const png = ffmpeg("-f lavfi -i color=teal:64x48 -frames:v 1 -f image2pipe -c:v png -");
    const page = "<script>alert(1)</script>";
    world.write("plot.png", png);
    world.write("周报.html", page);
    await desktop.locator("input[type=file]").setInputFiles([
      { name: "shot.png", mimeType: "image/png", buffer: png },
      { name: "../notes.txt", mimeType: "text/plain", buffer: Buffer.from("notes") },
    ]);
    const sendBack = ["plot.png", "周报.html"].map((path) =>
      call("mcp__spotter__send_file", { path }),
    );
    const name = script(sendBack, say("Sent back."));
    await desktop.say(name);
    await desktop.answered("Sent back.");
    expect(prompts(name)[0].text).toContain("notes.txt");
    expect(prompts(name)[0].imageTypes).toEqual(["image/png"]);
    await desktop.reload();
    for (const picture of ["shot.png", "plot.png"]) {
      await expect
        .poll(() => desktop.getByAltText(picture).evaluate((it) => it.naturalWidth))
        .toBe(64);
    }
    const [saved] = await Promise.all([
      desktop.waitForEvent("download"),
      desktop.button("周报.html").click(),
    ]);
    expect(fs.readFileSync(await saved.path(), "utf8")).toBe(page);
  });

  test("the microphone's sound is transcribed, shown and answered", async () => {
    api.hears.push(`show the status ${script(say("Heard you."))}`);
    await phone.button("Record").tap();
    await phone.getByText(/Recording ([2-9]|\d\d)s/).waitFor();
    await phone.button("Send").tap();
    await phone.answered("Heard you.");
    await phone.message("🎤 show the status").waitFor();
    await expect
      .poll(() => phone.locator("audio").evaluate((it) => it.duration))
      .toBeGreaterThan(0);
    const heard = ffmpeg("-i - -f s16le -", api.heard[0].audio);
    expect(heard.some((_, at) => at % 2 === 0 && heard.readInt16LE(at) > 3000)).toBe(true);
    await desktop.button("Record").click();
    await desktop.getByText("The microphone is not available").waitFor();
  });

  test("a message whose receipt was lost stays in the field, and runs once", async () => {
    const name = script(say("Only once."));
    await desktop.route("**/api/say", (route) => route.fetch().then(() => route.abort()), {
      times: 1,
    });
    await desktop.locator("textarea").fill(name);
    await desktop.keyboard.press("Enter");
    await desktop.getByText("Spotter cannot be reached").waitFor();
    await desktop.answered("Only once.");
    await desktop.reload();
    expect(await desktop.locator("textarea").inputValue()).toBe(name);
    await desktop.button("Send").click();
    await expect.poll(() => desktop.locator("textarea").inputValue()).toBe("");
    await world.idle();
    expect(prompts(name)).toHaveLength(1);
    await expect.poll(() => desktop.locator(".mine", { hasText: name }).count()).toBe(1);
  });

  test("a refused message, a forgotten one and a pasted token are not in the history", async () => {
    const secret = word();
    await phone.say("long ".repeat(500));
    await phone.message("2,000").waitFor();
    await phone.say(`/remember ${secret}`);
    await world.until("the note", async () => (await world.request("memory.history")).length);
    await phone.say(`/forget --all ${secret}`);
    await phone.say(`/why ${address.href}`);
    await world.idle();
    await expect
      .poll(async () => {
        await phone.reload();
        await phone.message("/why").waitFor();
        return phone.getByRole("log").innerText();
      })
      .not.toMatch(new RegExp(`${secret}|long long|${tokenOf(address)}`));
  });
});

describe.runIf(hasBrowser)("the views", () => {
  beforeAll(async () => {
    await world.request("events.emit", { type: "night" });
    await addWork(world);
  });
  const card = (name: string) => desktop.getByRole("region", { name, exact: true });

  test("the overview has what needs me, both charts and health", async () => {
    await desktop.show("overview");
    await card("Needs you").getByText("No space left").waitFor();
    expect(await card("Cost").locator(".mark").count()).toBe(30);
    expect(await card("Self-check score").locator("strong").innerText()).toBe("9/10");
    await card("Self-check score").getByRole("slider").press("Home");
    await card("Self-check score").getByText("5/10").waitFor();
    expect(await card("Health").innerText()).toMatch(/console: connected/);
  });

  test("a run shows its why as a chain", async () => {
    await desktop.show("runs");
    await desktop.getByRole("link", { name: /#2 / }).click();
    await card("Run #2").locator(".chain").waitFor();
    const chain = await desktop.locator(".chain > li").allInnerTexts();
    expect(chain.join("|")).toMatch(
      /chat\.message.*\|.*claude.*\|.*Allow .*→ Allow.*\|Outcome.*done/s,
    );
    await desktop.show("runs/9999");
    await desktop.getByText("The ledger has no such run").waitFor();
  });

  test("a rule shows its next times, and can be paused", async () => {
    await desktop.show("rules");
    const next = await card("morning").locator("time").first().getAttribute("datetime");
    expect(next).toMatch(/-01-01T09:00/);
    await card("morning").getByRole("button", { name: "Pause" }).click();
    await card("morning").getByRole("button", { name: "Resume" }).waitFor();
    const { rules } = await world.request("rules.list");
    expect(rules.find(({ name }) => name === "morning").paused).toBe("person");
  });

  test("tasks stand in their columns, above the deliveries", async () => {
    await desktop.show("tasks");
    expect(await card("Needs you").innerText()).toContain("Upgrade the payment library");
    expect(await card("Waiting").innerText()).toContain("Remove the old checkout");
    expect(await card("Ended").innerText()).toContain("Write the release notes");
    await card("Deliveries").getByText("Needs approval").waitFor();
  });

  test("memory and skills show their text, history and diffs", async () => {
    await desktop.show("memory");
    await desktop.getByRole("link", { name: "MEMORY.md" }).click();
    await desktop.locator(".source", { hasText: "Tuesdays" }).waitFor();
    await desktop.locator(".diff .added", { hasText: "Tuesdays" }).waitFor();
    await desktop.getByRole("link", { name: /^release/ }).click();
    await desktop.locator(".source", { hasText: "Cut a release." }).waitFor();
  });

  test("every view fits both screens, with no failure and a name on every control", async () => {
    for (const page of [phone, desktop]) {
      for (const view of VIEWS) {
        await page.show(view);
        const flaws = await page.evaluate(() => {
          const all = (selector: string) => [...document.querySelectorAll<HTMLElement>(selector)];
          return [
            ...all("html, .page, .scroller, .card").filter((it) => it.scrollWidth > it.clientWidth),
            ...all("a, button, textarea, input:not([hidden])").filter(
              (it) => !(it.textContent?.trim() || it.ariaLabel || it.querySelector("[alt]")),
            ),
            ...all(".problem"),
          ].map((it) => it.outerHTML.slice(0, 200));
        });
        expect(flaws, view).toEqual([]);
      }
    }
  });

  test("light and dark follow the device", async () => {
    const brightness = (page: Page) =>
      page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
    expect(await brightness(phone)).toBeLessThan(50);
    expect(await brightness(desktop)).toBeGreaterThan(200);
  });

  test("the keyboard alone gives a command and opens a run", async () => {
    const { keyboard } = desktop;
    async function tabTo(selector: string) {
      for (let tabs = 0; (await desktop.locator(`${selector}:focus`).count()) === 0; tabs++) {
        expect(tabs, selector).toBeLessThan(30);
        await keyboard.press("Tab");
      }
      await keyboard.press("Enter");
    }
    await desktop.show("chat");
    await desktop.locator("textarea:focus").waitFor();
    await keyboard.type("/usa");
    await desktop.getByRole("list", { name: "Commands" }).waitFor();
    for (const key of ["Shift+Tab", "Shift+Tab", "Enter"]) await keyboard.press(key);
    await expect.poll(() => desktop.locator("textarea:focus").inputValue()).toBe("/usage ");
    await keyboard.press("Enter");
    await desktop.message("Last 7 days").waitFor();
    await tabTo('nav a[href="#/runs"]');
    await desktop.locator("a.row").first().waitFor();
    await tabTo("a.row");
    await desktop.locator(".detail:focus .chain").waitFor();
  });

  test("the page, the views and the chat change language together", async () => {
    await phone.show("runs/1");
    await phone.button("中文").tap();
    await phone.getByRole("region", { name: "运行 #1" }).getByText("完成").waitFor();
    await phone.reload();
    await phone.getByRole("link", { name: "对话" }).tap();
    await expect.poll(() => phone.locator("html").getAttribute("lang")).toBe("zh");
    await phone.say("/usage");
    await phone.message("最近 7 天").waitFor();
    await phone.button("English").tap();
  });
});

describe("access", () => {
  const status = { name: "status" };

  test("`spotter console` prints a working address, whose token is in no file", async () => {
    const { stdout } = await world.cli(["console"]);
    expect(stdout).toMatch(/^https:\/\/desk\.tail\.example\/#token=[\w-]{32}\n$/);
    const token = tokenOf(new URL(stdout));
    expect((await send("/api/ask", status, { authorization: `Bearer ${token}` })).status).toBe(200);
    const state = fs.readdirSync(join(world.home, "state"), { withFileTypes: true });
    const files = state.filter((it) => it.isFile()).map((it) => join(it.parentPath, it.name));
    expect(files.map((it) => fs.readFileSync(it, "latin1")).join() + world.log()).not.toContain(
      token,
    );
  });

  test("every route with data needs the token, also on loopback", async () => {
    const routes = {
      stream: undefined,
      "file?reference=a": undefined,
      say: {},
      tap: {},
      ask: status,
      file: "x",
      leave: "",
    };
    for (const authorization of ["", "Bearer ", "Bearer wrong", tokenOf(address)]) {
      for (const [path, body] of Object.entries(routes)) {
        expect((await send(`/api/${path}`, body, { authorization })).status, path).toBe(401);
      }
    }
  });

  test.each([
    [200, { host: "localhost:9999", origin: "http://localhost:9999" }],
    [200, { host: OUTER, origin: `https://${OUTER}` }],
    [200, { origin: `https://${OUTER}` }],
    [403, { host: "elsewhere.example" }],
    [403, { host: "localhost.elsewhere.example" }],
    [403, { host: OUTER, origin: `http://${OUTER}` }],
    [403, { origin: "http://127.0.0.1:1" }],
    [403, { origin: "null" }],
  ])("it answers %i to %j", async (expected, headers) => {
    expect((await send("/api/ask", status, headers)).status).toBe(expected);
    expect((await send("/", undefined, headers)).status).toBe(expected);
  });

  test.each([
    [400, "not JSON", "/api/say", "{"],
    [400, "empty", "/api/say", { key: "a", text: " " }],
    [400, "name", "/api/ask", { name: "console.address" }],
    [400, "no file", "/api/ask", { name: "memory.read", input: { path: "../.env" } }],
    [404, "no longer kept", "/api/file?reference=../ledger.db", undefined],
    [404, "nothing here", "/../gateway.js", undefined],
    [413, "50 MB", "/api/file", Buffer.alloc(50 * 2 ** 20 + 1)],
  ])("bad input gets %i and the words %j", async (status, words, path, body) => {
    expect(await send(path, body)).toEqual({ status, text: expect.stringContaining(words) });
  });

  test.runIf(hasBrowser)(
    "a page outlives a restart, and a question from before it can be answered",
    async () => {
      await desktop.show("chat");
      await world.stop();
      await desktop.getByText("Reconnecting").waitFor();
      await world.start();
      await desktop.getByText("Connected", { exact: true }).waitFor();
      await desktop.button("Merge").click();
      await desktop.message("is merged into main").waitFor();
    },
  );

  test.runIf(hasBrowser)("signing out voids that address, and a reset voids all", async () => {
    const [second, third] = [await newAddress(), await newAddress()];
    await phone.button("Sign out").tap();
    await desktop.getByLabel("Address with token").fill(second.href);
    await desktop.keyboard.press("Enter");
    await desktop.message("is merged into main").waitFor();
    expect((await send("/api/ask", status)).status).toBe(401);
    await world.request("console.address", { reset: true });
    await desktop.getByLabel("Address with token").waitFor();
    expect(await desktop.locator(".message").count()).toBe(0);
    const authorization = `Bearer ${tokenOf(third)}`;
    expect((await send("/api/ask", status, { authorization })).status).toBe(401);
    expect(world.log()).not.toContain('"level":"error"');
  });
});
