import { type ComponentChildren, render, type VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Language } from "../../../core/kernel/index.ts";
import { keepToken, newKey, say } from "./calls.ts";
import { useConnection } from "./connection.ts";
import { Markdown } from "./markdown.tsx";
import { explain, type Scene, SceneContext, useScene } from "./scene.ts";
import { Shell } from "./shell.tsx";
import { wording } from "./wording.ts";

const LANGUAGE = "spotter.language";
const TOAST_MS = 5000;

/** Takes the token out of the address bar, where it would be seen and bookmarked. */
function takeToken(): boolean {
  const hasToken = keepToken(location.hash);
  if (hasToken) history.replaceState(null, "", "#/chat");
  return hasToken;
}

function SignIn({ children }: { children: ComponentChildren }): VNode {
  const { words, toast } = useScene();
  const [address, setAddress] = useState("");
  function submit(event: Event): void {
    event.preventDefault();
    if (keepToken(address)) location.reload();
    else toast(words.noToken);
  }
  return (
    <main class="welcome">
      <img src="icon.svg" alt="" />
      <h1>Spotter</h1>
      <Markdown text={words.signInHint} />
      <form class="entry" onSubmit={submit}>
        <input
          type="password"
          autocomplete="off"
          aria-label={words.address}
          placeholder={words.address}
          onInput={({ currentTarget }) => setAddress(currentTarget.value)}
        />
        <button type="submit" class="primary">
          {words.signIn}
        </button>
      </form>
      {children}
    </main>
  );
}

function App(): VNode {
  const [connection, showEarlier] = useConnection();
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

  const scene: Scene = {
    words,
    language,
    timezone: connection.timezone,
    version: connection.version,
    toast: (text) => setNotice({ text }),
    report: (error) => scene.toast(explain(error, words)),
    order(text) {
      say({ key: newKey(), text, attachments: [], language }).then(
        () => location.assign("#/chat"),
        scene.report,
      );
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
        <Shell connection={connection} showEarlier={showEarlier}>
          {languageButton}
        </Shell>
      )}
      <div class="toast" role="alert">
        {notice?.text}
      </div>
    </SceneContext.Provider>
  );
}

takeToken();
addEventListener("hashchange", () => takeToken() && location.reload());
render(<App />, document.body);
