// Typed and spoken answers. An answer belongs to one question that the person had on screen: the one
// they replied to, the one that holds up their conversation, the one of that conversation whose
// option they name, or the last. Where it is not certain which is meant, they are asked.

import type { ChatContext } from "../../../core/domain/index.ts";
import {
  type CommandButton,
  hasEnded,
  type Kernel,
  type Letter,
  mayAnswer,
  type Option,
  type Question,
} from "../../../core/kernel/index.ts";
import { slashCommandOf } from "../../../core/ports/agent.ts";
import type { Conversations } from "../../../core/ports/people.ts";
import { ADMISSION } from "../people/pairing.ts";
import { assentIn } from "./assent.ts";
import { isHere, onScreen, wasOnScreen } from "./screen.ts";
import { blocksLane, type Read, settle } from "./turns.ts";
import { wording } from "./wording.ts";

/** Why words that look like an answer are not taken for one. Each names the reply. */
type Doubt = "tooEarly" | "nameOption" | "whichQuestion" | "unknownQuote";

/** `isTheirs`: any words are meant for it, not only those that name an option. */
type Meant = { question: Question; isTheirs: boolean } | Doubt | undefined;

/** A question mark that ends a sentence, and is not part of an address. */
const ASKS = /？|\?(?![\w=&])/;
/** For this long, a yes may be meant for what the agent last asked in plain words. */
const AGENT_WAITS = 3_600_000;

function takesYes({ grants, freeText, options }: Question): boolean {
  return grants !== undefined || (!freeText && options.length === 2);
}

/** A stranger chooses when it appears, so a bare number or yes may be meant for what it pushed up. */
function takesOnlyWords({ kind }: Question): boolean {
  return kind === ADMISSION;
}

/** Without a full stop or quotation marks. The signs of `ok?`, `-1` and `C#` have a meaning. */
function plain(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/^[\s"'“‘「]+|(?<![\s"'”’」.。,!~])[\s"'”’」.。,!~]+$/gu, "");
}

function optionLabelled({ options }: Question, text: string): Option | undefined {
  const said = plain(text);
  return said ? options.find(({ label }) => plain(label) === said) : undefined;
}

/**
 * The option that the words name: by its label, its number, or as a plain yes or no. Buttons show no
 * numbers, so there a number may well be meant for a list in an answer, or be an amount.
 */
export function optionNamed(question: Question, text: string, canTap: boolean): Option | undefined {
  const { options, grants, destructive } = question;
  const labelled = optionLabelled(question, text);
  if (labelled) return labelled;
  const said = plain(text);
  if (/^\d{1,2}$/.test(said)) {
    const isRisky = grants || destructive || options.some(({ label }) => /^\d/.test(label));
    return canTap && isRisky ? undefined : options[Number(said) - 1];
  }
  const assent = takesYes(question) && assentIn(text);
  if (assent === "yes") return options[0];
  return assent === "no" ? options.at(-1) : undefined;
}

function isReply({ repliesTo }: ChatContext): boolean {
  return repliesTo !== undefined;
}

export class Answers {
  readonly #kernel: Kernel;
  readonly #conversations: Conversations;

  constructor(kernel: Kernel, conversations: Conversations) {
    this.#kernel = kernel;
    this.#conversations = conversations;
  }

  /** The question that the person replied to, if it takes no answer any more. */
  closed({ quoted }: ChatContext): Question | undefined {
    const question = this.#kernel.questions.get(quoted?.question ?? 0);
    return question?.state === "open" ? undefined : question;
  }

