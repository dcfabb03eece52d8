// The card by which a view gets its text model: from the hub, or from the disk.
import { chosenDevice, onDeviceChange } from "../page/device.ts";
import { find } from "../page/dom.ts";
import { onFiles } from "../page/file-drop.ts";
import { Status } from "../page/status.ts";
import type { Context } from "../tasks/protocol.ts";
import { TaskWorker } from "../tasks/task-worker.ts";
import { isDownloaded } from "./download.ts";
import { addressesOf, type HubModel } from "./hub.ts";
import markup from "./picker.html";
import type { Load, Source } from "./text-model.ts";

type Loading = { load(source: Load, context: Context): Promise<void> };

const isModel = ({ name }: File) => /\.onnx$/i.test(name);

function missingAmong(files: File[]): string[] {
  const missing = ["tokenizer.json", "tokenizer_config.json"].filter(
    (needed) => !files.some(({ name }) => name === needed),
  );
  return files.some(isModel) ? missing : ["an .onnx file", ...missing];
}

/**
 * Fills the `.picker` of a view's section.
 * @param onReady Takes a worker that has loaded a model. The one before it has then ended.
 */
export function mountPicker<Served extends Loading>(
  section: HTMLElement,
  view: string,
  hubModel: HubModel,
  onReady: (worker: TaskWorker<Served>) => void,
): void {
  const root = find(section, ".picker");
  root.innerHTML = markup;
  const input = find<HTMLInputElement>(root, "[type=file]");
  const download = find(root, ".download");
  const status = new Status(find(root, ".status"));
  const addresses = addressesOf(hubModel);
  let current: TaskWorker<Loading> | undefined;
  // The hub keeps a model and its tokenizer in two folders, so they may come in several goes.
  let gathered: File[] = [];
  let isUntouched = true;
  let reload = () => {};

  function describe(title: string, hint: string): void {
    find(root, ".title").textContent = title;
    find(root, ".hint").textContent = hint;
  }

  function load(title: string, source: Source): Promise<void> {
    isUntouched = false;
    reload = () => load(title, source);
    return status.run(`Loading ${title}`, `Cannot load ${title}`, async (signal, onStep) => {
      const worker = new TaskWorker<Loading>(view);
      await worker
        .run("load", { ...source, device: chosenDevice() }, signal, onStep)
        .catch((error) => {
          worker.end();
          throw error;
        });
      current?.end();
      current = worker;
      gathered = [];
      const isFromHub = "addresses" in source;
      describe(title, isFromHub ? `From ${hubModel.repository}.` : "From your disk.");
      download.hidden = isFromHub;
      download.classList.remove("primary");
      download.textContent = `Use ${hubModel.title}`;
      onReady(worker as TaskWorker<Served>);
      return "Ready.";
    });
  }

  describe(hubModel.title, `One download, from ${hubModel.repository} on Hugging Face.`);
  download.textContent = `Download (${hubModel.size})`;
  download.addEventListener("click", () => load(hubModel.title, { addresses }));
  find(root, ".choose").addEventListener("click", () => input.click());
  onDeviceChange(() => reload());
  onFiles(section, input, (files) => {
    isUntouched = false;
    gathered.push(...files);
    const missing = missingAmong(gathered);
    if (missing.length > 0) status.show(`Now add ${new Intl.ListFormat("en").format(missing)}.`);
    else load((gathered.findLast(isModel) as File).name, { files: gathered });
  });
  Promise.all(addresses.map(isDownloaded)).then((kept) => {
    if (kept.every(Boolean) && isUntouched) load(hubModel.title, { addresses });
  });
}
