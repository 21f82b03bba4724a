import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { claudeDesk } from "../../../support/claude-desk.ts";
import { bash, say, script } from "../../../support/model-server.ts";

const WORDS = "The certificate expired.";

test.each([
  ["within the words", "event: content_block_stop", [say(WORDS)]],
  ["after the words", "event: message_delta", [say(WORDS)]],
  ["within a call", "event: content_block_delta", [say(WORDS), bash("true")]],
])("a stream that breaks %s leaves them once", async (_, breakAt, steps) => {
  const { start, model } = await claudeDesk();
  let isBroken = false;
  const proxy = createServer(async (request, response) => {
    const { method, url } = request;
    const body = method === "POST" ? Buffer.concat(await request.toArray()) : undefined;
    const reply = await fetch(model.env.ANTHROPIC_BASE_URL + url, { method, body });
    const text = await reply.text();
    response.writeHead(reply.status, { "content-type": reply.headers.get("content-type") });
    if (isBroken || !text.includes(WORDS)) return response.end(text);
    isBroken = true;
    response.write(text.slice(0, text.lastIndexOf(breakAt)));
    await heard;
    response.destroy();
  });
  let hear;
  const heard = new Promise((resolve) => (hear = resolve));
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const { turn } = start({
    env: { ANTHROPIC_BASE_URL: `http://127.0.0.1:${proxy.address().port}` },
  });

  const { text } = await turn(script(steps), { text: () => hear() });
  expect(isBroken).toBe(true);
  expect(text.split(WORDS)).toHaveLength(2);
});
