// Values by day, as bars or as a line. A day with none keeps its room. A slider picks the day, so
// touch and keys both read it.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useScene } from "./scene.ts";

export interface Point {
  /** Such as `2027-04-15`. */
  day: string;
  value: number;
  label: string;
}

const HEIGHT = 100;
const DAY = 86_400_000;

export function Chart(props: {
  name: string;
  points: Point[];
  shape: "bars" | "line";
  top: number;
  topLabel: string;
}): VNode {
  const { name, points, shape, top, topLabel } = props;
  const { language } = useScene();
  const last = points.length - 1;
  const offsets = points.map(
    ({ day }) => (Date.parse(day) - Date.parse(points[0]?.day ?? "")) / DAY,
  );
  const width = (offsets[last] ?? 0) + 1;
  const [day = width - 1, pick] = useState<number>();
  const distances = offsets.map((offset) => Math.abs(offset - day));
  const picked = distances.indexOf(Math.min(...distances));
  const middle = (index: number): number => (offsets[index] ?? 0) + 0.5;
  const dateOf = (index: number): string =>
    new Date(points[index]?.day ?? 0).toLocaleDateString(language, {
      month: "short",
      day: "numeric",
      timeZone: "UTC",
    });
  const spot = ({ value }: Point, index: number): string =>
    `${middle(index)} ${HEIGHT * (1 - value / (top || 1))}`;
  const mark = (point: Point, index: number): string =>
    shape === "bars"
      ? `M${middle(index)} ${HEIGHT + 1}L${spot(point, index)}`
      : `M${spot(point, index)}v0.01`;
  return (
    <figure class={`chart ${shape}`}>
      <figcaption>
        <strong>{points[picked]?.label}</strong> {dateOf(picked)}
      </figcaption>
      <div class="plot">
        <small>{topLabel}</small>
        <svg viewBox={`0 0 ${width} ${HEIGHT}`} preserveAspectRatio="none" aria-hidden="true">
          <path class="grid" d={[0, HEIGHT / 2, HEIGHT].map((y) => `M0 ${y}H${width}`).join("")} />
          {shape === "line" && <path class="trend" d={`M${points.map(spot).join("L")}`} />}
          {points.map((point, index) => (
            <path
              key={point.day}
              class={index === picked ? "mark picked" : "mark"}
              d={mark(point, index)}
            />
          ))}
        </svg>
        <input
          type="range"
          min={0}
          max={width - 1}
          value={day}
          aria-label={name}
          aria-valuetext={`${dateOf(picked)}: ${points[picked]?.label}`}
          onInput={({ currentTarget }) => pick(currentTarget.valueAsNumber)}
        />
      </div>
      <div class="axis">
        <small>{dateOf(0)}</small>
        <small>{last > 0 && dateOf(last)}</small>
      </div>
    </figure>
  );
}
