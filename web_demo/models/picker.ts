// The card by which a view gets its text model: from the hub, or from the disk.
import { chosenDevice, onDeviceChange } from "../page/device.ts";
import { find } from "../page/dom.ts";
import { onFiles } from "../page/file-drop.ts";
import { Status } from "../page/status.ts";
import type { Context } from "../tasks/protocol.ts";
import { TaskWorker } from "../tasks/task-worker.ts";
import { HeldFiles } from "./held-files.ts";
import { addressesOf, type HubModel, isModelName } from "./hub.ts";
import { keptFile } from "./kept-files.ts";
import markup from "./picker.html";
import type { Load, Source } from "./text-model.ts";

type Loading = { load(source: Load, context: Context): Promise<void> };

const list = (items: string[]) => new Intl.ListFormat("en").format(items);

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
  const held = new HeldFiles(find(root, ".held"), () => {
    reload = reloadCurrent;
    const isWanting = held.files.length > 0 && held.missing.length > 0;
    status.show(isWanting ? `Now add ${list(held.missing)}.` : "");
    status.focus();
  });
  let isUntouched = true;
  /** What a change of device loads: the model that was last asked for, unless that was given up. */
  let reload = () => {};
  let reloadCurrent = reload;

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
      reloadCurrent = reload;
      const isFromHub = "addresses" in source;
      if (isFromHub || source.files === held.files) held.clear();
      const origin = isFromHub
        ? hubModel.repository
        : `your disk: ${list(source.files.map(({ name }) => name))}`;
      describe(title, `From ${origin}.`);
      download.hidden = isFromHub;
      download.classList.remove("primary");
      download.textContent = `Use ${hubModel.title}`;
      onReady(worker as TaskWorker<Served>);
      return "Ready.";
    });
  }

  function loadHeld(): void {
    if (held.model) load(held.model.name, { files: held.files });
  }

  function receive(files: File[]): void {
    isUntouched = false;
    const models = files.filter(({ name }) => isModelName(name));
    if (models.length > 1) {
      status.show(`That is ${models.length} models. Choose one at a time.`, "failed");
      return;
    }
    // Another model's tokenizer would load without an error, and give nonsense.
    const isDoubtful =
      held.model && models.length > 0 && !files.some(({ name }) => name === "tokenizer.json");
    held.add(files);
    if (held.missing.length > 0) status.show(`Now add ${list(held.missing)}.`);
    else if (!isDoubtful) loadHeld();
    else status.show("The tokenizer came with another model. Replace it, or load these files.");
  }

  describe(hubModel.title, `One download, from ${hubModel.repository} on Hugging Face.`);
  download.textContent = `Download (${hubModel.size})`;
  download.addEventListener("click", () => load(hubModel.title, { addresses }));
  find(root, ".choose").addEventListener("click", () => input.click());
  onDeviceChange(() => reload());
  find(root, ".load").addEventListener("click", loadHeld);
  onFiles(section, input, receive);
  Promise.all(addresses.others.map(keptFile)).then((kept) => {
    if (kept.every(Boolean) && isUntouched) load(hubModel.title, { addresses });
  });
}
