/** A line of the table. Each file beside this one exports `measure(): Promise<Row[]>`. */
export interface Row {
  figure: string;
  spotter: string;
  baseline?: string;
  target?: string;
  holds?: boolean;
}

export function percentile(samples: number[], share: number): number {
  const sorted = samples.toSorted((one, other) => one - other);
  return sorted[Math.max(0, Math.ceil(sorted.length * share) - 1)] ?? Number.NaN;
}

export const median = (samples: number[]): number => percentile(samples, 0.5);

export const round = (value: number): string =>
  value.toLocaleString("en", { maximumFractionDigits: Math.abs(value) < 10 ? 1 : 0 });

/** The median, and in brackets the 10th and 90th percentiles. */
export function spread(samples: number[], unit: string): string {
  const [low, middle, high] = [0.1, 0.5, 0.9].map((share) => round(percentile(samples, share)));
  return `${middle} ${unit} (${low}–${high})`;
}

export const ratioOf = ([ours, theirs]: number[][]): number => median(ours) / median(theirs);

/** A row whose target is that Spotter's median is at most `times` the baseline's. */
export function within(
  times: number,
  figure: string,
  unit: string,
  [ours, theirs]: [number[], number[]],
  baseline: string,
): Row {
  const ratio = ratioOf([ours, theirs]);
  return {
    figure,
    spotter: `${spread(ours, unit)}: ${ratio.toFixed(2)}×`,
    baseline: `${spread(theirs, unit)}, ${baseline}`,
    target: `≤ ${times}×`,
    holds: ratio <= times,
  };
}
