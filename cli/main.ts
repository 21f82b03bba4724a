// The `spotter` command. Exit codes: 0 success, 1 failure or findings, 2 bad usage or settings.
import { CommanderError } from "commander";
import { reasonOf } from "../core/ports/log.ts";
import { SettingsError } from "../core/ports/settings.ts";
import { addNewActions } from "./actions.ts";
import { addTools } from "./commands/tools.ts";
import { type Context, createContext, printable, UsageError } from "./context.ts";
import { createProgram } from "./program.ts";

// `spotter logs | head` closes the pipe early, which is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  process.exit(error.code === "EPIPE" ? undefined : 1);
});

let context: Context | undefined;
try {
  context = createContext(process.env);
  const program = createProgram(context);
  await addNewActions(program, context, process.argv.slice(2));
  await addTools(program, context, process.argv.slice(2));
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2; // Commander has printed it.
  } else {
    const stack = process.env.SPOTTER_DEBUG && error instanceof Error && error.stack;
    process.stderr.write(`${printable(stack || reasonOf(error))}\n`);
    process.exitCode = error instanceof UsageError || error instanceof SettingsError ? 2 : 1;
  }
}

if (context?.hasPlugins) {
  for (const stream of [process.stdout, process.stderr])
    await new Promise((flushed) => stream.write("", flushed));
  process.exit();
}
