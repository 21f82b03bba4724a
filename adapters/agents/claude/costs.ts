// The CLI's figures are running totals, which a resumed session carries on and `/clear` resets. A
// turn's own are their growth since the last look.
import type { ModelUsage, Result, Tokens } from "./protocol.ts";

type Totals = Record<string, ModelUsage>;

export interface Spent {
  dollars: number;
  /** The part of `dollars` for models whose price the CLI does not know. */
  guessed?: number;
  inputTokens: number;
  outputTokens: number;
}

/** Asks a resumed CLI what its totals begin at. It calls no model. */
export const ASK_TOTALS = { subtype: "get_usage", skip_behaviors: true };

const inputOf = (it: ModelUsage): number =>
  it.inputTokens + it.cacheReadInputTokens + it.cacheCreationInputTokens;

export const tokensIn = (tokens: Tokens = {}): number =>
  (tokens.input_tokens ?? 0) +
  (tokens.cache_read_input_tokens ?? 0) +
  (tokens.cache_creation_input_tokens ?? 0) +
  (tokens.output_tokens ?? 0);

export function sum(one: Partial<Spent> = {}, other: Spent): Spent {
  const isGuessed = one.guessed !== undefined || other.guessed !== undefined;
  return {
    dollars: (one.dollars ?? 0) + other.dollars,
    guessed: isGuessed ? (one.guessed ?? 0) + (other.guessed ?? 0) : undefined,
    inputTokens: (one.inputTokens ?? 0) + other.inputTokens,
    outputTokens: (one.outputTokens ?? 0) + other.outputTokens,
  };
}

const NOTHING: Spent = { dollars: 0, inputTokens: 0, outputTokens: 0 };

function growth(before: Totals, now: Totals, share = 1): Spent {
  const parts = Object.entries(now).map(([model, it]): Spent => {
    const grown = (read: (usage: ModelUsage) => number): number =>
      (read(it) - (before[model] ? read(before[model]) : 0)) * share;
    const dollars = grown(({ costUSD }) => costUSD);
    return {
      dollars,
      guessed: it.costBasis === "unknown" && dollars > 0 ? dollars : undefined,
      inputTokens: Math.round(grown(inputOf)),
      outputTokens: Math.round(grown(({ outputTokens }) => outputTokens)),
    };
  });
  return parts.reduce(sum, NOTHING);
}

export class Costs {
  /** Unset while it is not known what a resumed session had spent. */
  private last?: Totals;
  private session?: string;

  constructor(isNew: boolean) {
    if (isNew) this.last = {};
  }

  beginAt(totals: Totals | undefined): void {
    this.last ??= totals;
  }

  since({ modelUsage: now = {}, usage, session_id: session }: Result): Spent {
    if (this.session && session !== this.session) this.last = {};
    this.session = session;
    // The result of a failure may carry no totals.
    if (Object.keys(now).length === 0) return NOTHING;
    const grown = this.last && growth(this.last, now);
    this.last = now;
    const own = tokensIn(usage);
    if (grown && grown.inputTokens + grown.outputTokens >= own) return grown;
    // With no sound starting point, the turn's own tokens are priced at the session's rate.
    const whole = growth({}, now);
    return growth({}, now, Math.min(1, own / (whole.inputTokens + whole.outputTokens || 1)));
  }
}
