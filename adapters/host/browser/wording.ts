import { reasonsFrom, WordedError } from "../../../core/ports/reason.ts";
import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  missing: (install: string) =>
    `A preview needs Chrome or Chromium. On the computer, run: ${install}`,
  missingAt: (path: string) => `No browser is at ${path}. Correct or remove SPOTTER_BROWSER_BIN.`,
  broken: (path: string, cause: string) => `${path} did not start: ${cause}`,
  refused: (host: string) => `Nothing answers at ${host}. Start the service first: /services`,
  leaves: (host: string) => `The page leads to ${host}, which a preview does not open.`,
  download: "This address gives a file to download, and no page.",
  late: (seconds: number) => `The page gave no picture within ${seconds} seconds.`,
  failed: (cause: string) => `The page did not open: ${cause}`,
};

const zh: typeof en = {
  missing: (install) => `预览需要 Chrome 或 Chromium。请在电脑上运行：${install}`,
  missingAt: (path) => `在 ${path} 没有找到浏览器。请更正或删除 SPOTTER_BROWSER_BIN。`,
  broken: (path, cause) => `${path} 无法启动：${cause}`,
  refused: (host) => `${host} 没有响应。请先启动服务：/services`,
  leaves: (host) => `页面跳转到了 ${host}，预览不会打开它。`,
  download: "这个地址是文件下载，不是页面。",
  late: (seconds) => `页面在 ${seconds} 秒内没有完成显示。`,
  failed: (cause) => `页面打不开：${cause}`,
};

export const wording: Wording<typeof en> = { en, zh };

const reason = reasonsFrom(wording);
export const failure = (say: Parameters<typeof reason>[0]): Error => new WordedError(reason(say));
