// Shows the view that the address's fragment names. A view is a folder, and a row of VIEWS.
import { find } from "./dom.ts";
import { mountUpscale } from "./upscale/view.ts";

interface View {
  id: string;
  title: string;
  /** Fills the view's section, when it is first shown. */
  mount: (section: HTMLElement) => void;
}

const VIEWS: View[] = [{ id: "upscale", title: "Upscale", mount: mountUpscale }];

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
  if (!shown.section.hasChildNodes()) shown.view.mount(shown.section);
}

addEventListener("hashchange", showView);
showView();
