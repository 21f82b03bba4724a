// Installed globally from a git URL, npm passes --global on to its inner install, and so leaves the
// build tools out (npm/cli#8440). This says so, where the build would only name a missing module.
try {
  import.meta.resolve("esbuild");
} catch {
  console.error(`Spotter's build tools are not installed. In a checkout, run \`make build\`.
\`npm install --global git+URL\` leaves them out. Pack it first, and install that:
  npm install --global "./$(npm pack --loglevel=error --allow-git=all git+URL)"`);
  process.exit(1);
}
