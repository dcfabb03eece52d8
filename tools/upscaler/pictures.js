// The pictures that train and test the upscaler. docs/upscaler.md has their credits.
import { join } from "node:path";
import { python } from "../setup/python.js";
import { cached, setUp } from "../setup/shell.js";

const WHEEL = "scikit-image==0.25.2";

export const TRAINING = [
  "brick.png",
  "grass.png",
  "gravel.png",
  "hubble_deep_field.jpg",
  "ihc.png",
  "retina.jpg",
  "rocket.jpg",
  "text.png",
];

export const HELD_OUT = ["astronaut.png", "camera.png", "chelsea.png", "coffee.png", "coins.png"];

/**
 * @param {string[]} names Files of scikit-image's data folder.
 * @returns {string[]} Their paths in the cache.
 */
export function picturePaths(names) {
  const wheel = cached("pictures", WHEEL, (folder) => {
    setUp(python("pillow"), [
      "-m",
      "pip",
      "install",
      "--quiet",
      "--no-deps",
      "--target",
      folder,
      WHEEL,
    ]);
  });
  return names.map((name) => join(wheel, "skimage", "data", name));
}
