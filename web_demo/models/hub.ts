// Addresses on the Hugging Face hub.

const HUB = "https://huggingface.co";

export interface HubModel {
  title: string;
  /** Of all its files, in words. */
  size: string;
  repository: string;
  model: string;
  /** The tokenizer's, and any others that a view reads. */
  files: string[];
}

export interface Addresses {
  model: string;
  others: string[];
}

export function addressesOf({ repository, model, files }: HubModel): Addresses {
  const addressOf = (file: string) => `${HUB}/${repository}/resolve/main/${file}`;
  return { model: addressOf(model), others: files.map(addressOf) };
}

/** From a file's address, its page on the hub, or "owner/repository/path". */
export function modelAddress(text: string): string {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) {
    const address = new URL(text);
    if (address.origin === HUB) {
      address.pathname = address.pathname.replace(/^(\/[^/]+\/[^/]+)\/blob\//, "$1/resolve/");
    }
    return address.href;
  }
  const [, repository, file] = text.match(/^([\w.-]+\/[\w.-]+)\/(.+)$/) ?? [];
  if (!file) throw new Error("give the address of an .onnx file, or owner/repository/file.onnx");
  return `${HUB}/${repository}/resolve/main/${file}`;
}

export function fileName(path: string): string {
  return path.split(/[\\/]/).at(-1) as string;
}

export const isModelName = (name: string) => /\.(onnx|ort)$/i.test(name);
