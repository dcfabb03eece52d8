// Two pictures in one frame, with a divider that a slider moves.
import { find } from "../page/dom.ts";
import type { Result } from "./worker.ts";

export class Comparison {
  readonly #root: HTMLElement;
  readonly #viewport: HTMLElement;
  readonly #layers: HTMLElement;
  readonly #slider: HTMLInputElement;

  constructor(root: HTMLElement) {
    this.#root = root;
    this.#viewport = find(root, ".viewport");
    this.#layers = find(root, ".layers");
    this.#slider = find(root, "input");
    const divide = () => this.#divide();
    this.#slider.addEventListener("input", divide);
    this.#viewport.addEventListener("scroll", divide);
    const observer = new ResizeObserver(divide);
    observer.observe(this.#viewport);
    observer.observe(this.#layers);
  }

  /** @returns The result's address, which holds until the next is shown. */
  show(original: Blob, { png, width, height }: Result): string {
    this.#root.style.setProperty("--ratio", `${width / height}`);
    this.#root.style.setProperty("--pixels", `${width}px`);
    this.#root.hidden = false;
    this.#load(".before", original);
    return this.#load(".after", png);
  }

  zoom(zoomed: boolean): void {
    this.#root.classList.toggle("zoomed", zoomed);
    const { scrollWidth, scrollHeight, clientWidth, clientHeight } = this.#viewport;
    this.#viewport.scrollTo((scrollWidth - clientWidth) / 2, (scrollHeight - clientHeight) / 2);
  }

  #load(selector: string, picture: Blob): string {
    const image = find<HTMLImageElement>(this.#root, selector);
    URL.revokeObjectURL(image.src);
    image.src = URL.createObjectURL(picture);
    return image.src;
  }

  /** The divider stays put in the frame while the pictures scroll under it. */
  #divide(): void {
    const frame = this.#viewport.getBoundingClientRect();
    const divider = (frame.width * this.#slider.valueAsNumber) / 100;
    const split = frame.left + divider - this.#layers.getBoundingClientRect().left;
    this.#root.style.setProperty("--divider", `${divider}px`);
    this.#root.style.setProperty("--split", `${split}px`);
  }
}
