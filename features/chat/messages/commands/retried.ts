// Whoever asks for a retry hears how it ended, also if the run reports elsewhere or not at all.
import { type ChatContext, mark } from "../../../../core/domain/index.ts";
import { type Address, chatOf, type Language, type Run } from "../../../../core/kernel/index.ts";
import { isPublic } from "../../../../core/ports/audience.ts";
import { fence, type Wording } from "../../../../core/ports/wording.ts";
import { titleOf } from "../../../runs/index.ts";
import type { ChatBase } from "../../base.ts";

const askedFrom = mark<{ to: Address; language: Language }>("retriedFrom");

const wording: Wording<Record<"done" | "failed", (title: string) => string>> = {
  en: {
    done: (title) => `✅ The retry worked: ${title}`,
    failed: (title) => `❌ The retry failed too: ${title}`,
  },
  zh: { done: (title) => `✅ 重试成功：${title}`, failed: (title) => `❌ 重试仍然失败：${title}` },
};

/** Gives the function that notes where a retry was asked for. */
export function followRetries(base: ChatBase): (retry: Run, context: ChatContext) => void {
  const { runs, outbox } = base.kernel;

  function tell(run: Run): void {
    const { id, kind, state, answer, failure } = run;
    const asked = askedFrom.of(run);
    if (!asked || run.continues === undefined || (state !== "done" && state !== "failed")) return;
    const { to, language } = asked;
    const isTold = outbox
      .of(id)
      .some((it) => chatOf(it.to) === chatOf(to) && !it.question && it.state !== "held");
    if (isTold) return;
    const result = failure?.message ?? (answer && kind === "command" ? fence(answer) : answer);
    const text = [wording[language][state](titleOf(run)), result].filter(Boolean).join("\n\n");
    outbox.post({ to, message: { text }, run: id });
  }

  base.runs.hooks.ended.add("retry", tell, "last");
  return (retry, context) => {
    // A group reads only what is sent to it anyway.
    const asked = isPublic(context) ? undefined : { to: context.at, language: context.language };
    runs.amend(retry.id, { labels: askedFrom.set(asked, retry) });
  };
}
