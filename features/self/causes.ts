// Why the supervisor rolled a release back. It knows no reader, and may be of an older release.
import type { Language } from "../../core/kernel/index.ts";
import { translator } from "../../core/ports/phrases.ts";

const phraseIn = translator({
  "It stopped responding.": "新版本失去了响应。",
  "It could not be started: {0}": "新版本无法启动：{0}",
  "It was killed by {0}.": "新版本被信号 {0} 终止。",
  "It exited with code {0}.": "新版本退出了，退出码是 {0}。",
  "It answered no message within {0} s of starting.": "新版本启动后 {0} 秒内没有回复任何消息。",
  "Spotter was killed twice while it ran.": "新版本运行期间，Spotter 两次被强行终止。",
});

/** The first line is the supervisor's. The rest is what the gateway printed. */
export function causeIn(cause: string, language: Language): string {
  return cause.replace(/^.*/, (line) => phraseIn(line, language));
}
