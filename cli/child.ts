// Runs another `spotter` command in a process of its own, which reads the settings anew.
import { runProgram } from "../core/system/process.ts";

export async function runSpotter(...args: string[]): Promise<{ ok: boolean; said: string }> {
  const command = [process.execPath, process.argv[1] ?? "", ...args];
  const { failed, stdout, stderr } = await runProgram(command);
  return { ok: !failed, said: `${stdout}\n${stderr}`.trim() };
}
