// The Your model view.
import { fileAt } from "../models/external-data.ts";
import { isModelName, modelAddress } from "../models/hub.ts";
import { fetchAsset } from "../page/assets.ts";
import { chosenDevice, onDeviceChange } from "../page/device.ts";
import { find } from "../page/dom.ts";
import { count } from "../page/figures.ts";
import { onFiles } from "../page/file-drop.ts";
import { Status } from "../page/status.ts";
import type { Step } from "../tasks/protocol.ts";
import { InputForm } from "./input-form.ts";
import { newWorker } from "./new-worker.ts";
import type { Model } from "./open.ts";
import { Results } from "./results.ts";
import { Summary } from "./summary.ts";
import markup from "./view.html";

type Opener = (signal: AbortSignal, onStep: (step: Step) => void) => Promise<Model>;

export function mountYourModel(section: HTMLElement): void {
  section.innerHTML = markup;
  const input = find<HTMLInputElement>(section, ".model-files");
  const address = find<HTMLInputElement>(section, ".address input");
  const threads = find<HTMLInputElement>(section, ".threads input");
  const opening = new Status(find(section, ".opening"));
  const running = new Status(find(section, ".running"));
  const summary = new Summary(find(section, ".summary"));
  const results = new Results(find(section, ".results"));
  let model: Model | undefined;
  let form: InputForm;
  let hasRun = false;

  /** Times are shown only beside the settings that gave them. */
  function outdate(): void {
    results.hide();
    running.show(hasRun ? "The settings have changed. Run it again." : "");
  }

  /** The last model stays until another has opened. */
  function open(name: string, opener: Opener): Promise<void> {
    return opening.run(`Opening ${name}`, `Cannot open ${name}`, async (signal, onStep) => {
      model = await opener(signal, onStep);
      hasRun = false;
      outdate();
      form = new InputForm(find(section, ".sizes"), model, outdate);
      summary.show(model, form.files);
      find(section, ".invitation").hidden = true;
      return `Opened ${model.file.name}.`;
    });
  }

  function receive(files: File[]): void {
    const models = files.filter(({ name }) => isModelName(name));
    if (models.length > 1) {
      opening.show(`That is ${models.length} models. Choose one at a time.`, "failed");
    } else if (
      models.length === 0 &&
      model?.info.externalData.some((path) => fileAt(path, files))
    ) {
      model.others.push(...files);
      outdate();
      summary.showObstacles(model);
      opening.show(`Added ${count(files.length, "file")}.`);
    } else if (models.length === 0 && model && /\.(npy|pb|json)$/i.test(files[0].name)) {
      const advice = 'If it holds an input, press "Use a file" beside that input';
      opening.show(`${files[0].name} is not an .onnx file. ${advice}.`, "failed");
    } else {
      const file = models[0] ?? files[0];
      open(file.name, (...job) => newWorker().runOnce("openFile", { file, others: files }, ...job));
    }
  }

  function run(model: Model, race: boolean): Promise<void> {
    hasRun = true;
    results.hide();
    return running.run(race ? "Racing" : "Running", "Cannot run it", async (signal, onStep) => {
      const trial = {
        model,
        race,
        device: chosenDevice(),
        threads: threads.valueAsNumber,
        wishes: await form.wishes(),
      };
      const result = await newWorker().runOnce("run", trial, signal, onStep);
      await results.show(model.file, result, signal);
      return `Timed ${count(result.timing.runs, "run")} on ${result.place}.`;
    });
  }

  // Threads need shared memory, which only an isolated page has.
  find(section, ".threads").hidden = !crossOriginIsolated;
  if (crossOriginIsolated)
    threads.valueAsNumber = Math.min(Math.ceil(navigator.hardwareConcurrency / 2), 4);

  threads.addEventListener("input", outdate);
  onDeviceChange(outdate);
  onFiles(section, input, receive);
  find(section, ".choose").addEventListener("click", () => input.click());
  find(section, ".example").addEventListener("click", () =>
    open("the example", async (...job) => {
      const file = await fetchAsset("upscaler.onnx");
      return newWorker().runOnce("openFile", { file, others: [] }, ...job);
    }),
  );
  find(section, ".address").addEventListener("submit", (event) => {
    event.preventDefault();
    open("the model", (...job) => {
      const wanted = modelAddress(address.value.trim());
      return newWorker().runOnce("openAddress", wanted, ...job);
    });
  });
  find<HTMLFormElement>(section, ".trial").addEventListener("submit", (event) => {
    event.preventDefault();
    if (model) run(model, event.submitter === find(section, ".race"));
  });
}
