// The characters that Spotter adds to each request, in the default mode and a new home, beside the
// request of `claude -p` in an empty folder. Counted are Spotter's tools and every line that the bare
// request lacks, except the CLI's own section on its sandbox, which is given apart. What Spotter switches
// off is not subtracted. A user's memory and standing orders come on top.
import { PROMPT_LIMIT, promptSize } from "../tests/support/prompt-size.ts";
import { createWorld } from "../tests/support/world.ts";
import { type Row, round } from "./figures.ts";

export async function measure(): Promise<Row[]> {
  const world = await createWorld({ env: { SPOTTER_PERMISSIONS: undefined } });
  try {
    const { added, sandbox, bare } = await promptSize(world);
    return [
      {
        figure: "Characters that Spotter adds to a request",
        spotter: `${round(added)}, and the CLI ${round(sandbox)} on its sandbox`,
        baseline: `${round(bare)}, a bare CLI's whole request`,
        target: `< ${round(PROMPT_LIMIT)}`,
        holds: added < PROMPT_LIMIT,
      },
    ];
  } finally {
    await world.close();
  }
}
