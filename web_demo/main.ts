// Shows the view that the address's fragment names. A view is a folder, and a row of VIEWS.
import { mountGenerate } from "./generate/view.ts";
import { forgetDownloads } from "./models/kept-files.ts";
import { find } from "./page/dom.ts";
import { mountSearch } from "./search/view.ts";
import { mountUpscale } from "./upscale/view.ts";
import { mountYourModel } from "./your-model/view.ts";

interface View {
  id: string;
  title: string;
  /** Fills the view's section, when it is first shown. */
  mount: (section: HTMLElement) => void;
}

const VIEWS: View[] = [
  { id: "upscale", title: "Upscale", mount: mountUpscale },
  { id: "your-model", title: "Your model", mount: mountYourModel },
  { id: "search", title: "Semantic search", mount: mountSearch },
  { id: "generate", title: "Text generation", mount: mountGenerate },
];

const tabs = VIEWS.map((view) => {
  const link = find(document, "nav").appendChild(document.createElement("a"));
  link.href = `#${view.id}`;
  link.textContent = view.title;
  const section = find(document, "main").appendChild(document.createElement("section"));
  section.className = view.id;
  return { view, link, section };
});

function showView(): void {
  const shown = tabs.find(({ link }) => link.hash === location.hash) ?? tabs[0];
  for (const tab of tabs) {
    tab.section.hidden = tab !== shown;
    tab.link.ariaCurrent = tab === shown ? "page" : null;
  }
  document.title = `${shown.view.title} · onnxlet`;
  if (!shown.section.hasChildNodes()) shown.view.mount(shown.section);
}

const forget = find(document, "footer button");
const forgetLabel = forget.textContent;
forget.addEventListener("click", async () => {
  forget.textContent = await forgetDownloads().then(
    () => "Deleted",
    () => "No access to the storage",
  );
  setTimeout(() => forget.replaceChildren(forgetLabel), 2000);
});

addEventListener("hashchange", showView);
showView();
