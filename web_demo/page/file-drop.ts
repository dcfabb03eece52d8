// The ways a person hands files to a view: choosing, dropping and pasting.

/** Drops and pastes count anywhere on the page while `view` is shown. */
export function onFiles(
  view: HTMLElement,
  input: HTMLInputElement,
  receive: (files: File[]) => void,
): void {
  const take = (files: FileList | null | undefined) => {
    if (files?.length && !view.hidden) receive([...files]);
  };
  input.addEventListener("change", () => {
    take(input.files);
    // Else choosing the same file again would be no change.
    input.value = "";
  });
  addEventListener("paste", (event) => take(event.clipboardData?.files));
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    view.classList.add("dropping");
  });
  addEventListener("dragleave", () => view.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    view.classList.remove("dropping");
    take(event.dataTransfer.files);
  });
}
