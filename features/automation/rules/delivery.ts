// A result's way to places other than its run's chat. Each is a run of its own, so that it outlives
// a crash, and its failure is told like any other.

import { createHmac } from "node:crypto";
import { appendFile, mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Address, chatOf, type Run } from "../../../core/kernel/index.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { WordedError } from "../../../core/ports/reason.ts";
import { formatDay, formatTime } from "../../../core/ports/wording.ts";
import { resolvePath } from "../../../core/system/paths.ts";
import { ruleStep } from "../../runs/index.ts";
import { addressOf } from "./decide.ts";
import type { Parts } from "./parts.ts";
import { destinationsOf, type LoadedRule, timeoutOf } from "./rule.ts";
import { fillSettings } from "./variables.ts";

export const DELIVER = "rules.deliver";
const WAITS = [0, 2000, 15_000, 60_000];

/** In the transaction that ends the run. */
export function dispatch(
  { kernel, active }: Parts,
  rule: LoadedRule,
  run: Run,
  text: string,
  origin?: Address,
): void {
  const placeOf = (to: Address): string => `${chatOf(to)} ${to.thread}`;
  const served = new Set(run.to ? [placeOf(run.to)] : []);
  const chats = destinationsOf(rule).flatMap((to) => addressOf(to, active.ownerChat, origin) ?? []);
  for (const to of chats) {
    if (served.has(placeOf(to))) continue;
    served.add(placeOf(to));
    const calm = !rule.urgent;
    kernel.outbox.post({ to, message: { text }, run: run.id, silent: calm, unprompted: calm });
  }
  const timeoutMs = timeoutOf(rule, "delivery");
  for (const [index, to] of destinationsOf(rule).entries()) {
    if (typeof to === "string" || "chat" in to) continue;
    const work =
      "command" in to
        ? { kind: "command", prompt: `exec < "$SPOTTER_RESULT"\n${to.command}`, timeoutMs }
        : { kind: DELIVER, prompt: JSON.stringify(to), safe: "url" in to };
    const { trust, language, directory, hops, chain } = run;
    const { name, version } = rule;
    const labels = ruleStep.set({ stage: "delivery", of: run.id, needsEnv: rule.env && true });
    const title = `${rule.name} → ${Object.keys(to)[0]}`;
    const lane = `rule:${rule.name} delivery ${index}`;
    const shared = { trust, language, directory, rule: { name, version }, labels };
    kernel.runs.enqueue(
      { ...work, ...shared, title, lane, priority: "background" },
      { hops, chain },
    );
  }
}

export async function deliver(parts: Parts, job: Run, signal: AbortSignal): Promise<undefined> {
  const { kernel, active, variables, timezone, secrets, post } = parts;
  const run = kernel.runs.table.require(ruleStep.of(job)?.of ?? 0);
  const [text, at] = [secrets.mask(run.answer ?? ""), run.endedAt ?? kernel.now()];
  const to: { file: string } | { url: string; secret?: string } = JSON.parse(job.prompt);
  if ("file" in to) {
    const name = to.file.replaceAll("{{date}}", formatDay(at, timezone));
    const path = resolvePath(job.directory ?? active.directoryOf("."), name);
    await mkdir(dirname(path), { recursive: true });
    const entry = /\.md$/i.test(path)
      ? `## ${formatTime(at, timezone)}\n\n${text}\n\n`
      : `${text}\n`;
    return void (await appendFile(path, entry, { flush: true }));
  }

  const { url, secret } = fillSettings(to, variables);
  const body = JSON.stringify({ rule: job.rule?.name, run: run.id, at: new Date(at), text });
  const signature = secret && `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
  const headers = {
    "content-type": "application/json",
    "idempotency-key": `spotter-${run.id}-${run.createdAt}`,
    ...(signature && { "x-signature-256": signature }),
  };
  let outcome: number | string = "";
  for (const wait of WAITS) {
    await sleep(wait, undefined, { signal });
    outcome = await post(url, headers, body, signal).catch(reasonOf);
    if (typeof outcome === "number" && outcome < 300) return;
    if (typeof outcome === "number" && outcome < 500 && outcome !== 429 && outcome !== 408) break;
  }
  const [en, zh] =
    typeof outcome === "number"
      ? [`answered ${outcome}`, `返回了 ${outcome}`]
      : [`cannot be reached (${outcome})`, `无法访问（${outcome}）`];
  throw new WordedError({
    reason: `${to.url} ${en}. The result is kept with run ${run.id}.`,
    reasonZh: `${to.url} ${zh}。结果保存在运行 ${run.id} 的记录里。`,
  });
}
