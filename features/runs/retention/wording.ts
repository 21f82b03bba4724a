import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  failed: (reason: string) =>
    `⚠️ Old records could not be cleared: ${reason}. Check the free disk space. It is tried again in six hours.`,
};

const zh: typeof en = {
  failed: (reason) => `⚠️ 未能清理过期记录：${reason}。请检查磁盘剩余空间，六小时后会再试。`,
};

export const wording: Wording<typeof en> = { en, zh };
