// The characters that Spotter adds to each request, in the default mode and a new home.
import { PROMPT_LIMIT, promptSize } from "../tests/support/prompt-size.ts";
import { createWorld } from "../tests/support/world.ts";
import { type Row, round } from "./figures.ts";

export async function measure(): Promise<Row[]> {
  const world = await createWorld({ env: { SPOTTER_PERMISSIONS: undefined } });
  try {
    const { added, tools, sandbox, whole, bare } = await promptSize(world);
    return [
      {
        figure: "Characters that Spotter adds to a request",
        spotter: `${round(added)}, of which tools ${round(tools)}. The whole request: ${round(whole)}, of which the CLI on its sandbox ${round(sandbox)}`,
        baseline: `${round(bare)}, a bare CLI's whole request`,
        target: `under ${round(PROMPT_LIMIT)}`,
        holds: added < PROMPT_LIMIT,
      },
    ];
  } finally {
    await world.close();
  }
}
