// A tap is meant for what the person saw. So a control takes none for a moment after it has
// appeared, moved or changed its label. The person's own scrolling is no move.

/** Longer than a double tap, and than a finger that is already on its way. */
export const SETTLE_MS = 600;

const watched = new Map<HTMLElement, { look: string; timer?: ReturnType<typeof setTimeout> }>();

function lookOf(control: HTMLElement): string {
  const isCovered = document.querySelector("dialog[open]")?.contains(control) === false;
  if (isCovered || control.closest("[inert]")) return "";
  const { x, y } = control.getBoundingClientRect();
  return `${Math.round(x)} ${Math.round(y)} ${control.textContent}`;
}

function unsettle(control: HTMLElement): void {
  clearTimeout(watched.get(control)?.timer);
  control.setAttribute("aria-disabled", "true");
  const timer = setTimeout(() => control.removeAttribute("aria-disabled"), SETTLE_MS);
  watched.set(control, { look: lookOf(control), timer });
}

function noticeMoves(): void {
  const moved = [...watched].filter(([control, { look }]) => look !== lookOf(control));
  for (const [control] of moved) unsettle(control);
}

function followScrolling(): void {
  for (const [control, state] of watched) state.look = lookOf(control);
}

/** Scrolls the chat to its end, which brings other controls under the finger. */
export function showNewest(): void {
  document.querySelector(".scroller")?.scrollTo({ top: 0 });
  noticeMoves();
}

export const isSteady = (control: HTMLElement): boolean => !control.hasAttribute("aria-disabled");

/** Gives the function that ends it. */
export function watchControl(control: HTMLElement): () => void {
  unsettle(control);
  return () => void watched.delete(control);
}

export function watchLayout(): void {
  new MutationObserver(noticeMoves).observe(document.body, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ["hidden", "inert", "open", "class", "style"],
  });
  // A picture takes its room when it has loaded, and a phone's keyboard resizes the page.
  document.addEventListener("load", noticeMoves, true);
  addEventListener("resize", noticeMoves);
  document.addEventListener("scroll", followScrolling, true);
}
