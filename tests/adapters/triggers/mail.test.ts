import { once } from "node:events";
import { connect, createServer } from "node:net";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { triggerChecks } from "../../../adapters/conformance/trigger.ts";
import { mail } from "../../../adapters/triggers/mail/index.ts";
import { installed } from "../../support/programs.ts";
import { PASSWORD, startDovecot } from "./dovecot.ts";
import { watching } from "./trial.ts";

const hasDovecot = installed("dovecot-imapd");
const withDovecot = test.runIf(hasDovecot);
let dovecot: Awaited<ReturnType<typeof startDovecot>>;
if (hasDovecot) dovecot = await startDovecot();
afterAll(() => dovecot?.stop());
let users = 0;

function mailbox(more = {}, password = PASSWORD) {
  const user = `user${++users}`;
  const on = {
    mail: "127.0.0.1",
    port: dovecot?.port,
    user,
    password: "$P",
    security: "none",
    ...more,
  };
  const happen = () => dovecot.deliver(user, "From: a@example.com\nSubject: Hello\n\nHi.\n");
  return {
    plugin: mail,
    on,
    settings: { P: password },
    directory: "/",
    user,
    happen,
    catchesUp: true,
  };
}

for (const { name, run } of triggerChecks(mailbox)) withDovecot(name, run);

withDovecot(
  "a new mail arrives decoded, with its attachment, and stays unread; old mail starts nothing",
  async () => {
    const box = mailbox();
    await box.happen();
    const host = await watching(box);
    await dovecot.deliver(
      box.user,
      `From: Li <li@example.com>
Subject: =?UTF-8?B?${Buffer.from("季度报表").toString("base64")}?=
Content-Type: multipart/mixed; boundary=b

--b
Content-Type: text/plain; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

Gr=FC=DFe
--b
Content-Disposition: attachment; filename="sums.csv"
Content-Transfer-Encoding: base64

MSwy
--b--
`,
    );
    await expect
      .poll(() => host.stored)
      .toMatchObject([
        {
          payload: {
            from: "li@example.com",
            subject: "季度报表",
            text: expect.stringContaining("Grüße"),
          },
          files: [{ name: "sums.csv" }],
        },
      ]);
    expect(Buffer.from(host.stored[0]?.files?.[0]?.bytes ?? []).toString()).toBe("1,2");
    const status = await dovecot.session(box.user, (client) =>
      client.status("INBOX", { unseen: true }),
    );
    expect(status).toMatchObject({ unseen: 2 });
  },
);

withDovecot("after the server hangs up, mail still arrives", async () => {
  const box = mailbox();
  const host = await watching(box);
  dovecot.hangUp(box.user);
  await box.happen();
  await expect.poll(() => host.stored).toHaveLength(1);
});

withDovecot("a wrong password and a missing folder are each named", async () => {
  expect((await watching(mailbox({}, "wrong"))).problem).toMatch(
    /Authentication failed.*app password/,
  );
  expect((await watching(mailbox({ folder: "Bills" }))).problem).toMatch(/Bills.*doesn't exist/);
});

test("a password is never sent in the clear to another machine", () => {
  const { error } = mail.schema.safeParse({ ...mailbox().on, mail: "imap.example.com" });
  expect(error?.message).toContain("in the clear");
});

withDovecot("old mail starts nothing where the server gives no UIDNEXT", async () => {
  const relay = createServer((client) => {
    const server = connect(dovecot.port, "127.0.0.1").setEncoding("latin1");
    client.on("error", () => {}).pipe(server.on("error", () => {}));
    server.on("data", (text: string) => {
      const plain = text.replace(/\* OK \[UIDNEXT.*\r\n| COMPRESS=DEFLATE/g, "");
      client.write(plain, "latin1");
    });
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void relay.close());
  await once(relay, "listening");
  const box = mailbox({ port: relay.address().port });
  await box.happen();
  const host = await watching(box);
  await dovecot.deliver(box.user, "Subject: New\n\nHi.\n");
  await expect.poll(() => host.stored).toMatchObject([{ payload: { subject: "New" } }]);
});
