import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  about: "List, add and switch projects",
  howToAdd: "Add one with `/project add ~/code/shop`.",
  missing: "missing",
  busy: "working",
  switched: (name: string, directory: string) => `📁 Now in **${name}**, ${directory}.`,
  bound: (name: string, directory: string) =>
    `📁 This topic now works in **${name}**, ${directory}, for everyone in it.`,
  newConversation: "A new conversation begins here. To take the talk along, ask the agent to move.",
  ownConversation: (last?: string) =>
    `It goes on with this project's own conversation${last ? `, last about “${last}”` : ""}.`,
  moving: "Moving to the project",
  mayAdd: (directory: string) => `📁 **Add ${directory} as a project?**`,
  onceAdded: "The work goes on there, and `/diff` and `/undo` cover it.",
  goesOn: "Work in the other project goes on. Reply to one of its messages to write to it.",
  removed: (name: string) => `Removed **${name}** from the list. Its files stay as they are.`,
  wasRemoved: (name: string) => `📁 The project **${name}** was removed. This is the workspace.`,
  unknown: (name: string) => `There is no project "${name}". /project lists them.`,
  builtIn: (name: string) => `"${name}" is built in, and cannot be removed.`,
  noDirectory: (path: string) => `${path} is no directory. Check the path, or create it first.`,
  badName: (name: string) =>
    `"${name}" cannot name a project. Give a name of letters, digits and hyphens, other than workspace, self, add, remove and list: /project add NAME DIRECTORY`,
  taken: (name: string, path: string) =>
    `"${name}" is already ${path}. Choose another name, or first: /project remove ${name}`,
};

const zh: typeof en = {
  about: "列出、添加和切换项目",
  howToAdd: "用 `/project add ~/code/shop` 添加项目。",
  missing: "目录不存在",
  busy: "工作中",
  switched: (name, directory) => `📁 已切换到 **${name}**，${directory}。`,
  bound: (name, directory) => `📁 本话题已绑定到 **${name}**，${directory}，对话题中所有人生效。`,
  newConversation: "这里是一段新对话。想带上刚才的对话，直接让助手切换过去即可。",
  ownConversation: (last) => `接着这个项目自己的对话${last ? `，上次说到“${last}”` : ""}。`,
  moving: "正在切换项目",
  mayAdd: (directory) => `📁 **把 ${directory} 添加为项目吗？**`,
  onceAdded: "之后在那里继续。改动可以用 `/diff` 查看、`/undo` 撤销。",
  goesOn: "另一个项目的工作仍在继续。回复它的消息即可与它对话。",
  removed: (name) => `已从列表移除 **${name}**，文件保持不变。`,
  wasRemoved: (name) => `📁 项目 **${name}** 已被移除，现在位于工作区。`,
  unknown: (name) => `没有名为“${name}”的项目。用 /project 查看列表。`,
  builtIn: (name) => `“${name}”是内置的，不能移除。`,
  noDirectory: (path) => `${path} 不是目录。请检查路径，或先创建它。`,
  badName: (name) =>
    `“${name}”不能用作项目名。请使用字母、数字和连字符，且不能是 workspace、self、add、remove 或 list：/project add 名称 目录`,
  taken: (name, path) => `“${name}”已指向 ${path}。请换个名字，或先执行 /project remove ${name}`,
};

export const wording: Wording<typeof en> = { en, zh };
