// Files that people send. WeCom gives a link that lasts five minutes and a key to decrypt with;
// neither belongs in the ledger, so they are kept in memory for as long as they are of use.

import { randomUUID } from "node:crypto";
import type { Agent } from "node:http";
import { unescape as percentDecode } from "node:querystring";
import type { FileContent } from "@wecom/aibot-node-sdk";
import { WordedError } from "../../../core/ports/reason.ts";
import { fetchAttachment } from "../request.ts";
import type { Sdk } from "./connection.ts";
import { because } from "./wording.ts";

const KEPT_FOR = 10 * 60_000;

interface Fetched {
  name?: string;
  bytes: Buffer;
}

export interface Files {
  keep(link: FileContent): string;
  /** Downloads once, however often it is asked. Rejects with words for the sender. */
  fetch(reference: string): Promise<Fetched>;
}

export function createFiles(
  sdk: Sdk,
  agentFor: (url: string) => Promise<Agent | undefined>,
): Files {
  const known = new Map<string, { link: FileContent; fetched?: Fetched }>();
  return {
    keep(link) {
      const reference = randomUUID();
      known.set(reference, { link });
      setTimeout(() => known.delete(reference), KEPT_FOR).unref();
      return reference;
    },
    async fetch(reference) {
      const file = known.get(reference);
      if (!file) throw new WordedError(because((say) => say.expired));
      if (file.fetched) return file.fetched;
      const { url, aeskey } = file.link;
      const { body, headers } = await fetchAttachment(url, await agentFor(url));
      const bytes = aeskey ? sdk.decryptFile(body, aeskey) : body;
      file.fetched = { bytes, name: nameIn(headers["content-disposition"] ?? "") };
      return file.fetched;
    },
  };
}

function nameIn(disposition: string): string | undefined {
  const written =
    /filename\*=UTF-8''([^;]+)/i.exec(disposition) ?? /filename="?([^";]+)/i.exec(disposition);
  // Node reads a header's bytes as Latin-1; and unlike decodeURIComponent, this forgives a lone %.
  return written?.[1] && percentDecode(Buffer.from(written[1], "latin1").toString());
}
