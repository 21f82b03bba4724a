// Which tests lie nearest to a change. It is read from imports and paths, so no list can go stale.
import { posix } from "node:path";

const TEST = /^tests\/.*\.test\.ts$/;
const RELATIVE_IMPORT = /\b(?:from|import)[ (]+"(\.[^"?]+)[?"]/g;
/** Tests this many steps beyond the very nearest still count. */
const REACH = 1;

function importersIn(sources: Map<string, string>): Map<string, string[]> {
  const importers = new Map<string, string[]>();
  for (const [file, text] of sources) {
    for (const [, path = ""] of text.matchAll(RELATIVE_IMPORT)) {
      const imported = posix.join(posix.dirname(file), path);
      importers.set(imported, [...(importers.get(imported) ?? []), file]);
    }
  }
  return importers;
}

/** A test of the built gateway imports none of it, but lies in the mirrored folder or names it. */
function covers(test: string, text: string, file: string): boolean {
  const folder = posix.dirname(file);
  if (posix.dirname(test) === `tests/${folder}` || text.includes(`"${file}"`)) return true;
  const command = `"/${posix.basename(folder)}`;
  return text.includes(`${command}"`) || text.includes(`${command} `);
}

/** `sources` has the text of each source file and test by its path. The nearest come first. */
export function nearestTests(changed: string[], sources: Map<string, string>): string[] {
  const importers = importersIn(sources);
  const tests = [...sources].filter(([file]) => TEST.test(file));

  function around(start: string): [test: string, steps: number][] {
    const reached = new Map([[start, 0]]);
    const found = new Map<string, number>();
    let nearest = Infinity;
    for (const [file, steps] of reached) {
      if (steps > nearest + REACH) break;
      const users = importers.get(file) ?? [];
      for (const user of users) if (!reached.has(user)) reached.set(user, steps + 1);
      for (const [test, text] of tests) {
        if (found.has(test)) continue;
        if (test === file) found.set(test, -2);
        else if (users.includes(test)) found.set(test, steps - 0.5);
        else if (!TEST.test(file) && covers(test, text, file)) found.set(test, steps);
      }
      if (found.size > 0) nearest = Math.min(nearest, steps);
    }
    // What no test lies near is still met by those that drive the whole gateway.
    const isJourney = ([test]: [string, string]): boolean => /\bjourneys\//.test(test);
    const whole = found.size === 0 && sources.has(start) ? tests.filter(isJourney) : [];
    return [...found, ...whole.map(([test]): [string, number] => [test, 9])];
  }

  const size = (test: string): number => sources.get(test)?.length ?? 0;
  const ranked = changed.flatMap(around).sort(([a, x], [b, y]) => x - y || size(a) - size(b));
  return [...new Set(ranked.map(([test]) => test))];
}
