import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  about: "Ask a side question, also during a run",
  usage:
    "Write the question after it, such as `/btw which file is that in?` The agent answers from the conversation, and does not remember it.",
  unable: "This agent takes no side questions. Send it as a message.",
  failed: (reason: string) => `❌ The side question got no answer: ${reason}`,
  footer: "Side question: the agent will not remember it",
};

const zh: typeof en = {
  about: "顺便问一句，运行期间也可以",
  usage: "请把问题写在后面，例如 `/btw 那是在哪个文件里？` 智能体会根据对话回答，但不会记住。",
  unable: "这个智能体不支持顺便提问。请作为普通消息发送。",
  failed: (reason) => `❌ 这个问题没有得到回答：${reason}`,
  footer: "顺便一问：智能体不会记住",
};

export const wording: Wording<typeof en> = { en, zh };
