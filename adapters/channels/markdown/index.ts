// Markdown on its way to a service. It loads the parser, so import it on demand.
export { splitAfterFile } from "./parts.ts";
export { literal, plainWords, portableMarkdown, splitPortable } from "./portable.ts";
export { splitMarkdown } from "./split.ts";
export { gridOf, tableAsBlocks } from "./table.ts";
export { type Dialect, webAddress, writeBlocks } from "./write.ts";
