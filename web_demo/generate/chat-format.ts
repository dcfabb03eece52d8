// How a model wants a conversation written, and how it ends its turn.
import { Template } from "@huggingface/jinja";
import { fileAt } from "../models/external-data.ts";
import { readJson, type TextModel, type TokenizerConfig } from "../models/text-model.ts";

export interface Message {
  role: "user" | "assistant";
  content: string;
}

export interface ChatFormat {
  /** The tokens after which the model's answer follows. */
  prompt(messages: Message[]): number[];
  endTokens: Set<number | undefined>;
}

function textOf(token: TokenizerConfig["eos_token"]): string {
  return typeof token === "string" ? token : (token?.content ?? "");
}

async function templateOf({ config, files }: TextModel): Promise<Template> {
  const given = (await fileAt("chat_template.jinja", files)?.text()) ?? config.chat_template;
  const source = Array.isArray(given)
    ? given.find(({ name }) => name === "default")?.template
    : given;
  if (source) return new Template(source);
  throw new Error(
    "tokenizer_config.json has no chat template; add the model's chat_template.jinja",
  );
}

export async function chatFormat(model: TextModel): Promise<ChatFormat> {
  const { tokenizer, config, files } = model;
  const template = await templateOf(model);
  const marks = { bos_token: textOf(config.bos_token), eos_token: textOf(config.eos_token) };
  const generation = await readJson<{ eos_token_id: number | number[] }>(
    "generation_config.json",
    files,
  );
  return {
    prompt(messages) {
      const text = template.render({ messages, add_generation_prompt: true, ...marks });
      return tokenizer.encode(text, { add_special_tokens: false }).ids;
    },
    endTokens: new Set([tokenizer.token_to_id(marks.eos_token), generation.eos_token_id].flat()),
  };
}
