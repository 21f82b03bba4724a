const VERDICT = /^[\s*_`]*VERDICT[\s*_`]*:[\s*_`]*(APPROVE|REJECT)[\s*_`.]*$/i;

/** Only the last line counts, so a verdict that the review quotes from the patch is none. */
export function verdictOf(review = ""): { approves?: boolean; reasons: string } {
  const lines = review.trim().split("\n");
  const word = VERDICT.exec(lines.at(-1) ?? "")?.[1]?.toUpperCase();
  if (!word) return { reasons: review };
  return { approves: word === "APPROVE", reasons: lines.slice(0, -1).join("\n").trim() };
}
