// Without a gateway, the owner's own terminal searches the files and the ledger itself.
import { existsSync } from "node:fs";
import { GatewayDown } from "../adapters/host/control/client.ts";
import { timezoneOf } from "../adapters/host/home/settings.ts";
import { createMask } from "../adapters/host/secrets/index.ts";
import { kernelOn, openDatabase } from "../adapters/host/sqlite/index.ts";
import { OWNER_IN_PERSON } from "../core/ports/audience.ts";
import { findHits, type Hit, openSearch } from "../features/memory/index.ts";
import type { Context } from "./context.ts";

export async function searchHere(context: Context, query: string, limit: number): Promise<Hit[]> {
  const { home, environment } = context;
  if (!existsSync(home.ledger)) throw new GatewayDown();
  const database = openDatabase(home.ledger, { readonly: true });
  const { runs } = kernelOn(database);
  const timezone = timezoneOf(environment);
  const search = openSearch(home, { open: openDatabase, runs, timezone });
  try {
    return await findHits(search, { query, limit }, OWNER_IN_PERSON, createMask().mask);
  } finally {
    search.close();
    database.close();
  }
}
