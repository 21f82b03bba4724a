// The faults of rules.json, and the troubles of its triggers, in Chinese.
import { translator } from "../../../core/ports/phrases.ts";

export const faultIn = translator({
  "a comma is missing before this": "这里前面少了一个逗号",
  "a colon is missing after the name": "名称后面少了一个冒号",
  "a closing {0} is missing": "少了收尾的 {0}",
  "this is nested over {0} deep": "这里的嵌套超过了 {0} 层",
  "a value is missing": "少了一个值",
  "a name in double quotes is missing": "少了一个用双引号括起来的名称",
  "there is more after the last }": "最后一个 } 后面还有多余的内容",
  'a closing " is missing; write a line break in a text as \\n':
    '少了收尾的 "；文本中的换行请写成 \\n',
  "write a backslash in a text as \\\\": "文本中的反斜杠请写成 \\\\",
  "write a tab in a text as \\t": "文本中的制表符请写成 \\t",
  'use straight double quotes (") in place of {0}': '请把 {0} 换成英文双引号（"）',
  "write {0} in place of {1}": "请把 {1} 换成半角的 {0}",
  "there is an unusual space here. Type the line's spaces again":
    "这里有一个特殊的空格，请重新输入这一行的空格",
  "a comment begins with //": "注释要以 // 开头",
  "{0} is not valid here. Names and texts need double quotes":
    "这里不能写 {0}。名称和文本要用双引号括起来",
  "{0} is not valid JSON": "{0} 不是有效的 JSON",
  "this is not UTF-8. Save the file as UTF-8": "文件不是 UTF-8 编码，请另存为 UTF-8",
  "the file is empty. To have no rules, write {}": "文件是空的。如果不需要规则，请写 {}",
  "it cannot be read: {0}": "无法读取：{0}",

  "{0} is there twice. Remove one": "{0} 出现了两次，请删掉一个",
  "no such field": "没有这个字段",
  "no such field. Write {0}": "没有这个字段，应写成 {0}",
  "it is missing": "缺少这一项",
  "it is empty": "内容是空的",
  "an earlier rule has this name": "前面已有同名的规则",
  "name exactly one of {0}": "请从这些触发器中选且只选一个：{0}",
  "use letters, digits, - and _": "只能用字母、数字、- 和 _",
  'say what to do, with "prompt", "command" or "notify"':
    '请用 "prompt"、"command" 或 "notify" 说明要做什么',
  "a rule has {0} or {1}, not both": "一条规则只能有 {0} 或 {1} 之一",
  "it needs a {0}": "它需要和 {0} 一起使用",
  'it limits commands, and the rule has none. An agent is limited by "budget"':
    '它限制的是命令，而这条规则没有命令。限制智能体请用 "budget"',
  "write the channel and the chat's id: {0}": "请写出渠道和聊天的 id：{0}",
  'write an http(s) address, or "$NAME"': '请写 http(s) 地址，或 "$NAME"',
  'write "$NAME", and put the value in .env': '请写 "$NAME"，并把值放进 .env',
  'write "$NAME", and put the value in .env as NAME=..': '请写 "$NAME"，并在 .env 中写上 NAME=值',
  'write "owner", "origin", "nobody", or an object with one of chat, file, url and command':
    '请写 "owner"、"origin"、"nobody"，或含有 chat、file、url、command 之一的对象',
  "write a trigger, such as {0}": "请写一个触发器，如 {0}",
  "write a duration, such as {0}, {1} or {2}": "请写时长，如 {0}、{1} 或 {2}",
  "write 1s or more, such as {0}, {1} or {2}": "请写不少于 1s 的时长，如 {0}、{1} 或 {2}",
  "write an IANA zone, such as {0}": "请写 IANA 时区，如 Asia/Shanghai",
  "write a date and time, such as {0}": "请写日期和时间，如 {0}",
  'write { "rules": [ ... ] }': '请写成 { "rules": [ ... ] }',
  "a webhook needs {0} or {1}": "webhook 需要 {0} 或 {1}",
  '"none" would send the password in the clear, so it is only for this machine':
    '"none" 会明文发送密码，所以只能用于本机',

  "@reboot is no schedule. To act at each start of Spotter, write {0}":
    "@reboot 不是定时计划。要在 Spotter 每次启动时执行，请写 {0}",
  "{0+} ({1} is minute, hour, day, month, weekday)": "{0}（{1} 依次是分、时、日、月、星期）",

  "{0} is not set. Add {1} to .env, then send /rules reload.":
    "{0} 没有设置。请在 .env 中加上 {1}，然后发送 /rules reload。",
  "{0} holds over {1} files. Name a smaller folder.":
    "{0} 中的文件超过 {1} 个，请指定一个小一些的文件夹。",
  "{0} does not exist. Name a repository's folder.": "{0} 不存在，请指定仓库所在的文件夹。",
  "{0} Check the user and the password; many providers need an app password.":
    "{0} 请检查用户名和密码；很多邮箱需要专门的授权码。",
  "{0} did not list {1}.": "{0} 没有列出 {1} 中的邮件。",
  "{0} closed {1}.": "{0} 关闭了 {1}。",
  "{0} hung up.": "{0} 断开了连接。",

  // node-cron's.
  "{0+}; {1+}": "{0}；{1}",
  "pattern includes illegal characters": "表达式中有不允许的字符",
  "expected 5 or 6 fields but got {0}": "应有 5 或 6 个字段，实际是 {0} 个",
  "{0} is an impossible day of month for the given month": "{0}：那个月没有这一天",
  "{0} is a invalid expression for {1+}": "{0} 不是有效的“{1}”",
  second: "秒",
  minute: "分",
  hour: "时",
  "day of month": "日",
  month: "月",
  "week day": "星期",
});
