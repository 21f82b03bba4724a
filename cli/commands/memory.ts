import { type Command, InvalidArgumentError } from "commander";
import { GatewayDown } from "../../adapters/host/control/client.ts";
import type { Hit } from "../../features/memory/index.ts";
import { type Context, UsageError } from "../context.ts";

function limitOf(text: string): number {
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= 50) return Number(text);
  throw new InvalidArgumentError("Give a number from 1 to 50.");
}

export function register(program: Command, context: Context): void {
  program
    .command("memory")
    .description("search memory and past conversations")
    .command("search")
    .description("print matches, best first, with their sources")
    .argument("<text...>", "a few telling words")
    .option("-n, --limit <count>", "how many matches", limitOf, 10)
    .option("--json", "print JSON")
    .action(async (words: string[], options: { limit: number; json?: boolean }) => {
      const [query, limit] = [words.join(" ").trim(), options.limit];
      if (!query) throw new UsageError("Give some words: spotter memory search redis pool");
      const hits = await context
        .request<Hit[]>("memory.search", { query, limit })
        .catch(async (error) => {
          if (!(error instanceof GatewayDown) || process.env.SPOTTER_TOKEN) throw error;
          return (await import("../search.ts")).searchHere(context, query, limit);
        });
      if (hits.length === 0) process.exitCode = 1;
      if (hits.length === 0 && !options.json) return context.warn("No match.");
      const { plainHits } = await import("../../features/memory/index.ts");
      context.show(options, hits, plainHits(hits));
    });
}
