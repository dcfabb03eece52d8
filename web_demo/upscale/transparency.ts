// What keeps the outline of a cut-out picture clean.
import type { Picture } from "./picture.ts";

/** Far beyond what the model sees, and it fits a byte. */
const FAR = 255;

/**
 * A copy in which each transparent pixel has the colour of the nearest visible one. Files hold
 * anything there, mostly black, which would spread into a fringe.
 */
export function bleedColours({ width, height, data: original }: Picture): Picture {
  const data = new Uint8ClampedArray(original);
  const distances = new Uint8Array(width * height);
  const offer = (from: number, to: number) => {
    if (distances[from] + 1 >= distances[to]) return;
    distances[to] = distances[from] + 1;
    for (let channel = 0; channel < 3; channel++) data[4 * to + channel] = data[4 * from + channel];
  };
  // A sweep down and one back up find every city-block distance.
  for (let at = 0; at < distances.length; at++) {
    if (data[4 * at + 3] > 0) continue;
    distances[at] = FAR;
    data[4 * at] = data[4 * at + 1] = data[4 * at + 2] = 0;
    if (at % width > 0) offer(at - 1, at);
    if (at >= width) offer(at - width, at);
  }
  for (let at = distances.length - 1; at >= 0; at--) {
    if (at % width < width - 1) offer(at + 1, at);
    if (at + width < distances.length) offer(at + width, at);
  }
  return { width, height, data };
}

/**
 * The model ripples beside an outline, which would leave specks outside it and pinholes inside.
 * Where a pixel's neighbours all have its alpha, the four pixels that it becomes keep that alpha.
 */
export function removeRipples(
  doubled: Float32Array,
  alpha: Float32Array,
  width: number,
  height: number,
): void {
  for (let y = 0; y < height; y++) {
    const above = Math.max(y - 1, 0) * width;
    const below = Math.min(y + 1, height - 1) * width;
    for (let x = 0; x < width; x++) {
      const own = alpha[y * width + x];
      let flat = true;
      for (let row = above; flat && row <= below; row += width) {
        flat =
          alpha[row + Math.max(x - 1, 0)] === own &&
          alpha[row + x] === own &&
          alpha[row + Math.min(x + 1, width - 1)] === own;
      }
      if (!flat) continue;
      const top = 4 * y * width + 2 * x;
      const bottom = top + 2 * width;
      doubled[top] = doubled[top + 1] = doubled[bottom] = doubled[bottom + 1] = own;
    }
  }
}
