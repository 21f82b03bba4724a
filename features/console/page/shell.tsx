// The frame around the views. The address's fragment says which one is shown.
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Chat } from "./chat.tsx";
import type { Connection } from "./connection.ts";
import { Act, Dialog } from "./controls.tsx";
import { Memory } from "./memory.tsx";
import type { Inbox } from "./needs.tsx";
import { Overview } from "./overview.tsx";
import { Badge, Icon } from "./parts.tsx";
import { Rules } from "./rules.tsx";
import { Runs } from "./runs.tsx";
import { SceneContext, useAnswer, useScene } from "./scene.ts";
import { Tasks } from "./tasks.tsx";

const VIEWS = ["chat", "overview", "runs", "rules", "tasks", "memory"] as const;
type View = (typeof VIEWS)[number];

function useRoute(): [View, chosen: string] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  const [, name, chosen = ""] = hash.split("/");
  // Unlike decodeURIComponent, this takes a stray percent sign as it is.
  const decoded = new URLSearchParams(`=${chosen}`).get("") ?? "";
  return [VIEWS.find((it) => it === name) ?? "chat", decoded];
}

function SignOut({ signOut }: { signOut(): Promise<void> }): VNode {
  const { words } = useScene();
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <button type="button" class="quiet" onClick={() => setAsking(true)}>
        {words.signOut}
      </button>
      {isAsking && (
        <Dialog title={words.signOutQuestion} onClose={() => setAsking(false)}>
          <p>{words.signOutEffect}</p>
          <div class="actions">
            <Act class="danger" does={signOut}>
              {words.signOut}
            </Act>
            <button type="button" onClick={() => setAsking(false)}>
              {words.cancel}
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}

/** Once opened, a view keeps its place and its search. Out of sight, it asks the gateway nothing. */
function Page(props: {
  /** Undefined while another view is shown. */
  chosen: string | undefined;
  children(chosen: string): VNode;
}): VNode | null {
  const scene = useScene();
  const { chosen } = props;
  const last = useRef<{ scene: typeof scene; chosen: string } | undefined>(undefined);
  const page = useRef<HTMLDivElement>(null);
  if (chosen !== undefined) last.current = { scene, chosen };
  // Keys go on from what was opened, not from a link that may now be hidden.
  useEffect(() => {
    const detail = chosen ? page.current?.querySelector<HTMLElement>(".detail") : undefined;
    detail?.setAttribute("tabindex", "-1");
    detail?.focus();
  }, [chosen]);
  if (!last.current) return null;
  return (
    <div class="page" ref={page} inert={chosen === undefined}>
      <SceneContext.Provider value={last.current.scene}>
        {props.children(last.current.chosen)}
      </SceneContext.Provider>
    </div>
  );
}

export function Shell(props: {
  connection: Connection;
  showEarlier(): void;
  signOut(): Promise<void>;
  children: ComponentChildren;
}): VNode {
  const { connection, showEarlier } = props;
  const { words } = useScene();
  const [view, chosen] = useRoute();
  const inbox = useAnswer<Inbox>("inbox.list");
  const needs = inbox.data?.items.length ?? 0;
  useEffect(() => {
    document.title = `${needs > 0 ? `(${needs}) ` : ""}${words.views[view]} · Spotter`;
  }, [needs, words, view]);
  const views: Record<Exclude<View, "chat">, (chosen: string) => VNode> = {
    overview: () => <Overview inbox={inbox} />,
    runs: (run) => <Runs chosen={run} />,
    rules: () => <Rules />,
    tasks: () => <Tasks />,
    memory: (path) => <Memory chosen={path} />,
  };
  return (
    <div class="shell">
      <nav>
        <span class="brand">
          <img src="icon.svg" alt="" />
          Spotter
        </span>
        {VIEWS.map((it) => (
          <a key={it} href={`#/${it}`} aria-current={it === view && "page"}>
            <Icon name={it} />
            {words.views[it]}
            {it === "overview" && needs > 0 && <b class="count">{needs}</b>}
          </a>
        ))}
      </nav>
      <header>
        <h1>{words.views[view]}</h1>
        <span role="status">
          <Badge tone={connection.state === "connected" ? "good" : "warn"}>
            {words.connection[connection.state]}
          </Badge>
        </span>
        {props.children}
        <SignOut signOut={props.signOut} />
      </header>
      <main>
        <Chat connection={connection} hidden={view !== "chat"} showEarlier={showEarlier} />
        {Object.entries(views).map(([name, show]) => (
          <Page key={name} chosen={name === view ? chosen : undefined}>
            {show}
          </Page>
        ))}
      </main>
    </div>
  );
}
