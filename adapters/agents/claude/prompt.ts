// A prompt reaches the model as text. The CLI would attach the file of any `@path` in it, from
// anywhere on the disk and without asking.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { type Prompt, slashCommandOf } from "../../../core/ports/agent.ts";

/** An `@` that begins a word. That of an e-mail address does not. */
const MENTION = /(?<![\w\\/.+-])@(?=\S)/g;
/** One that could name a file outside the project, or is too long to tell. */
const PATH_MENTION = /(?<![\w\\/.+-])@(?=[/~."]|\S{0,254}\.\.|\S{255})/g;

const SIGNATURES = {
  "image/png": /^89504e470d0a1a0a/,
  "image/jpeg": /^ffd8ff/,
  "image/gif": /^47494638/,
  "image/webp": /^52494646.{8}57454250/,
};

export function userMessage({ text, images = [] }: Prompt, uuid: string): object {
  // `client_composed` delivers the text as written, but also keeps a skill from running. Paths are
  // escaped even with it, since a CLI that does not know the field ignores it.
  const command = slashCommandOf(text) !== undefined;
  const verbatim = !command && text.search(MENTION) >= 0;
  const safe = text.replace(command ? MENTION : PATH_MENTION, "\\@");
  const words = safe.trim() ? [{ type: "text", text: safe }] : [];
  const content = images.length > 0 ? [...images.map(picture), ...words] : safe;
  return {
    type: "user",
    uuid,
    message: { role: "user", content },
    ...(verbatim ? { client_composed: true } : {}),
  };
}

/** A picture that the API refuses would stay in the history, and fail every later turn too. */
function picture(path: string): object {
  try {
    const bytes = readFileSync(path);
    const start = bytes.toString("hex", 0, 12);
    const [type] = Object.entries(SIGNATURES).find(([, pattern]) => pattern.test(start)) ?? [];
    const source = { type: "base64", media_type: type, data: bytes.toString("base64") };
    if (type) return { type: "image", source };
  } catch {
    // The agent is told below, and tells the person.
  }
  const name = basename(path).replace(MENTION, "\\@");
  return { type: "text", text: `[The picture ${name} could not be read.]` };
}
