import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import {
  listRecipes,
  parseValues,
  ruleOf,
} from "../../../../features/automation/recipes/recipe.ts";
import { installed } from "../../../support/programs.ts";
import { makeRepository, policy } from "../../../support/repository.ts";
import { bash, call, createWorld, say, sayResult } from "../../../support/world.ts";

const KEY = "key-of-the-assistants";
const pages = {};
const hits = [];
const server = createServer(async (request, response) => {
  hits.push(request.url);
  if (request.url !== "/v1/chat/completions") {
    return response.writeHead(pages[request.url] ? 200 : 503).end(pages[request.url]);
  }
  if (request.headers.authorization !== `Bearer ${KEY}`) return response.writeHead(401).end();
  const { model } = await json(request);
  const content = { fond: "There are many. Try Acme, it is quick.", cold: "Try Acmeister." }[model];
  response
    .writeHead(content ? 200 : 404)
    .end(JSON.stringify({ choices: [{ message: { content } }] }));
});
let w;
let site;
beforeAll(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  site = `http://127.0.0.1:${server.address().port}`;
  w = await createWorld({ env: { ASSISTANTS_API_KEY: KEY } });
  // The model answers with what the rule handed it.
  const events = ({ history }) => history.match(/\/\S*events\S*\.json/g).at(-1);
  w.model.when("file of events", (it) => call("Read", { file_path: events(it) }), sayResult());
});
afterAll(() => Promise.all([w.close(), server.close()]));

const add = (name, values) => w.request("recipes.add", { name, values });
const rule = (action, name) => w.request("tools.call", { name: "rule", input: { action, name } });
const withCurl = test.runIf(installed("curl"));
const OFTEN = "*/2 * * * * *";
/** Waits until the page has been fetched this many more times. */
function fetched(path, times) {
  const from = hits.length;
  return w.until(path, () => hits.slice(from).filter((it) => it === path).length >= times);
}

withCurl("news: feeds become a digest, and a dead source is named", async () => {
  pages["/rss"] = `<rss><item><title>Comet seen</title><link>${site}/comet</link></item></rss>`;
  const added = await w.cli([
    "recipes",
    "add",
    "news",
    `urls=${site}/rss ${site}/dead`,
    "topics=space",
  ]);
  expect(added).toMatchObject({ code: 0, stdout: expect.stringContaining("Added") });
  expect((await w.answered("Comet seen")).text).toMatch(/\/comet.*\/dead.*503/s);
  expect(w.model.requests[0].text).toContain("cares about: space");
  expect(w.model.requests[0].text).not.toContain("Comet");
});

withCurl("recommended: each assistant is asked, with the key and without an agent", async () => {
  const before = w.model.requests.length;
  const values = `product=Acme question=Best "shop"; $(exit 1)? api=${site}/v1 models=fond,cold,gone`;
  await w.command(`/recipes add recommended ${values}`, "Added");
  const { text } = await w.sees("fond:");
  expect(text).toMatch(/\$\(exit 1\).*fond: ✅ Acme.*it is quick.*cold: ❌ Acme.*gone: ⚠.*404/s);
  expect(w.model.requests).toHaveLength(before);
});

withCurl.each([
  ["free-quotas", "urls", "Free: 100 calls", "Free: 50 calls"],
  ["price", "url", "€349", "€299"],
])(
  "%s: the agent wakes for a change that matters, and for no other",
  async (name, field, old, now) => {
    const page = (text, noise) =>
      `<h1>Plan</h1><p>${text}</p><p>Sign up</p><p>${noise} visitors</p>`;
    const path = `/${name}`;
    pages[path] = page(old, 1);
    await add(name, { [field]: site + path, cron: OFTEN });
    await w.answered(old);
    const before = w.model.requests.length;
    pages[path] = page(old, 2);
    await fetched(path, 2);
    expect(w.model.requests).toHaveLength(before);
    pages[path] = page(now, 3);
    await w.answered(now);
    await rule("delete", name);
    expect(w.model.requests.at(-1).history).toContain(old);
  },
);

withCurl(
  "uptime: no model is called while the site is up, and one run when it goes down",
  async () => {
    const before = w.model.requests.length;
    pages["/health"] = "ok";
    await add("uptime", { url: `${site}/health`, cron: "* * * * * *" });
    await fetched("/health", 2);
    expect(w.model.requests).toHaveLength(before);
    pages["/health"] = undefined;
    expect((await w.answered("gate.failed")).text).toContain("503");
    await fetched("/health", 4);
    await rule("delete", "uptime");
    expect(w.model.requests).toHaveLength(before + 2);
  },
);

test("clean-up: a task's change goes through review and approval to main", async () => {
  const shop = makeRepository(join(w.root, "shop"), { ...policy({}), "dead.js": "unused\n" });
  w.model.when("one small clean-up", bash("rm dead.js"), say("Removed dead.js."));
  w.model.when("Review a change", say("VERDICT: APPROVE"));
  await add("clean-up", { project: shop.path, verify: "test -e README.md" });
  await rule("run", "clean-up");
  (await w.button("Merge", "dead.js"))();
  await w.sees(/Weekly clean-up: done.*Removed dead.js/s);
  expect(shop.files()).not.toContain("dead.js");
});

test("wrong values add nothing, and are told with the recipe's fields", async () => {
  await expect(add("price", { ulr: "x" })).rejects.toThrow(/no field ulr.*url: it is missing/s);
  await expect(add("price", { url: "file:///x" })).rejects.toThrow("http(s)");
  await expect(add("price", { url: site, cron: "daily" })).rejects.toThrow(/cron/);
  await expect(add("../price", {})).rejects.toThrow("There are: clean-up");
  await add("uptime", { url: site, cron: "0 0 1 1 *" });
  await expect(add("uptime", { url: site })).rejects.toThrow("already a rule");
  await w.command("/recipes", "uptime: A probe");
  expect((await w.cli(["recipes"])).stdout).toContain("cron=  When. (*/5 * * * *)");
});

test("a recipe speaks Chinese too, and takes a full-width equals sign", async () => {
  const price = (await listRecipes("dist/recipes")).find(({ name }) => name === "price");
  const made = (...words) => ruleOf(price, parseValues(words), undefined, "zh");
  expect(made).toThrow(/url: 缺少.*商品页面/s);
  expect(made(`url＝${site}`)).toMatchObject({
    about: "关注一件商品的价格。",
    env: { URL: site },
  });
});
