// The cursor is the last UID that is stored as an event. The server announces new mail over IDLE.
import type { FetchMessageObject, ImapFlow } from "imapflow";
import { reasonOf } from "../../../core/ports/log.ts";
import type { Occurrence, TriggerHost, Watch } from "../../../core/ports/trigger.ts";
import { rescan } from "../rescan.ts";
import type { Account } from "./index.ts";

const LARGEST_MAIL = 15 * 1024 * 1024;
const LONGEST_TEXT = 100_000;
/** Routers drop a silent connection, and a dead one shows only when it is written to. */
const IDLE_RENEWAL = 4 * 60_000;
/** Providers lock an account that keeps trying a wrong password. */
const AFTER_REFUSAL = 30 * 60_000;

interface Cursor {
  /** UIDs mean something only while this stays the same. */
  validity: string;
  uid: number;
}

export function watchMailbox(account: Account, host: TriggerHost): Watch {
  let client: ImapFlow | undefined;
  let refusal: { error: Error; at: number } | undefined;
  let stopped = false;

  async function connect(): Promise<ImapFlow> {
    if (refusal && host.now() - refusal.at < AFTER_REFUSAL) throw refusal.error;
    const { ImapFlow } = await import("imapflow");
    if (stopped) throw new Error("The watch has ended.");
    client?.close();
    const secure = account.security === "tls";
    const fresh = new ImapFlow({
      host: account.mail,
      port: account.port ?? (secure ? 993 : 143),
      secure,
      doSTARTTLS: secure ? undefined : account.security === "starttls",
      auth: { user: account.user, pass: account.password },
      maxIdleTime: IDLE_RENEWAL,
      disableAutoIdle: true,
      logger: false,
    });
    client = fresh;
    fresh.on("error", (error) => host.log.warn("IMAP error", { reason: reasonOf(error) }));
    try {
      await fresh.connect();
      await fresh.mailboxOpen(account.folder, { readOnly: true });
    } catch (thrown) {
      fresh.close();
      const cause = thrown as Error & { authenticationFailed?: boolean; responseText?: string };
      const said = `${account.mail}: ${cause.responseText ?? cause.message}`;
      if (!cause.authenticationFailed) throw new Error(`${account.folder} at ${said}`);
      const fix = "Check the user and the password; many providers need an app password.";
      refusal = { error: new Error(`${said} ${fix}`), at: host.now() };
      throw refusal.error;
    }
    return fresh.on("exists", looks.hint).on("close", looks.hint);
  }

  const looks = rescan(host, async () => {
    const imap = client?.usable ? client : await connect();
    if (!imap.mailbox) throw new Error(`${account.mail} closed ${account.folder}.`);
    const validity = String(imap.mailbox.uidValidity);
    const stored = host.cursor.get() as Cursor | undefined;
    const { uidNext, exists } = imap.mailbox;
    const list = async (uid: string): Promise<number[]> => {
      const uids = await imap.search({ uid }, { uid: true });
      if (!uids) throw new Error(`${account.mail} did not list ${account.folder}.`);
      return uids;
    };
    // Some servers, such as 163.com's, give no UIDNEXT.
    const newest = async (): Promise<number> => {
      if (uidNext) return uidNext - 1;
      return exists ? (await list("1:*")).reduce((most, uid) => Math.max(most, uid), 0) : 0;
    };
    const isPlaced = stored?.validity === validity && Number.isInteger(stored.uid);
    const last = isPlaced ? stored.uid : await newest();
    host.cursor.set({ validity, uid: last });
    const found = await list(`${last + 1}:*`);
    // "N:*" always holds the newest mail, also one below N.
    for (const uid of found.filter((it) => it > last).sort((one, other) => one - other)) {
      const query = { size: true, source: { maxLength: LARGEST_MAIL } };
      const message = await imap.fetchOne(String(uid), query, { uid: true });
      if (!imap.usable) throw new Error(`${account.mail} hung up.`);
      if (message) await host.emit({ key: `${validity}:${uid}`, ...(await read(message)) });
      host.cursor.set({ validity, uid });
    }
    // It ends with the next command or with the connection, and `close` leads to another look.
    imap.idle().catch(() => undefined);
  });

  return {
    stop() {
      stopped = true;
      const done = looks.stop();
      client?.close();
      return done;
    },
  };
}

async function read({
  source = Buffer.alloc(0),
  size = 0,
}: FetchMessageObject): Promise<Omit<Occurrence, "key">> {
  const { default: PostalMime } = await import("postal-mime");
  // A mail that cannot be parsed must not block those behind it: it is handed over as it is.
  const mail = await PostalMime.parse(source).catch(() => undefined);
  if (!mail) return { payload: { unreadable: true }, files: [{ name: "mail.eml", bytes: source }] };
  const cut = size > LARGEST_MAIL;
  const payload = {
    from: mail.from?.address,
    name: mail.from?.name,
    to: mail.to?.map(({ address }) => address),
    subject: mail.subject,
    date: mail.date,
    text: (mail.text ?? mail.html)?.slice(0, LONGEST_TEXT),
    ...(cut && { cut }),
  };
  const files = (cut ? [] : mail.attachments).map(({ filename, content }) => ({
    name: filename ?? "attachment",
    bytes: typeof content === "string" ? Buffer.from(content) : new Uint8Array(content),
  }));
  return { payload, files };
}
