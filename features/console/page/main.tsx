import { render, type VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Language } from "../../../core/kernel/index.ts";
import { newKey, say } from "./calls.ts";
import { useConnection } from "./connection.ts";
import { Dialog, Toast } from "./controls.tsx";
import { explain, type Scene, SceneContext } from "./scene.ts";
import { finishLeaving, type Refusal, signIn, signOut, tokenIn } from "./session.ts";
import { Shell } from "./shell.tsx";
import { SignIn } from "./sign-in.tsx";
import { showNewest, watchLayout } from "./steady.ts";
import { wording } from "./wording.ts";

const LANGUAGE = "spotter.language";
const TOAST_MS = 5000;

/** Takes the token out of the address bar, where it would be seen and bookmarked. */
function takeAddress(): string | undefined {
  const { hash } = location;
  if (!tokenIn(hash)) return undefined;
  history.replaceState(null, "", "#/chat");
  return hash;
}

/** `refusal` is why the address that opened the page was of no use. */
function App({ refusal }: { refusal: Refusal | undefined }): VNode {
  const [connection, { showEarlier, refresh, close }] = useConnection();
  const [refused, setRefused] = useState(refusal);
  const [chosen, choose] = useState(localStorage.getItem(LANGUAGE));
  const [notice, setNotice] = useState<{ text: string }>();
  const language: Language = (chosen ?? connection.language ?? navigator.language).startsWith("zh")
    ? "zh"
    : "en";
  const other = language === "zh" ? "en" : "zh";
  const words = wording[language];
  useEffect(() => {
    document.documentElement.lang = language;
  }, [language]);
  useEffect(() => {
    const timer = notice && setTimeout(() => setNotice(undefined), TOAST_MS);
    return () => clearTimeout(timer);
  }, [notice]);

  useEffect(() => {
    addEventListener("hashchange", async () => {
      const address = takeAddress();
      const why = address && (await signIn(address));
      if (why) setRefused(why);
      else if (address) location.reload();
    });
  }, []);
  useEffect(() => {
    if (connection.state === "connected") void finishLeaving();
  }, [connection.state]);

  const scene: Scene = {
    words,
    language,
    timezone: connection.timezone,
    version: connection.version,
    refresh,
    notice: notice?.text,
    toast: (text) => setNotice({ text }),
    report: (error) => scene.toast(explain(error, words)),
    async order(text, then) {
      await say({ key: newKey(), text, attachments: [], language });
      if (then === "stay") return;
      location.assign("#/chat");
      showNewest();
    },
  };
  function switchLanguage(): void {
    localStorage.setItem(LANGUAGE, other);
    choose(other);
    if (connection.state !== "connected") return;
    // Spotter's own words in the chat follow.
    const text = `/language ${other}`;
    say({ key: newKey(), text, attachments: [], language: other }).catch(scene.report);
  }
  const languageButton = (
    <button type="button" class="quiet" lang={other} onClick={switchLanguage}>
      {wording[other].name}
    </button>
  );
  return (
    <SceneContext.Provider value={scene}>
      {connection.state === "signedOut" ? (
        <SignIn>{languageButton}</SignIn>
      ) : (
        <Shell
          connection={connection}
          showEarlier={showEarlier}
          signOut={() => signOut().then(close)}
        >
          {languageButton}
        </Shell>
      )}
      {refused && (
        <Dialog title={words.linkNotUsed} onClose={() => setRefused(undefined)}>
          <p>
            {words[refused]} {connection.state === "connected" && words.stillSignedIn}
          </p>
        </Dialog>
      )}
      <Toast />
    </SceneContext.Provider>
  );
}

const address = takeAddress();
const refusal = address ? await signIn(address) : undefined;
watchLayout();
render(<App refusal={refusal} />, document.body);
