import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { defaultModels, Endpoint } from "../../../adapters/speech/endpoint.ts";
import { settings } from "../../../adapters/speech/settings.ts";
import { readSettings } from "../../../core/ports/settings.ts";

test("OpenAI is not asked for the model that it removes", () => {
  expect(defaultModels("https://api.openai.com/v1")).toEqual(["gpt-transcribe"]);
});

test("a relay that has lost whisper-1 is asked for its successor, unless a model was named", async () => {
  const server = createServer(async (request, response) => {
    const error = { message: "The model `whisper-1` does not exist." };
    if ((await text(request)).includes("gpt-transcribe")) response.end('{"text":"hello"}');
    else response.writeHead(404).end(JSON.stringify({ error }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const SPEECH_URL = `http://127.0.0.1:${server.address().port}/v1`;
  const hear = (more) =>
    new Endpoint(readSettings(settings, { SPEECH_URL, ...more }), {}).recognise(
      { samples: () => new Float32Array(160) } as never,
      { vocabulary: [] },
      new AbortController().signal,
    );
  expect(await hear({})).toBe("hello");
  await expect(hear({ SPEECH_MODEL: "whisper-1" })).rejects.toThrow("does not exist");
});
