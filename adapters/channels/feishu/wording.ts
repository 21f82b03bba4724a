import { reasonsFrom } from "../../../core/ports/reason.ts";
import type { Wording } from "../../../core/ports/wording.ts";

const PUBLISH = "then publish a new version of the app.";
const PUBLISH_ZH = "然后发布应用的新版本。";

const en = {
  unreachable: (cause: string) =>
    `Feishu cannot be reached (${cause}). Check the network, and FEISHU_PROXY or HTTPS_PROXY.`,
  notFeishu: (status: number) =>
    `Feishu's address gave HTTP ${status} and no answer from Feishu. If this lasts, check FEISHU_DOMAIN and the proxy.`,
  refused: (code: number, words: string, fix: string) =>
    `Feishu refused (${code}: ${words}). ${fix}`.trim(),
  fixes: {
    credentials:
      "Copy FEISHU_APP_ID and FEISHU_APP_SECRET again from the developer console, and check that FEISHU_DOMAIN is right: feishu or lark.",
    domain: "The app lives elsewhere. Set FEISHU_DOMAIN to the other of feishu and lark.",
    connections: "The app has too many connections. Stop other programs that use it.",
    allowlist: "Add this machine's address to the app's IP allowlist.",
    spent: "The plan's API calls for this month are spent. Upgrade it, or wait.",
    disabled: "The app is disabled or unavailable. Ask an administrator to enable it.",
    bot: `Add the Bot feature in the developer console, ${PUBLISH}`,
    scope: `Add the scope that \`spotter doctor\` names, ${PUBLISH}`,
    scopeOrExternal: `Add the scope that \`spotter doctor\` names or, for a group with people from outside, allow the app in external groups, ${PUBLISH}`,
    content: "Your organisation's content rules do not allow this text.",
    group: "Add the bot to the group again.",
    availability: `Add this person to the app's availability, ${PUBLISH}`,
    muted: "The bot may not write here. Ask the group's owner to allow it.",
    switchedOff: "This person has switched the bot's messages off, in the chat's settings.",
    tooLarge: "Feishu lets a bot fetch files of up to 100 MB. Send a smaller one.",
    forwardedFile: "Feishu keeps files inside forwards and cards from bots. Send it by itself.",
  },
  noSocket: "Feishu's WebSocket did not open. Check that the network allows WebSockets.",
  lost: "The connection to Feishu was lost.",
  onlyNewest: (most: number) => `Only the newest ${most} messages of a Feishu chat are fetched.`,
  onlyLatestChats: (most: number) =>
    `I catch up on the ${most} chats and threads that were used last, but not on older ones.`,
  noHistory: (scope: string) =>
    `The bot may not read this chat's history. To fetch missed messages, add the scope ${scope}, ${PUBLISH}`,
  noProgress: (most: number) =>
    `Live progress is off until next month: FEISHU_LIVE_CALLS (${most}) is reached.`,
  noSpeech: (cause: string) =>
    `${cause} Its recogniser needs a paid plan and the scope speech_to_text:speech.`,
  register: {
    declined: "The app was declined on the phone.",
    expired: "The QR code expired before the app was confirmed.",
    cancelled: "Creating the app was cancelled.",
    failed: (cause: string) => `Feishu did not create the app (${cause}).`,
    next: (cause: string) => `${cause} Try again, or create it by hand: see docs/feishu.md.`,
  },
  check: {
    names: {
      credentials: "Feishu credentials",
      bot: "Feishu bot",
      scopes: "Feishu scopes",
      buttons: "Feishu buttons",
      events: "Feishu events",
      connections: "Feishu connections",
    },
    accepted: (id: string) => `${id} is accepted.`,
    tryAgain: "Correct that and run `spotter doctor` again, or run `spotter setup`.",
    active: (name: string) => `${name} is active.`,
    inactive: (name: string) => `${name} is not active.`,
    activate: "Publish a version of the app, and have an administrator approve and enable it.",
    allScopes: "All that are needed.",
    without: (scope: string, loss: string) => `Without ${scope}, ${loss}.`,
    losses: {
      answers: "the bot cannot answer",
      fetching: "quotes, files and missed messages cannot be fetched",
      direct: "direct messages do not arrive",
      mentions: "mentions in groups do not arrive",
      files: "pictures and files cannot be sent",
      receipts: "messages get no reaction as a receipt",
      menu: "there is no command menu",
      names: "people are shown by their open ids",
      groupHistory: "messages missed in a group cannot be fetched",
      speech: "Feishu's speech recognition (paid plans) is not used",
    },
    addScopes: (scopes: string, page: string) => `Add ${scopes} at ${page}/auth, ${PUBLISH}`,
    unread: (cause: string) => `This could not be read. ${cause}`,
    needsScope: (scope: string) => `That needs the scope ${scope}.`,
    compare: (page: string) => `Compare ${page}/auth with the list in docs/feishu.md.`,
    subscribed: (item: string) => `${item} is subscribed.`,
    noTaps: (item: string) =>
      `${item} does not reach Spotter, so taps fail with 200340. Typed replies work.`,
    noMessages: (item: string) => `${item} does not reach Spotter, so the bot hears no messages.`,
    tabs: { events: "Events", callbacks: "Callbacks" },
    subscribe: (page: string, tab: string, item: string) =>
      `At ${page}/event, under ${tab}, choose the persistent connection and add ${item}, ${PUBLISH}`,
    ifTapsFail: (fix: string) => `If taps fail with 200340: ${fix}`,
    connected: (count: number) => `Programs connected to this app: ${count}.`,
    shared: "Feishu hands each message to only one of them, so Spotter misses some.",
    stopOthers: "Stop the other programs that use this app, or give each an app of its own.",
  },
};

