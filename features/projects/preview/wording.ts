import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  about: "Send a picture of a page on this computer",
  usage: "Name a page or a service, such as `/preview localhost:3000/cart` or `/preview web`.",
  notHere: (address: string) =>
    `${address} is no service, and no page on this computer. A preview opens only localhost, such as /preview localhost:3000.`,
  noPort: (service: string) =>
    `The Makefile and the logs of ${service} name no port. Send it, such as /preview 3000.`,
  doing: "Looking at the page",
  errors: "Console errors:",
  noErrors: "No console errors.",
  blocked: (hosts: string) => `Not loaded: ${hosts}`,
  sizes: { phone: "Phone size", desktop: "Desktop size" },
  again: "Again",
  asksPorts: (ports: string) =>
    `The agent wants to open pages on this computer's port ${ports}. It is asked once for this project; /permissions takes it back.`,
  asksHosts: (hosts: string) => `This time, the page may also reach ${hosts}.`,
};

const zh: typeof en = {
  about: "发送本机页面的截图",
  usage: "请写出页面或服务，例如 `/preview localhost:3000/cart` 或 `/preview web`。",
  notHere: (address) =>
    `${address} 既不是服务，也不是本机的页面。预览只能打开 localhost，例如 /preview localhost:3000。`,
  noPort: (service) =>
    `${service} 的 Makefile 和日志里都没有端口。请直接写出，例如 /preview 3000。`,
  doing: "正在查看页面",
  errors: "控制台错误：",
  noErrors: "控制台没有错误。",
  blocked: (hosts) => `未加载：${hosts}`,
  sizes: { phone: "手机尺寸", desktop: "电脑尺寸" },
  again: "刷新",
  asksPorts: (ports) =>
    `智能体想打开本机 ${ports} 端口上的页面。本项目只问这一次，可用 /permissions 撤销。`,
  asksHosts: (hosts) => `这一次，页面还可以访问 ${hosts}。`,
};

export const wording: Wording<typeof en> = { en, zh };
