// Picture files in Node.
import { readFile, writeFile } from "node:fs/promises";
import sharp from "sharp";
import { isOpaque, type Picture } from "./picture.ts";
import { checkSize } from "./upscale.ts";

/** Any picture that sharp decodes, turned upright and converted to 8-bit sRGB. */
export async function readPicture(path: string): Promise<Picture> {
  const bytes = await readFile(path);
  if (bytes.length === 0) throw new Error("the file is empty");
  // Cameras write JPEGs that draw warnings and that every viewer opens.
  const image = sharp(bytes, { autoOrient: true, failOn: "error", limitInputPixels: false });
  const header = await image.metadata().catch(() => {
    throw new Error("it is not a JPEG, PNG, WebP, AVIF, TIFF, GIF or SVG picture, or is damaged");
  });
  checkSize(header);
  const pixels = image.toColourspace("srgb").ensureAlpha().raw();
  const { data, info } = await pixels.toBuffer({ resolveWithObject: true }).catch((error) => {
    throw new Error(`the picture cannot be decoded (${error.message.split("\n")[0]})`);
  });
  return { width: info.width, height: info.height, data: new Uint8ClampedArray(data) };
}

export async function writePng(path: string, picture: Picture): Promise<void> {
  const { width, height, data } = picture;
  const image = sharp(data, { raw: { width, height, channels: 4 }, limitInputPixels: false });
  if (isOpaque(picture)) image.removeAlpha();
  await writeFile(
    path,
    await image.png({ adaptiveFiltering: true, compressionLevel: 3 }).toBuffer(),
  );
}
