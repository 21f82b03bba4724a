// What Feishu accepts as a message's content, and what the user then sees.
import MarkdownIt from "markdown-it";

export class Refused extends Error {
  code: number;
  status: number;
  retryAfter?: number;
  /** A correct bot could not have known. */
  blameless = false;

  constructor(code: number, message: string, status = 400) {
    super(message);
    this.code = code;
    this.status = status;
  }
}

export const blameless = (code: number, message: string, status?: number) =>
  Object.assign(new Refused(code, message, status), { blameless: true });

export interface Upload {
  name: string;
  data: Uint8Array;
  type: string;
}

const badCard = (detail: string) =>
  new Refused(230099, `Failed to create card content, ext=${detail}`);
/** Plain CommonMark with tables, and none of our own parser's leniency. */
const commonMark = new MarkdownIt({ html: true });

function readCard(card, uploads: Map<string, Upload>) {
  if (card.schema !== "2.0" || !card.body?.elements?.length) throw badCard("ErrCode: 200621");
  const buttons: { label: string; value: unknown }[] = [];
  const links: string[] = [];
  const counts = { elements: 0, tables: 0 };

  const all = (tokens) => tokens.map(words).join("");
  function words(token, at: number, tokens): string {
    switch (token.type) {
      case "inline":
        return all(token.children);
      case "html_inline":
      case "html_block":
        return token.content === "<br>" ? "\n" : ""; // A tag is obeyed, not shown.
      case "softbreak":
      case "hardbreak":
      case "tr_close":
        return "\n";
      case "heading_close":
      case "paragraph_close":
        return token.level === 0 ? "\n\n" : "\n";
      case "th_close":
      case "td_close":
        return tokens[at + 1].type === "tr_close" ? "" : " | ";
      case "image":
        if (!uploads.has(token.attrGet("src")))
          throw badCard("ErrCode: 200570; invalid image keys");
        return "";
      case "link_open":
        links.push(token.attrGet("href"));
        return "";
      case "table_open":
        counts.tables += 1;
        return "";
      default:
        return token.content;
    }
  }

  function lines(element): string[] {
    counts.elements += element.text ? 2 : 1;
    switch (element.tag) {
      case "markdown":
        return [all(commonMark.parse(element.content, {})).trimEnd()];
      case "div":
        return [element.text.content];
      case "column_set":
        return element.columns.flatMap(lines);
      case "column":
        return element.elements.flatMap(lines);
      case "button":
        if ([...element.text.content].length > 100) throw badCard("ErrCode: 11310; button text");
        buttons.push({ label: element.text.content, value: element.behaviors[0].value });
        return [];
      default:
        throw badCard(`ErrCode: 200861; unsupported tag ${element.tag}`);
    }
  }

  const text = card.body.elements.flatMap(lines).join("\n");
  if (counts.elements > 200) throw badCard("ErrCode: 11310; element exceeds the limit");
  if (counts.tables > 3) throw badCard("ErrCode: 11310; card table number over limit");
  return { text, buttons, links };
}

export function readScreen(type: string, content: string, uploads: Map<string, Upload>) {
  if (Buffer.byteLength(JSON.stringify(content)) > (type === "text" ? 150_000 : 30_000)) {
    throw new Refused(230025, "The length of the message content reaches its limit.");
  }
  const body = JSON.parse(content);
  if (type === "interactive") return { type, ...readCard(body, uploads) };
  const bare = { type, buttons: [], links: [] };
  if (type === "text" && body.text)
    return { ...bare, text: body.text.replace(/<at .*?<\/at>/g, "") };
  const upload = uploads.get(body.image_key ?? body.file_key);
  if (!upload) throw new Refused(230001, "Your request contains an invalid request parameter.");
  if (upload.type !== { image: "message", audio: "opus", file: "stream" }[type]) {
    throw new Refused(230055, "The type of file upload does not match the type of message.");
  }
  return { ...bare, text: "", file: { name: upload.name, data: upload.data } };
}
