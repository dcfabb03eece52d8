// The ways a person hands files to a view: choosing, dropping and pasting.

/** Text that is copied from a document or a page may come with a picture, which is not meant. */
function filesMeant(transfer: DataTransfer | null, input: HTMLInputElement): File[] {
  const skipsPictures = transfer?.types.includes("text/plain") && input.accept !== "image/*";
  return [...(transfer?.files ?? [])].filter(
    ({ type }) => !(skipsPictures && type.startsWith("image/")),
  );
}

/** Drops and pastes count anywhere on the page while `view` is shown. */
export function onFiles(
  view: HTMLElement,
  input: HTMLInputElement,
  receive: (files: File[]) => void,
): void {
  const take = (event: Event, files: File[]) => {
    if (files.length === 0 || view.hidden) return;
    event.preventDefault();
    receive(files);
  };
  input.addEventListener("change", (event) => {
    take(event, [...(input.files ?? [])]);
    // Else choosing the same file again would be no change.
    input.value = "";
  });
  addEventListener("paste", (event) => take(event, filesMeant(event.clipboardData, input)));
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    view.classList.add("dropping");
  });
  addEventListener("dragleave", () => view.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    // Anywhere else, the browser would leave the page to show the file.
    if (!(event.target instanceof HTMLTextAreaElement)) event.preventDefault();
    view.classList.remove("dropping");
    take(event, filesMeant(event.dataTransfer, input));
  });
}