const zh: typeof en = {
  unreachable: (cause) =>
    `无法连接飞书（${cause}）。请检查网络，以及 FEISHU_PROXY 或 HTTPS_PROXY。`,
  notFeishu: (status) =>
    `飞书的地址返回了 HTTP ${status}，但不是飞书的应答。如果一直这样，请检查 FEISHU_DOMAIN 和代理。`,
  refused: (code, words, fix) => `飞书拒绝了请求（${code}：${words}）。${fix}`,
  fixes: {
    credentials:
      "请从开发者后台重新复制 FEISHU_APP_ID 和 FEISHU_APP_SECRET，并确认 FEISHU_DOMAIN 正确：feishu 或 lark。",
    domain: "应用不在这个站点。请把 FEISHU_DOMAIN 改成 feishu 和 lark 中的另一个。",
    connections: "应用的连接数过多。请停掉使用它的其他程序。",
    allowlist: "请把这台电脑的地址加入应用的 IP 白名单。",
    spent: "本月的 API 调用额度已用完。请升级套餐，或等到下个月。",
    disabled: "应用已停用或不可用。请联系管理员启用。",
    bot: `请在开发者后台添加“机器人”能力，${PUBLISH_ZH}`,
    scope: `请添加 \`spotter doctor\` 指出的权限，${PUBLISH_ZH}`,
    scopeOrExternal: `请添加 \`spotter doctor\` 指出的权限；如果是外部群，请允许应用在外部群中使用，${PUBLISH_ZH}`,
    content: "你所在组织的内容规则不允许这段文字。",
    group: "请把机器人重新加入群聊。",
    availability: `请把此人加入应用的可用范围，${PUBLISH_ZH}`,
    muted: "机器人不能在这里发言。请让群主允许。",
    switchedOff: "对方已在会话设置里关闭了机器人的消息。",
    tooLarge: "飞书只允许机器人下载 100 MB 以内的文件。请发小一些的。",
    forwardedFile: "飞书不向机器人提供合并转发和卡片里的文件。请单独发送。",
  },
  noSocket: "飞书的长连接没能建立。请确认网络允许 WebSocket。",
  lost: "与飞书的连接已断开。",
  onlyNewest: (most) => `每个飞书会话只补取最新的 ${most} 条消息。`,
  onlyLatestChats: (most) => `最近用过的 ${most} 个会话和话题会补取，更早的不会。`,
  noHistory: (scope) =>
    `机器人无权读取这个会话的历史消息。要补取错过的消息，请添加权限 ${scope}，${PUBLISH_ZH}`,
  noProgress: (most) => `已达到 FEISHU_LIVE_CALLS（${most}），本月不再显示实时进度。`,
  noSpeech: (cause) => `${cause}飞书的语音识别需要付费套餐和权限 speech_to_text:speech。`,
  register: {
    declined: "手机上拒绝了创建应用。",
    expired: "二维码在确认之前已过期。",
    cancelled: "已取消创建应用。",
    failed: (cause) => `飞书没有创建应用（${cause}）。`,
    next: (cause) => `${cause}请重试，或按 docs/feishu.md 手动创建。`,
  },
  check: {
    names: {
      credentials: "飞书凭证",
      bot: "飞书机器人",
      scopes: "飞书权限",
      buttons: "飞书按钮",
      events: "飞书事件",
      connections: "飞书连接数",
    },
    accepted: (id) => `${id} 已通过验证。`,
    tryAgain: "改正后请再运行 `spotter doctor`，或运行 `spotter setup`。",
    active: (name) => `${name} 已启用。`,
    inactive: (name) => `${name} 未启用。`,
    activate: "请发布应用版本，并让管理员审核、启用。",
    allScopes: "必需的权限都已开通。",
    without: (scope, loss) => `缺少 ${scope}，${loss}。`,
    losses: {
      answers: "机器人无法回复",
      fetching: "无法获取引用、文件和错过的消息",
      direct: "收不到单聊消息",
      mentions: "收不到群里的 @",
      files: "无法发送图片和文件",
      receipts: "消息不会收到表情回执",
      menu: "没有命令菜单",
      names: "只能用 open id 显示用户",
      groupHistory: "无法补取群里错过的消息",
      speech: "不会使用飞书的语音识别（付费套餐）",
    },
    addScopes: (scopes, page) => `请在 ${page}/auth 添加 ${scopes}，${PUBLISH_ZH}`,
    unread: (cause) => `无法读取这一项。${cause}`,
    needsScope: (scope) => `这需要权限 ${scope}。`,
    compare: (page) => `请对照 docs/feishu.md 里的列表检查 ${page}/auth 。`,
    subscribed: (item) => `已订阅 ${item}。`,
    noTaps: (item) => `Spotter 收不到 ${item}，点按钮会报错 200340。文字回复不受影响。`,
    noMessages: (item) => `Spotter 收不到 ${item}，机器人听不到任何消息。`,
    tabs: { events: "事件配置", callbacks: "回调配置" },
    subscribe: (page, tab, item) =>
      `请在 ${page}/event 的“${tab}”里选择长连接并添加 ${item}，${PUBLISH_ZH}`,
    ifTapsFail: (fix) => `如果点按钮报错 200340：${fix}`,
    connected: (count) => `连接到这个应用的程序：${count} 个。`,
    shared: "飞书只把每条消息交给其中一个，Spotter 会漏掉一部分。",
    stopOthers: "请停掉使用这个应用的其他程序，或给每个程序各建一个应用。",
  },
};

export const wording: Wording<typeof en> = { en, zh };
export type Words = typeof en;
export const because = reasonsFrom(wording);
