// A Feishu message's content as Markdown and attachments. Nothing is dropped in silence: what
// cannot be read is named. Never throws.
import { z } from "zod";
import type { Attachment } from "../../../core/ports/channel.ts";
import { code, fence, type Wording } from "../../../core/ports/wording.ts";
import { isObject } from "../../../core/system/json.ts";
import { unreadablePart } from "../wording.ts";

export interface Mention {
  /** Its stand-in in the text, such as `@_user_1`. */
  key: string;
  id: string;
  name: string;
}

export interface Source {
  /** The message through which its files are fetched. */
  id: string;
  type: string;
  content: string;
  mentions: Mention[];
}

export interface Content {
  text: string;
  attachments: Attachment[];
  unreadable: Wording<string>[];
}

const word = z.string().catch("");
const Span = z.object({
  tag: word,
  text: word,
  style: z.array(z.string()).catch([]),
  href: word,
  language: word,
  user_id: word,
  user_name: word,
  emoji_type: word,
  image_key: word,
  file_key: word,
  file_name: word,
  is_folder: z.boolean().catch(false),
  speech_to_text: word,
});
type Span = z.infer<typeof Span>;
/** Lines of spans, or the spans of one line. */
const Lines = z.union([
  z.array(Span).transform((line) => (line.length > 0 ? [line] : [])),
  z.array(z.array(Span)),
]);
const Post = z.object({ title: word, content: Lines.catch([]), content_v2: Lines.catch([]) });
const Files = z.object({ files: z.array(Span) });
const Location = z.object({ name: word, latitude: word, longitude: word });

/** Italics and underlining change no meaning. */
const MARKS: Record<string, string> = { bold: "**", lineThrough: "~~" };
/** Far more than Feishu lets a card have. */
const DEEPEST = 64;
const CARD_WORDS = ["title", "text", "content", "summary", "zh_cn", "en_us"];

function parseJson(content: string): object {
  try {
    const value: unknown = JSON.parse(content);
    return isObject(value) ? value : { text: content };
  } catch {
    return { text: content }; // Recalled and merged messages hold bare words.
  }
}

/** The words on a card, wherever they are nested. */
function* cardWords(node: unknown, depth = 0): Generator<string> {
  if (typeof node !== "object" || node === null || depth > DEEPEST) return;
  for (const [key, value] of Object.entries(node)) {
    if (["config", "behaviors", "value"].includes(key)) continue;
    if (typeof value !== "string") yield* cardWords(value, depth + 1);
    else if (key === "json_card") yield* cardWords(parseJson(value), depth + 1);
    else if (CARD_WORDS.includes(key)) {
      yield value.replace(/&#(\d{2,3});/g, (_, point) => String.fromCharCode(Number(point)));
    }
  }
}

function styled(text: string, style: string[]): string {
  const core = text.trim();
  if (!core) return text;
  const inner = style.some((it) => /code/i.test(it)) ? code(core) : core;
  const marks = Object.entries(MARKS).flatMap(([name, mark]) => (style.includes(name) ? mark : []));
  return text.replace(core, () => marks.reduce((words, mark) => mark + words + mark, inner));
}

/** `botIds`: Feishu names the bot by its open id in some places, and by the app's id in others. */
export function readContent(source: Source, botIds: string[] = []): Content {
  const { id, type, content, mentions } = source;
  const attachments = new Map<string, Attachment>();
  const unreadable: Content["unreadable"] = [];
  const skip = (...part: Parameters<typeof unreadablePart>): string => {
    unreadable.push(unreadablePart(...part));
    return "";
  };
  const attach = (
    kind: Attachment["kind"],
    key: string,
    more: Partial<Attachment> = {},
  ): string => {
    if (!key) return skip(kind, more.name);
    attachments.set(key, { kind, reference: `${id}/${key}`, ...more });
    return "";
  };
  const attachFile = (
    { file_key: key, file_name: name, is_folder }: Span,
    unnamed?: string,
  ): string => (is_folder ? skip("folder", name) : attach("file", key, { name: name || unnamed }));
  const named = (who: string, name: string, space = ""): string => {
    const mention = mentions.find((it) => it.key === who || it.id === who);
    return botIds.includes(mention?.id ?? who) ? "" : `@${mention?.name ?? name}${space}`;
  };
  const withNames = (text: string): string =>
    text.replace(/@(_user_\d+|_all)( ?)/g, (_, key, space) =>
      named(`@${key}`, key === "_all" ? "all" : key, space),
    );
  const readMarkdown = (text: string): string =>
    withNames(text)
      .replace(/<at (?:user_)?id="?([\w@-]+)"?>([^<]*)<\/at>/g, (_, who, name) => named(who, name))
      .replace(/!\[[^[\]]*\]\((img_[\w-]+)\)/g, (_, key) => attach("picture", key));

  function readSpan(span: Span): string {
    switch (span.tag) {
      case "a":
        return styled(
          span.text && span.text !== span.href ? `[${span.text}](${span.href})` : span.href,
          span.style,
        );
      case "at":
        return named(span.user_id, span.user_id === "@_all" ? "all" : span.user_name);
      case "md":
        return readMarkdown(span.text);
      case "code":
        return code(span.text);
      case "code_block":
        return `\n${fence(span.text, span.language.toLowerCase())}\n`;
      case "img":
        return attach("picture", span.image_key);
      case "media":
        return attachFile(span, "video.mp4");
      case "file":
        return attachFile(span);
      case "emotion":
        return `:${span.emoji_type}:`;
      case "hr":
        return "\n---\n";
      default:
        if (span.text || span.tag === "text") return styled(span.text, span.style);
        return skip("other", span.tag);
    }
  }

  function readPost(body: object): string {
    // A post is either bare or wrapped in its language.
    const forms = [body, ...Object.values(body)];
    const post = forms
      .map((it) => Post.safeParse(it).data)
      .find((it) => it && (it.title || it.content.length + it.content_v2.length > 0));
    const files = forms.flatMap((it) => Files.safeParse(it).data?.files ?? []);
    if (!post && files.length === 0) return skip("other", type);
    // The second form keeps code and quotations, which the first flattens.
    const lines = (post?.content_v2.length ? post.content_v2 : post?.content) ?? [];
    const text = [post?.title, ...lines.map((line) => line.map(readSpan).join(""))].join("\n");
    for (const span of post?.content.flat() ?? [])
      if (span.image_key || span.file_key) readSpan(span);
    for (const file of files) attachFile(file);
    return text;
  }

  function read(body: object): string {
    const fields = Span.parse(body);
    switch (type) {
      case "text":
        return withNames(fields.text);
      case "post":
        return readPost(body);
      case "image":
        return attach("picture", fields.image_key);
      case "audio":
        return attach("voice", fields.file_key, { transcript: fields.speech_to_text || undefined });
      case "file":
      case "media":
        return attachFile(fields);
      case "folder":
        return skip("folder", fields.file_name);
      case "location": {
        const { name, latitude, longitude } = Location.parse(body);
        return `[location: ${name} (${latitude}, ${longitude})]`;
      }
      case "sticker":
        return skip("sticker");
      default:
        return [...cardWords(body)].join("\n") || skip("other", type);
    }
  }

  const text = read(parseJson(content)).trim();
  return { text, attachments: [...attachments.values()], unreadable };
}
