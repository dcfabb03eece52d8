// The Upscale view.
import { find } from "../dom.ts";
import { onFiles } from "../file-drop.ts";
import { Comparison } from "./comparison.ts";
import { upscaleInWorker } from "./job.ts";
import markup from "./view.html";

async function fetchSample(): Promise<File> {
  const response = await fetch("assets/sample.png");
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return new File([await response.blob()], "sample.png");
}

export function mountUpscale(section: HTMLElement): void {
  section.innerHTML = markup;
  const input = find<HTMLInputElement>(section, "[type=file]");
  const choose = find(section, ".choose");
  const zoom = find(section, ".zoom");
  const save = find<HTMLAnchorElement>(section, ".save");
  const cancel = find(section, ".cancel");
  const status = find(section, "[role=status]");
  const progress = find<HTMLProgressElement>(section, "progress");
  const comparison = new Comparison(find(section, ".comparison"));
  let job: AbortController | undefined;

  function setStatus(text: string, state: "busy" | "idle" | "failed"): void {
    status.textContent = text;
    status.className = state;
    progress.value = 0;
    progress.hidden = state !== "busy";
    if (document.activeElement === cancel) choose.focus();
    cancel.hidden = state !== "busy";
  }

  /** The last result stays on show until another is ready. */
  async function open(file: File): Promise<void> {
    job?.abort();
    job = new AbortController();
    const { signal } = job;
    setStatus(`Upscaling ${file.name}…`, "busy");
    try {
      const result = await upscaleInWorker(file, signal, (share) => {
        progress.value = share;
        if (share === 1) status.textContent = "Making the PNG…";
      });
      save.href = comparison.show(file, result);
      save.download = `${file.name.replace(/\.[^.]*$/, "")}-2x.png`;
      save.hidden = false;
      zoom.hidden = false;
      const { width, height, seconds } = result;
      setStatus(`Upscaled ${file.name} to ${width}×${height} in ${seconds.toFixed(2)} s.`, "idle");
    } catch (error) {
      if (signal.aborted) return;
      setStatus(`Cannot upscale ${file.name}: ${(error as Error).message}.`, "failed");
    }
  }

  onFiles(section, input, ([file]) => open(file));
  choose.addEventListener("click", () => input.click());
  cancel.addEventListener("click", () => {
    job?.abort();
    setStatus("Cancelled.", "idle");
  });
  zoom.addEventListener("click", () => {
    const zoomed = zoom.ariaPressed !== "true";
    zoom.ariaPressed = `${zoomed}`;
    comparison.zoom(zoomed);
  });
  // A picture of the user's own may come first.
  fetchSample().then(
    (sample) => {
      if (!job) open(sample);
    },
    (error: Error) => {
      if (!job) setStatus(`Cannot load the sample: ${error.message}.`, "failed");
    },
  );
}
