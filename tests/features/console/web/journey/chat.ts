import fs from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { ffmpeg } from "../../../../support/speech.ts";
import { bash, call, gate, say, script, word } from "../../../../support/world.ts";
import { hasBrowser, poll, test, tokenOf } from "./stage.ts";

describe.runIf(hasBrowser)("the chat", () => {
  test("an answer streams to every open page, and is there after a reload", async ({
    world,
    phone,
    desktop,
  }) => {
    await phone.getByText("What shall we work on?").waitFor();
    expect(phone.url()).not.toContain("token");
    await phone.say(
      `Look ${script(gate("think"), say("First **half** "), gate("rest"), say("end"))}`,
    );
    await phone.locator(".progress", { hasText: "Working…" }).waitFor();
    world.agent.open("think");
    await desktop.locator("[aria-busy=true] strong", { hasText: "half" }).waitFor();
    world.agent.open("rest");
    await phone.answered("First half end");
    await poll(() => phone.locator("[aria-busy=true]").count()).toBe(0);
    const live = await phone.locator(".bubble").allInnerTexts();
    await phone.reload();
    await phone.answered("First half end");
    expect(await phone.locator(".bubble").allInnerTexts()).toEqual(live);

    await desktop.show("runs");
    await poll(() => desktop.locator(".detail").innerText()).toMatch(
      /Asked.*Look.*Answer.*First half end.*Owner wrote on console/s,
    );
  });

  test("an approval is found on the overview, given by a tap, and closes everywhere", async ({
    world,
    phone,
    desktop,
  }) => {
    const marker = join(world.root, "approved");
    await phone.say(script(bash(`echo once >> ${marker}`), say("It ran.")));
    await desktop.show("overview");
    await desktop
      .locator(".need", { hasText: marker })
      .getByRole("link", { name: /^Run #/ })
      .waitFor();
    await desktop.press("Answer");
    await poll(() =>
      desktop
        .getByRole("log")
        .getByText(/Allow Shell\?/)
        .count(),
    ).toBe(2);
    await poll(() => desktop.title()).toBe("(1) Chat · Spotter");
    await phone.press("Allow");
    await desktop.answered("It ran.");
    expect(fs.readFileSync(marker, "utf8")).toBe("once\n");
    await poll(() => desktop.button("Deny").count()).toBe(0);
    await phone.reload();
    await phone.message("→ Allow").waitFor();
    expect(await phone.button("Deny").count()).toBe(0);
  });

  test("Markdown is shown as such, wide parts scroll, HTML stays text and nothing is fetched", async ({
    api,
    phone,
  }) => {
    const elsewhere = `${api.url}/pixel.png`;
    const html = `<img src=x onerror="document.title='live'"><script>document.title='live'</script>`;
    const row = (cell: string) => `|${` ${cell} |`.repeat(8)}`;
    const text = [
      "# Title",
      "**结论：**可以 *lean* ~~gone~~ `a<b`\nnext line",
      "3. three\n   - [x] nested\n4. four",
      "> quoted",
      [row("项目名称"), row("--:"), row("订单页面查询")].join("\n"),
      `\`\`\`js\n${"const wide = 1; ".repeat(9)}\n\`\`\``,
      html,
      `[click](javascript:alert(1)) ![chart](${elsewhere}) <b>bold</b>`,
      "Inert.",
    ].join("\n\n");
    await phone.say(`${html} ${script(say(text))}`);
    await phone.answered("Inert.");
    const answer = phone.message("Inert.");
    const shown = {
      h3: "Title",
      strong: "结论：",
      em: "lean",
      ":is(del, s)": "gone",
      "p code": "a<b",
      "ol > li[value='3'] li": "☑ nested",
      blockquote: "quoted",
    };
    for (const [selector, words] of Object.entries(shown))
      expect(await answer.locator(selector).innerText(), selector).toBe(words);
    expect(await answer.innerText()).toContain("\nnext line");
    expect(await answer.innerText()).toContain(html);
    expect(await answer.innerText()).toContain("<b>bold</b>");
    expect(await phone.locator(".messages :is(img, script, b)").count()).toBe(0);
    const targets = await answer.locator("a").evaluateAll((all) => all.map((it) => it.href));
    expect(targets).toEqual([elsewhere]);
    for (const wide of ["pre", ".scrolls"])
      expect(await answer.locator(wide).evaluate((it) => it.scrollWidth > it.clientWidth)).toBe(
        true,
      );
    expect((await answer.locator("td").first().boundingBox())?.height).toBeLessThan(40);
  });

  test("a picture and a file reach the agent, and its files can be seen and saved", async ({
    world,
    desktop,
  }) => {
    const png = ffmpeg("-f lavfi -i color=teal:64x48 -frames:v 1 -f image2pipe -c:v png -");
    const page = "<script>alert(1)</script>";
    world.write("plot.png", png);
    world.write("周报.html", page);
    await desktop.locator("input[type=file]").setInputFiles([
      { name: "shot.png", mimeType: "image/png", buffer: png },
      { name: "../notes.txt", mimeType: "text/plain", buffer: Buffer.from("notes") },
    ]);
    const sendBack = ["plot.png", "周报.html"].map((path) => call("send_file", { path }));
    const name = script(sendBack, say("Sent back."));
    await desktop.say(name);
    await desktop.answered("Sent back.");
    expect(world.agent.heard(name)[0].text).toContain("notes.txt");
    expect(world.agent.heard(name)[0].images).toEqual([expect.stringMatching(/\.png$/)]);
    await desktop.reload();
    for (const picture of ["shot.png", "plot.png"]) {
      await poll(() => desktop.getByAltText(picture).evaluate((it) => it.naturalWidth)).toBe(64);
    }
    await desktop.getByAltText("plot.png").click();
    const large = await desktop.getByRole("dialog").getByAltText("plot.png").boundingBox();
    expect(large?.width).toBeGreaterThan(600);
    await desktop.keyboard.press("Escape");
    const [saved] = await Promise.all([
      desktop.waitForEvent("download"),
      desktop.button("周报.html").click(),
    ]);
    expect(fs.readFileSync(await saved.path(), "utf8")).toBe(page);
  });

  test("the microphone's sound is sent once, transcribed, shown and answered", async ({
    api,
    phone,
  }) => {
    api.hears.push(`show the status ${script(say("Heard you."))}`);
    await phone.locator("textarea").fill("Listen:");
    await phone.press("Record");
    await phone.getByText(/Recording [1-9]\d*s/).waitFor();
    // The second tap comes while the sound is converted.
    await phone.button("Send").evaluate(async (it: HTMLElement) => {
      it.click();
      await new Promise((resolve) => setTimeout(resolve));
      it.click();
    });
    await phone.answered("Heard you.");
    expect(await phone.locator(".mine").count()).toBe(1);
    await phone.message("🎤 show the status").waitFor();
    await poll(() => phone.locator("audio").evaluate((it) => it.duration)).toBeGreaterThan(0);
    const heard = ffmpeg("-i - -f s16le -", api.heard[0].audio);
    expect(heard.some((_, at) => at % 2 === 0 && heard.readInt16LE(at) > 3000)).toBe(true);
  });

  test("a microphone that is not allowed is named", async ({ desktop }) => {
    await desktop.press("Record");
    await desktop.getByText("The microphone is not available").waitFor();
  });

  test("a message whose receipt was lost stays in the field, and runs once", async ({
    world,
    desktop,
  }) => {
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
    await desktop.press("Send");
    await poll(() => desktop.locator("textarea").inputValue()).toBe("");
    await world.idle();
    expect(world.agent.heard(name)).toHaveLength(1);
    await poll(() => desktop.locator(".mine", { hasText: name }).count()).toBe(1);
  });

  test("a refused message, a forgotten one and a pasted token are not in the history", async ({
    world,
    phone,
  }) => {
    const secret = word();
    await phone.say("long ".repeat(500));
    await phone.message("2,000").waitFor();
    await phone.say(`/remember ${secret}`);
    await world.until("the note", async () => (await world.request("memory.history")).length);
    await phone.say(`/forget --all ${secret}`);
    await phone.say(`/why ${phone.address.href}`);
    // Commands are read in order, so this reply comes after the others.
    await phone.say("/usage");
    await phone.message("Today").waitFor();
    await phone.reload();
    await phone.message("/why").waitFor();
    expect(await phone.getByRole("log").innerText()).not.toMatch(
      new RegExp(`${secret}|long long|${tokenOf(phone.address)}`),
    );
  });
});
