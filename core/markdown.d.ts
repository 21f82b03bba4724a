/** Prompts are Markdown files, built in as text: `import prompt from "./prompt.md?raw"`. */
declare module "*?raw" {
  const text: string;
  export default text;
}
