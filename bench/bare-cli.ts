// Claude Code on its own pipes, with the environment and the model of a stage.
import type { Readable } from "node:stream";
import { CLAUDE_BIN } from "../tests/support/world.ts";
import type { Stage } from "./stage.ts";

export const PRINT = [
  "-p",
  "--verbose",
  "--include-partial-messages",
  "--output-format=stream-json",
];
export const STREAM = [...PRINT, "--input-format=stream-json"];
export const SANDBOX = `--settings=${JSON.stringify({ sandbox: { enabled: true, failIfUnavailable: true } })}`;

/** Gives the moment at which the text appears. */
export function printed(output: Readable, text: string): Promise<number> {
  let heard = "";
  return new Promise((resolve, reject) => {
    const end = (): void => reject(new Error(`claude ended without saying ${text}:\n${heard}`));
    output.once("end", end).on("data", function hear(data) {
      heard += data;
      if (!heard.includes(text)) return;
      resolve(performance.now());
      output.off("data", hear).off("end", end);
    });
  });
}

/** Starts one that stays warm, and gives the function that takes a turn in it. */
export function warmCli(stage: Stage, folder: string, options: string[]) {
  const { stdin, stdout } = stage.spawn(CLAUDE_BIN, [...STREAM, ...options], folder);
  return (content: string): Promise<unknown> => {
    stdin.write(`${JSON.stringify({ type: "user", message: { role: "user", content } })}\n`);
    return printed(stdout, '"type":"result"');
  };
}
