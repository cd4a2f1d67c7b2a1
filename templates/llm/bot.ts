// A Razz bot that asks a language model. It makes one request for each decision, and each may cost money.
import { type Answer, defineBot, describeView, type View } from "razz-arena";
import { chat } from "./chat.js";

/** What the config's `params` may hold. */
export interface Params {
  /** The model's name at the endpoint. */
  model: string;
  /** More fields for each request, such as `temperature`. */
  request?: object;
  /** The file that gets a line of JSON for each reply, with its prompt and its tokens. */
  log?: string;
}

const FORM = "end your reply with a line that holds one word, your choice: fold, check, call, bet or raise.";
const INSTRUCTIONS = `You are an expert poker player. Think briefly, then ${FORM}`;
/** How often the model is asked about one decision, if its replies hold no choice. */
const ASKS = 3;
/** The share of `timeout` after which the bot stops the run, so that the arena does not blame it for a silent server. */
const PATIENCE = 0.9;

/** A line that is a choice: `call`, `**Raise**`, `I fold.`, `Final answer: raise to 10`, `{"action": "call"}`. */
const CHOICE =
  /^[\W_]*(?:[a-z ]*(?:answer|choice|action|decision)(?:\W*:| is)[\W_]*|i(?: will|'ll)? )?(fold|check|call|bet|raise)(?: to)?[\W\d_]*$/;
/** What models wrap a choice in: `<answer>call</answer>`, `\boxed{\text{call}}`. */
const MARKUP = /<\/?\w+>|\\[a-z]+/g;

function choiceIn(reply: string, view: View): Answer | null {
  const lines = reply.toLowerCase().replace(MARKUP, "").split("\n");
  const word = CHOICE.exec(lines.findLast((line) => /[a-z]/.test(line)) ?? "")?.[1];
  return word === undefined || (word === "check" && view.toCall > 0) ? null : (word as Answer);
}

export default defineBot<Params>(({ params, timeoutMs = 120_000 }) => ({
  async act(view) {
    const { model, request, log = "results/replies.jsonl" } = params;
    const deadline = Date.now() + PATIENCE * timeoutMs;
    const messages = [
      { role: "system", content: INSTRUCTIONS },
      { role: "user", content: describeView(view) },
    ];
    for (let asks = 1; ; asks++) {
      const { text, isCutOff } = await chat({ ...request, model, messages }, deadline, log);
      const choice = isCutOff ? null : choiceIn(text, view);
      if (choice !== null) return choice;
      const problem = isCutOff ? "was cut off" : "did not end with a choice that is on offer";
      // With `onFault: fold`, the arena folds for the bot and counts the fault.
      if (asks === ASKS) throw new Error(`the model's reply ${problem}, when it was asked ${ASKS} times`);
      messages.push(
        { role: "assistant", content: text.trim() || "…" },
        { role: "user", content: `Your reply ${problem}. Be brief, and ${FORM}` },
      );
    }
  },
}));
