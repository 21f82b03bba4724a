// What Spotter adds to the first request of a conversation, beside a bare CLI's in an empty folder.
import { execFile } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { CLAUDE_BIN, type ModelRequest, type World } from "./world.ts";

export const PROMPT_LIMIT = 10_000;
/** The CLI's own words on its sandbox, which it says wherever that is on. */
const ON_SANDBOX = /^## Bash command sandbox\n(?:(?!#).*\n)*/m;

const sizeOf = (parts: unknown[]): number =>
  parts.reduce<number>((sum, part) => sum + JSON.stringify(part).length, 0);
const textOf = ({ body }: ModelRequest): string =>
  [body.system, ...body.messages.map(({ content }) => content)]
    .flatMap((it = []) => (typeof it === "string" ? it : it.map(({ text = "" }) => text)))
    .join("\n");
const wholeOf = (request: ModelRequest): number =>
  textOf(request).length + sizeOf(request.body.tools ?? []);

export async function promptSize(world: World) {
  const { request } = await world.turn();
  const [HOME, cwd] = [join(world.root, "bare"), join(world.root, "bare/folder")];
  mkdirSync(cwd, { recursive: true });
  const env = { PATH: process.env.PATH, HOME, ...world.model.env };
  const running = promisify(execFile)(CLAUDE_BIN, ["-p", "hello"], { cwd, env });
  running.child.stdin?.end();
  await running;
  const bare = world.model.requests.at(-1) as ModelRequest;

  // What Spotter switches off earns it nothing: only lines and tools that it adds are counted.
  const known = new Set(
    textOf(bare)
      .split("\n")
      .map((line) => line.trim()),
  );
  const [sandbox = ""] = ON_SANDBOX.exec(textOf(request)) ?? [];
  const lines = textOf(request)
    .replace(sandbox, "")
    .split(/(?<=\n)/)
    .filter((line) => !known.has(line.trim()));
  const own = request.body.tools?.filter(({ name }) => name.startsWith("mcp__spotter__")) ?? [];
  const [text, tools] = [lines.join("").length, sizeOf(own)];
  return {
    added: text + tools,
    tools,
    lines,
    own,
    sandbox: sandbox.length,
    whole: wholeOf(request),
    bare: wholeOf(bare),
  };
}
