import { execFileSync } from "node:child_process";
import { missing } from "./programs.ts";

/** End-to-end tests start the built product. */
export default function build() {
  // A restart runs several files side by side, on the build that it has just made.
  if (process.env.ALREADY_BUILT) return;
  execFileSync(process.execPath, ["scripts/build.js"], { stdio: "inherit" });
  const lacking = missing().join(" ");
  if (lacking) console.log(`Tests that need these Debian packages are skipped: ${lacking}`);
}
