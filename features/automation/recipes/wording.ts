import { code, type Wording } from "../../../core/ports/wording.ts";

const en = {
  about: "Ready automations",
  how: "`/recipes NAME` shows its fields, and `/recipes add NAME FIELD=VALUE …` adds it.",
  unknown: (name: string, names: string) => `There is no recipe "${name}". There are: ${names}.`,
  taken: (name: string) =>
    `There is already a rule named ${name}. Add name=ANOTHER, or delete that rule first.`,
  added: (name: string) => `Added the rule ${code(name)}. ${code(`/rules ${name}`)} shows it.`,
  running: "It runs once now.",
  noField: (key: string) => `There is no field ${key}.`,
  noName: (word: string) => `"${word}" names no field. Write FIELD=VALUE.`,
  faults: {
    missing: "it is missing.",
    url: "write one http(s) address.",
    urls: "write http(s) addresses, with spaces between them.",
    setting: "write the NAME of a setting in .env, not its value.",
  },
};

const zh: typeof en = {
  about: "现成的自动化",
  how: "`/recipes 名称` 查看字段，`/recipes add 名称 字段=值 …` 添加。",
  unknown: (name, names) => `没有名为“${name}”的配方。现有：${names}。`,
  taken: (name) => `已有名为 ${name} 的规则。请加上 name=别的名字，或先删除那条规则。`,
  added: (name) => `已添加规则 ${code(name)}。用 ${code(`/rules ${name}`)} 查看。`,
  running: "现在先运行一次。",
  noField: (key) => `没有字段 ${key}。`,
  noName: (word) => `“${word}”没有字段名。请写成 字段=值。`,
  faults: {
    missing: "缺少这一项。",
    url: "请写一个 http(s) 地址。",
    urls: "请写 http(s) 地址，用空格分隔。",
    setting: "请写 .env 中设置的名称，而不是它的值。",
  },
};

export type Fault = keyof typeof en.faults;
export const wording: Wording<typeof en> = { en, zh };
