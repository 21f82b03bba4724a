// Nobody can pronounce a slash. Only a whole utterance counts: "stop the server" is for the agent.
const PHRASES = {
  stop: "stop|stop it|stop that|stop stop|stop now|cancel|停|停停|停停停|停止|停下|停下来|停下來|停一下|取消",
  clear:
    "clear|new chat|new conversation|new session|start a new chat|start a new conversation|新对话|新對話|新会话|新會話|新的对话|开新对话|清空对话",
  status: "status|progress|status report|进度|進度|状态|狀態|看进度|查看进度|查看状态",
  retry: "retry|重试|重試",
  help: "help|帮助|幫助",
  usage: "usage|用量|额度|額度",
  today: "today|今天|今日",
  "voice on": "voice on|打开语音|开启语音|打開語音",
  "voice off": "voice off|关闭语音|關閉語音",
};

function bare(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}

const COMMANDS = new Map(
  Object.entries(PHRASES).flatMap(([command, phrases]) =>
    phrases.split("|").map((phrase) => [bare(phrase), `/${command}`]),
  ),
);

export function commandSaid(transcript: string): string | undefined {
  return COMMANDS.get(bare(transcript).replace(/^(please|slash|请|請)|(please|吧)$/g, ""));
}
