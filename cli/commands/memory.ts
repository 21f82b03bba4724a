// Searching memory. Without a gateway, the owner's own terminal reads the files and the ledger.
import { existsSync } from "node:fs";
import { type Command, InvalidArgumentError } from "commander";
import { GatewayDown } from "../../adapters/host/control/client.ts";
import { timezoneOf } from "../../adapters/host/home/settings.ts";
import { OWNER_IN_PERSON } from "../../core/ports/audience.ts";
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
        .catch((error) => {
          if (!(error instanceof GatewayDown) || process.env.SPOTTER_TOKEN) throw error;
          return searchHere(context, query, limit);
        });
      if (hits.length === 0) process.exitCode = 1;
      if (hits.length === 0 && !options.json) return context.warn("No match.");
      const { plainHits } = await import("../../features/memory/index.ts");
      context.show(options, hits, plainHits(hits));
    });
}

async function searchHere(context: Context, query: string, limit: number): Promise<Hit[]> {
  const { home, environment } = context;
  if (!existsSync(home.ledger)) throw new GatewayDown();
  const { kernelOn, openDatabase } = await import("../../adapters/host/sqlite/index.ts");
  const { mask } = (await import("../../adapters/host/secrets/index.ts")).createMask();
  const { findHits, openSearch } = await import("../../features/memory/index.ts");
  const database = openDatabase(home.ledger, { readonly: true });
  const { runs } = kernelOn(database);
  const timezone = timezoneOf(environment);
  const search = openSearch(home, { open: openDatabase, runs, timezone });
  try {
    return await findHits(search, { query, limit }, OWNER_IN_PERSON, mask);
  } finally {
    search.close();
    database.close();
  }
}