  /** Where buttons cannot be tapped, a number picks one of the last message's commands. */
  numberedCommand({ reading, context }: Read): string | undefined {
    if (reading.channel.buttons || !/^\d{1,2}$/.test(plain(reading.text))) return undefined;
    const letter = isReply(context) ? context.quoted : onScreen(this.#kernel, context)[0];
    return letter?.message.buttons?.flat()[Number(plain(reading.text)) - 1]?.command;
  }

  /** Settles the message if it is an answer, and says whether it was. */
  take(read: Read): boolean {
    const kernel = this.#kernel;
    const { reading, context } = read;
    const { text, images, message, spoken } = reading;
    if (!text || slashCommandOf(text) || images.length > 0 || message.forwarded) return false;
    if (message.attachments.some(({ kind }) => kind !== "voice")) return false;
    const words = wording[context.language];
    const canTap = reading.channel.buttons;
    const closed = this.closed(context);
    if (closed && optionNamed(closed, text, canTap)) {
      settle(kernel, read, { outcome: `question ${closed.id}: closed` }, words.toasts.closed);
      return true;
    }
    const { seen, unseen } = this.#open(context);
    const meant = this.#meant(seen, unseen, read);
    if (!meant) return false;
    if (typeof meant === "string") {
      settle(kernel, read, { outcome: "it is not certain what it answers" }, words[meant]);
      return true;
    }
    const { question, isTheirs } = meant;
    const option = optionNamed(question, text, canTap);
    if (!option && isTheirs && question.grants && assentIn(text) === "unclear") {
      const button = { label: words.toAgent, command: text, once: true };
      const buttons = canTap && question.lane === this.#laneOf(context) ? [[button]] : undefined;
      return this.#keepOpen(read, question, "it is neither yes nor no", words.nearMiss, buttons);
    }
    if (!option && !(question.freeText && isTheirs)) return false;

    const isRefusal =
      option !== undefined && option === question.options.at(-1) && !question.freeText;
    if (
      takesOnlyWords(question) &&
      !context.quoted &&
      !optionLabelled(question, text) &&
      !isRefusal
    )
      return this.#keepOpen(read, question, "only an option's words answer it", words.admitByWords);
    const isOneOfMany =
      question.grants && !context.quoted && seen.filter(({ grants }) => grants).length > 1;
    if (spoken && !isRefusal && (question.destructive || isOneOfMany)) {
      const reply = question.destructive ? words.notBySpeech : words.whichQuestion;
      return this.#keepOpen(read, question, "speech cannot give this answer", reply);
    }
    kernel.transaction(() => {
      const answer = {
        option: option?.id,
        text: option ? undefined : text,
        by: context.person.account,
      };
      const result = kernel.questions.answer(question.id, answer, context.person.role);
      const runs = question.run === undefined ? [] : [question.run];
      const asker = kernel.runs.get(question.run ?? 0);
      // What the run does next, it does on spoken words.
      if (asker && spoken && !question.grants) {
        kernel.runs.amend(asker.id, { labels: { ...asker.labels, ...reading.labels } });
      }
      settle(kernel, read, { runs, outcome: `question ${question.id}: ${result}` });
    });
    return true;
  }

  /** The question that `/approve` or `/deny` means, or why there is none. */
  toDecide(context: ChatContext): Question | Doubt | "noQuestion" {
    const { seen, unseen } = this.#open(context);
    const open = seen.filter(takesYes);
    if (isReply(context)) {
      const quoted = open.find(({ id }) => id === context.quoted?.question);
      return quoted ?? (open.length > 0 ? "unknownQuote" : "noQuestion");
    }
    const isOwn = ({ grants, lane }: Question): boolean =>
      grants !== undefined && lane === this.#laneOf(context);
    const [own] = open.filter(isOwn);
    if (own) return own;
    if (unseen.some(open.length > 0 ? isOwn : takesYes)) return "tooEarly";
    const approvals = open.filter(({ grants }) => grants);
    const [question, another] = approvals.length > 0 ? approvals : open;
    return another ? "whichQuestion" : (question ?? "noQuestion");
  }

  /** The open questions of this chat or topic that the person may answer, oldest first. */
  #open(context: ChatContext): { seen: Question[]; unseen: Question[] } {
    const kernel = this.#kernel;
    const { account, role } = context.person;
    const shows = ({ id }: Question, fits: (letter: Letter) => boolean): boolean =>
      kernel.outbox.showing(id).some(fits);
    const open = kernel.questions
      .open()
      .filter((it) => mayAnswer(it, account, role))
      .filter((it) => shows(it, (letter) => letter.state !== "held" && isHere(letter, context)));
    const seen = open.filter((it) => shows(it, (letter) => wasOnScreen(kernel, letter, context)));
    return { seen, unseen: open.filter((it) => !seen.includes(it)) };
  }

