// Yes and no as people type and say them. A message is a yes only if all of it says so: with a
// condition or a question mark it is a near miss, which neither allows nor denies.

export type Assent = "yes" | "no" | "unclear";

const phrases = (...lists: string[]): string[] => lists.join("|").split("|");

/** They mean yes wherever they stand. */
const CLEAR_YES = phrases(
  "yes|yeah|yea|yep|yup|ok|okay|sure|allow|allowed|approve|approved|confirm|confirmed|agree|agreed",
  "go ahead|go for it|of course|sounds good|looks good|lgtm|alright|all right|absolutely|definitely",
  "同意|允许|允許|批准|可以|好的|好吧|是的|确认|確認|确定|確定|没问题|沒問題|当然|當然|对的|對的|准了",
);
/** They mean yes only by themselves. */
const YES = phrases(
  ...CLEAR_YES,
  "y|k|kk|ya|aye|okey|go|do it|run it|proceed|fine|thats fine|good|great|no problem|sure thing|please do",
  "好|是|行|对|對|嗯|恩|可|成|要|中|执行|執行|通过|通過|去吧|做吧|来吧|來吧|跑吧|搞吧",
);
const NO = phrases(
  "n|no|nope|nah|deny|denied|reject|rejected|decline|dont|do not|dont do it|no way|not now|never",
  "dont allow|do not allow|dont approve|do not approve|dont run it|not ok",
  "不|否|别|別|拒绝|拒絕|不行|不要|不用|不好|不是|不可以|不同意|不允许|不允許|不批准|算了|先不|先别|先別",
);
const POLITE = phrases(
  "please|pls|thanks|thank you|thx|it|that|i|just|then|and|oh",
  "请|請|谢谢|謝謝|我|那|就|你|吧|啊|呀|哦|啦|了|的|哒|滴|嘞|呢|哈",
);
/** One word that tells the agent to hold off, which is no attempt at a yes. */
const HOLD = /^(stop|wait|cancel|abort|停.?.?|等等|等一?下|取消)$/;
const NEGATION = /\b(no|not|dont|never)\b|[不别別]/;
/** Emoji, and the names under which Feishu, DingTalk and WeCom send theirs. */
const SIGNS: [RegExp, string][] = [
  [/[👍👌✅✔☑🆗💯]|\[(ok|yes|thumbsup|done|checkmark|赞|强|好的|完成)\]|^\+1$/gu, " ok "],
  [/[👎❌🚫⛔✖🙅]|\[(no|thumbsdown|crossmark|弱)\]/gu, " no "],
  [/[🙏🙂😊😀😄😁🚀🎉💪❤]|\[(微笑|smile|抱拳|握手)\]|\p{Emoji_Modifier}|\ufe0f|['’]/gu, ""],
];
/** A longer message is an instruction, whatever it begins with. */
const LONGEST = 80;

function pattern(list: string[]): string {
  const longestFirst = [...list].sort((one, other) => other.length - one.length);
  return longestFirst.map((it) => (/^[a-z]/.test(it) ? `\\b${it}\\b` : it)).join("|");
}

const PHRASE = new RegExp(pattern([...YES, ...NO, ...POLITE]), "g");
const ENDS_YES = new RegExp(`(?<![!-~])(${pattern(CLEAR_YES)})[吗嗎么吧了 ?]*$`);
const BEGINS_YES = new RegExp(`^(${pattern(CLEAR_YES)}|[好行是对對嗯] )`);

/** Nothing for a message that says something else. */
export function assentIn(text: string): Assent | undefined {
  if (text.length > LONGEST) return undefined;
  const signed = SIGNS.reduce(
    (it, [sign, word]) => it.replace(sign, word),
    text.normalize("NFKC").toLowerCase().trim(),
  );
  const said = signed.replace(/[\s"“”‘「」.。,、!~…—]+/g, " ").trim();
  const found: string[] = said.match(PHRASE) ?? [];
  const [isYes, isNo] = [YES, NO].map((list) => found.some((it) => list.includes(it)));
  if (said.replace(PHRASE, "").trim() === "" && (isYes || isNo)) {
    if (isYes && isNo) return "unclear";
    return isYes ? "yes" : "no";
  }
  if (BEGINS_YES.test(said) || (ENDS_YES.test(said) && !NEGATION.test(said))) return "unclear";
  // Such as a slip of the thumb, a sticker's name, or a yes that is not listed here.
  const isOneWord = /^([a-z]+|\p{Script=Han}{1,3}|\[\p{L}+\]|\d{1,2})?[^\p{L}\p{N}]*$/u.test(said);
  return isOneWord && !HOLD.test(said) && !isNo ? "unclear" : undefined;
}
