// Answers a conversation token by token, away from the page's thread.
import { placeOf } from "../models/device.ts";
import { type Load, loadTextModel, outlastingLoss, type TextModel } from "../models/text-model.ts";
import type { Context } from "../tasks/protocol.ts";
import { serve } from "../tasks/serve.ts";
import { type ChatFormat, chatFormat, type Message } from "./chat-format.ts";
import { Decoder } from "./decoder.ts";
import { sample } from "./sample.ts";

/** A prompt is read in pieces, which bounds the logits' size and the wait for a stop. */
const PIECE = 64;
const LONGEST_CONVERSATION = 8192;

export interface Question {
  messages: Message[];
  temperature: number;
  mostTokens: number;
}

/** The answer so far. */
export interface Reply {
  text: string;
  tokens: number;
  /** Milliseconds until the first token. */
  wait: number;
  /** From the first token on, so there is none until the second. */
  tokensPerSecond?: number;
  place: string;
  /** Whether the GPU was lost, and the answer begun again. */
  wasLost: boolean;
}

let model: TextModel;
let format: ChatFormat;
let decoder: Decoder;

/** @returns Whether the model ended the answer itself. */
async function reply(
  question: Question,
  wasLost: boolean,
  { report, checkpoint }: Context<Reply>,
): Promise<boolean> {
  const started = performance.now();
  const prompt = format.prompt(question.messages);
  const limit = Math.min(model.config.model_max_length ?? Infinity, LONGEST_CONVERSATION);
  if (prompt.length >= limit) {
    const advice = `Shorten the message${question.messages.length > 1 ? ", or start a new chat" : ""}`;
    throw new Error(
      `the chat has ${prompt.length} tokens, and must stay under ${limit}. ${advice}`,
    );
  }
  const unread = decoder.resume(prompt);
  const answer: number[] = [];
  let firstAt = 0;
  while (answer.length < Math.min(question.mostTokens, limit - prompt.length)) {
    await checkpoint();
    const logits = await decoder.read(unread.splice(0, PIECE));
    if (unread.length > 0) continue;
    const token = sample(logits, question.temperature);
    if (format.endTokens.has(token)) return true;
    unread.push(token);
    const tokens = answer.push(token);
    const now = performance.now();
    firstAt ||= now;
    report({
      // A token may end within a character.
      text: model.tokenizer.decode(answer, { skip_special_tokens: true }).replace(/\uFFFD+$/, ""),
      tokens,
      place: placeOf(model.session),
      wasLost,
      wait: firstAt - started,
      tokensPerSecond: tokens > 1 ? (1000 * (tokens - 1)) / (now - firstAt) : undefined,
    });
  }
  return false;
}

const tasks = {
  async load(source: Load, context: Context): Promise<void> {
    model = await loadTextModel(source, context);
    decoder = new Decoder(model.session);
    format = await chatFormat(model);
    // A model with inputs of another kind fails here, and not at the first question.
    await decoder.read([0]);
  },

  answer: (question: Question, context: Context<Reply>) =>
    outlastingLoss(model, (wasLost) => {
      if (wasLost) decoder = new Decoder(model.session);
      return reply(question, wasLost, context);
    }),
};

export type GenerateTasks = typeof tasks;
serve(tasks);
