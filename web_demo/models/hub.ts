// Addresses on the Hugging Face hub.

const HUB = "https://huggingface.co";

export interface HubModel {
  title: string;
  /** Of all its files, in words. */
  size: string;
  repository: string;
  files: string[];
}

export function addressesOf({ repository, files }: HubModel): string[] {
  return files.map((file) => `${HUB}/${repository}/resolve/main/${file}`);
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

export const isModelName = (name: string) => /\.onnx$/i.test(name);
