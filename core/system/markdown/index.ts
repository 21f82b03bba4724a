// The one Markdown parser. It loads markdown-it, so a feature imports it on demand.
export { parse } from "./parse.ts";
export { inlineText, markerOf, toPlainText } from "./plain.ts";
export * from "./tree.ts";
