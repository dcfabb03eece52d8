// The Upscale view.
import { fetchAsset } from "../page/assets.ts";
import { chosenDevice, onDeviceChange } from "../page/device.ts";
import { find } from "../page/dom.ts";
import { onFiles } from "../page/file-drop.ts";
import { Status } from "../page/status.ts";
import { TaskWorker } from "../tasks/task-worker.ts";
import { Comparison } from "./comparison.ts";
import markup from "./view.html";
import type { UpscaleTasks } from "./worker.ts";

export function mountUpscale(section: HTMLElement): void {
  section.innerHTML = markup;
  const input = find<HTMLInputElement>(section, "[type=file]");
  const zoom = find(section, ".zoom");
  const save = find<HTMLAnchorElement>(section, ".save");
  const status = new Status(find(section, ".status"));
  const comparison = new Comparison(find(section, ".comparison"));
  let reopen = () => {};

  /** The last result stays on show until another is ready. */
  function open(name: string, picture: File | Promise<File>): Promise<void> {
    reopen = () => open(name, picture);
    return status.run(`Upscaling ${name}`, `Cannot upscale ${name}`, async (...job) => {
      const file = await picture;
      const worker = new TaskWorker<UpscaleTasks>("upscale");
      const result = await worker.runOnce("upscaleFile", { file, device: chosenDevice() }, ...job);
      save.href = comparison.show(file, result);
      save.download = `${name.replace(/\.[^.]*$/, "")}-2x.png`;
      save.hidden = false;
      zoom.hidden = false;
      const { width, height, seconds, place, wasLost } = result;
      const loss = wasLost ? " The GPU was lost, so the work was begun again." : "";
      return `Upscaled ${name} to ${width}×${height} in ${seconds.toFixed(2)} s on ${place}.${loss}`;
    });
  }

  onDeviceChange(() => section.hidden || reopen());
  onFiles(section, input, ([file]) => open(file.name, file));
  find(section, ".choose").addEventListener("click", () => input.click());
  zoom.addEventListener("click", () => {
    const zoomed = zoom.ariaPressed !== "true";
    zoom.ariaPressed = `${zoomed}`;
    comparison.zoom(zoomed);
  });
  open("sample.png", fetchAsset("sample.png"));
}
