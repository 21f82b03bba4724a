// A sign-in code, in the forms in which people paste one.

/** Two random words around a `#`, and no part of an address. */
const CODE =
  /(?<![\w#-])(?=[\w-]{32,200}#)(?<!:\/\/[!-~]{0,300})[\w-]{32,200}#[\w-]{32,200}(?![\w-])/g;
/** The address of the page that shows the code holds both of its parts. */
const PAGE = /\/oauth\/code\/callback\?([\w=&%-]+)/g;
/** A message of one word that is long, or that has a `#` in it. */
const LONE_WORD = /^(?:\/(?:login\s*)?)?[`"']?([\w-]{1,200}#[\w-]{0,200}|[\w-]{20,400})[`"'.。]?$/i;

/** While one is awaited, less is needed to count as one. */
export function codeIn(text: string, isAwaited: boolean): string | undefined {
  const [page] = text.matchAll(PAGE);
  const query = new URLSearchParams(page?.[1]);
  const [code, state] = [query.get("code") ?? "", query.get("state") ?? ""];
  if (/^[\w-]{32,200}#[\w-]*$/.test(`${code}#${state}`)) return `${code}#${state}`;
  return text.match(CODE)?.[0] ?? (isAwaited ? LONE_WORD.exec(text)?.[1] : undefined);
}

export const withoutCodes = (text: string): string => text.replace(CODE, "…").replace(PAGE, "/…");