  /** The reply belongs to the question's run, so the question still counts as the last on screen. */
  #keepOpen(
    read: Read,
    { run }: Question,
    outcome: string,
    text: string,
    buttons?: CommandButton[][],
  ): true {
    const kernel = this.#kernel;
    const { context, reading } = read;
    kernel.transaction(() => {
      settle(kernel, read, { outcome });
      const replyTo = reading.message.id;
      kernel.outbox.post({ to: context.at, message: { text, buttons }, run, replyTo });
    });
    return true;
  }

  #laneOf({ conversation }: ChatContext): string {
    return this.#conversations.work(conversation, "").lane;
  }

  /** The question that holds up the person's conversation. */
  #blocking(open: Question[], lane: string): Question | undefined {
    return open.findLast(({ run = 0, lane: its }) => {
      const waiter = this.#kernel.runs.get(run);
      return its === lane && waiter && blocksLane(waiter);
    });
  }

  #meant(seen: Question[], unseen: Question[], { context, reading }: Read): Meant {
    const { text, channel } = reading;
    const fits = (it: Question): boolean => optionNamed(it, text, channel.buttons) !== undefined;
    if (isReply(context)) {
      const quoted = seen.find(({ id }) => id === context.quoted?.question);
      if (quoted) return { question: quoted, isTheirs: true };
      return !context.quoted && seen.some(fits) ? "unknownQuote" : undefined;
    }
    const lane = this.#laneOf(context);
    const blocking = this.#blocking(seen, lane);
    if (blocking) return this.#whileBlocked(blocking, seen, context, text, fits);
    const coming = this.#blocking(unseen, lane);
    if (coming && fits(coming)) return "tooEarly";
    if (seen.length === 0) return undefined;

    const [latest] = onScreen(this.#kernel, context);
    const last = seen.findLast(({ id, run }) =>
      latest?.question ? id === latest.question : run !== undefined && run === latest?.run,
    );
    const [labelled, namesake] = seen.filter(
      (it) => (it.lane === lane || takesOnlyWords(it)) && optionLabelled(it, text),
    );
    if (labelled && !namesake && !(last && optionLabelled(last, text))) {
      return { question: labelled, isTheirs: true };
    }
    if (!last) return undefined;
    if (last.lane === lane) return { question: last, isTheirs: true };
    if (!fits(last)) return { question: last, isTheirs: this.#takesAnyWords(last, lane, context) };
    // It came by itself, perhaps just as the person was typing yes to something else.
    if (last.grants && seen.some((it) => it !== last && it.grants)) return "whichQuestion";
    const isBare = !optionLabelled(last, text) && assentIn(text) !== undefined;
    if (isBare && takesYes(last) && this.#mayMeanAgent(lane, last)) return "nameOption";
    return { question: last, isTheirs: false };
  }

  /** Once something else has asked below that question, only an option's own words answer either. */
  #whileBlocked(
    blocking: Question,
    seen: Question[],
    context: ChatContext,
    text: string,
    fits: (question: Question) => boolean,
  ): Meant {
    const rivals = seen.filter(({ id }) => id >= blocking.id);
    const [named, namesake] = rivals.filter((it) => optionLabelled(it, text));
    if (named) return namesake ? "nameOption" : { question: named, isTheirs: true };
    const shown = onScreen(this.#kernel, context);
    const at = shown.findIndex(({ question }) => question === blocking.id);
    const asksBelow = (at < 0 ? shown : shown.slice(0, at)).some(
      ({ question, run, message }) =>
        !question && run !== blocking.run && (run || message.buttons) && ASKS.test(message.text),
    );
    if ((rivals.length > 1 || asksBelow) && rivals.some(fits)) return "nameOption";
    return { question: blocking, isTheirs: true };
  }

  /** Its card invites a typed answer. That of another person's turn invites only theirs. */
  #takesAnyWords(question: Question, lane: string, { conversation }: ChatContext): boolean {
    const asker = this.#kernel.runs.get(question.run ?? 0);
    const isAnothers = asker?.conversation && asker.conversation !== conversation.key;
    return Boolean(question.freeText) && !isAnothers && !this.#mayMeanAgent(lane, question);
  }

  /** The agent ended its last turn with a question, or was written to after this one was asked. */
  #mayMeanAgent(lane: string, { askedAt }: Question): boolean {
    const [run] = this.#kernel.runs.recent({ lane }, 1);
    if (run?.kind !== "agent") return false;
    if (!hasEnded(run)) return run.createdAt > askedAt;
    const ending = run.answer?.trim().split("\n\n").at(-1) ?? "";
    return ASKS.test(ending) && this.#kernel.now() - (run.endedAt ?? 0) < AGENT_WAITS;
  }
}
