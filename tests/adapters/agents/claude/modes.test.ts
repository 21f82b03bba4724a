import { expect, test } from "vitest";
import { claudeDesk } from "../../../support/claude-desk.ts";
import { bash, gate, script } from "../../../support/model-server.ts";

// The loopback model has no classifier, like any provider but Anthropic.
test("in auto, each call is announced, and once the classifier is found missing it is asked for", async () => {
  const { start, model } = await claudeDesk();
  const seen: string[] = [];
  await start({ permissions: "ask", mode: "auto" }).turn(
    script(bash("node -p 1"), gate("refused"), bash("node -p 2")),
    {
      // The change of mode must reach the CLI before the model's next call does.
      result: () => model.open("refused"),
      call({ call, proceed }) {
        seen.push(`call ${call.command}`);
        proceed({ decision: "usual" });
      },
      approval({ call, answer }) {
        seen.push(`asked ${call.command}`);
        answer({ allow: true });
      },
    },
  );
  const results = model.requests.flatMap(({ toolResults }) => toolResults.map(({ text }) => text));
  expect({ seen, results }).toEqual({
    seen: ["call node -p 1", "call node -p 2", "asked node -p 2"],
    results: [expect.stringContaining("Auto mode is unavailable"), "2"],
  });
});
