// Between pictures and tensors of shape [1, channels, height, width], or channels last.
import type { NumericData } from "../core/element-types.js";
import {
  checkObject,
  classOf,
  invalidInput,
  loadFailed,
  messageOf,
  OnnxletError,
  oneOf,
  shown,
} from "../core/error.js";
import type {
  ImageFormat,
  ImageTensorLayout,
  OptionsNormalizationParameters,
  TensorFromUrlOptions,
  TensorToImageDataOptions,
} from "./tensor-types.js";

export type Picture = ImageData | HTMLImageElement | ImageBitmap | string;

const FORMATS = ["RGB", "RGBA", "BGR", "RBG"];

/** Checks the options that both directions have. */
function checkOptions(options: TensorToImageDataOptions): void {
  const { tensorLayout = "NCHW", norm = {} } = checkObject(options, "options");
  oneOf(["NCHW", "NHWC"], tensorLayout, "tensorLayout");
  const { bias = 0, mean = 255 } = checkObject(norm ?? {}, "norm's bias and mean");
  for (const [name, value] of Object.entries({ bias, mean })) {
    const numbers = typeof value === "number" ? [value] : Array.from<number>(value ?? []);
    if (numbers.length > 0 && numbers.every(Number.isFinite)) continue;
    throw invalidInput(`norm.${name} is ${shown(value)}; give a number, or one for each channel`);
  }
}

/** Where each of a tensor's channels lies, in the tensor and in a pixel, and how it is scaled. */
function channelsOf(
  format: ImageFormat,
  layout: ImageTensorLayout | undefined,
  [channels, pixels]: number[],
  { norm }: OptionsNormalizationParameters,
) {
  const { bias = 0, mean = 255 } = norm ?? {};
  return Array.from(format, (letter, index) => {
    const inPixel = "RGBA".indexOf(letter);
    return {
      inPixel,
      start: layout === "NHWC" ? index : index * pixels,
      step: layout === "NHWC" ? channels : 1,
      bias: typeof bias === "number" ? bias : (bias[inPixel] ?? 0),
      mean: typeof mean === "number" ? mean : (mean[inPixel] ?? 255),
    };
  });
}

function needs(name: string): void {
  if (name in globalThis) return;
  throw new OnnxletError("UNSUPPORTED", `this host has no ${name}; convert the pixels yourself`);
}

async function decode(address: string): Promise<ImageBitmap> {
  needs("createImageBitmap");
  try {
    return await createImageBitmap(await (await fetch(address)).blob());
  } catch (cause) {
    throw loadFailed(`cannot load the picture: ${messageOf(cause)}`, cause);
  }
}

async function pixelsOf(given: Picture, options: TensorFromUrlOptions): Promise<ImageData> {
  const picture = typeof given === "string" ? await decode(given) : given;
  if (![picture?.width, picture?.height].every((size) => Number.isInteger(size) && size > 0)) {
    throw invalidInput(`found ${classOf(picture)} where a picture that has loaded belongs`);
  }
  const { resizedWidth: width = picture.width, resizedHeight: height = picture.height } = options;
  for (const [name, size] of Object.entries({ resizedWidth: width, resizedHeight: height })) {
    if (typeof size === "number" && size >= 1) continue;
    throw invalidInput(`${name} is ${shown(size)}, and must be a number of pixels`);
  }
  if ("data" in picture && picture.data?.length !== 4 * picture.width * picture.height) {
    throw invalidInput("the picture's data must have four bytes for each pixel");
  }
  if ("data" in picture && width === picture.width && height === picture.height) return picture;
  needs("OffscreenCanvas");
  try {
    const canvas = new OffscreenCanvas(width, height);
    const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
    const drawable = "data" in picture ? await createImageBitmap(picture) : picture;
    context.drawImage(drawable, 0, 0, width, height);
    return context.getImageData(0, 0, width, height);
  } catch (cause) {
    throw invalidInput(`cannot read the picture's pixels: ${messageOf(cause)}`);
  }
}

/** The data and dimensions of a picture's tensor. */
export async function fromImage(
  picture: Picture,
  options: TensorFromUrlOptions,
): Promise<[Float32Array | Uint8Array, number[]]> {
  checkOptions(options);
  const { width, height, data: bytes } = await pixelsOf(picture, options);
  // onnxruntime-web keeps the alpha of an element, and of nothing else.
  const usual = classOf(picture) === "HTMLImageElement" ? "RGBA" : "RGB";
  const { tensorFormat: format = usual, tensorLayout: layout, dataType = "float32" } = options;
  oneOf(FORMATS, format, "tensorFormat");
  oneOf(["float32", "uint8"], dataType, "dataType");
  const [channels, pixels] = [format.length, width * height];
  const data = new (dataType === "uint8" ? Uint8Array : Float32Array)(channels * pixels);
  const scaling = dataType === "uint8" ? { norm: { mean: 1 } } : options;
  for (const channel of channelsOf(format, layout, [channels, pixels], scaling)) {
    const { inPixel, start, step, bias, mean } = channel;
    for (let i = 0; i < pixels; i++)
      data[start + i * step] = (bytes[i * 4 + inPixel] + bias) / mean;
  }
  return [data, layout === "NHWC" ? [1, height, width, channels] : [1, channels, height, width]];
}

export function toImageData(
  data: NumericData,
  dims: readonly number[],
  options: TensorToImageDataOptions,
): ImageData {
  checkOptions(options);
  const { format = "RGB", tensorLayout: layout } = options;
  oneOf(FORMATS, format, "format");
  const [channels, height, width] = layout === "NHWC" ? [dims[3], dims[1], dims[2]] : dims.slice(1);
  if (dims.length !== 4 || channels < format.length || data.length === 0) {
    throw invalidInput(`shape [${dims}] holds no ${format} picture in ${layout ?? "NCHW"} layout`);
  }
  needs("ImageData");
  const pixels = width * height;
  const bytes = new Uint8ClampedArray(pixels * 4).fill(255);
  const scaling = data instanceof Uint8Array && !options.norm ? { norm: { mean: 1 } } : options;
  for (const channel of channelsOf(format, layout, [channels, pixels], scaling)) {
    const { inPixel, start, step, bias, mean } = channel;
    for (let i = 0; i < pixels; i++) {
      bytes[i * 4 + inPixel] = (Number(data[start + i * step]) - bias) * mean;
    }
  }
  return new ImageData(bytes, width, height);
}

export function toDataUrl(image: ImageData): string {
  needs("document");
  const { width, height } = image;
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas.toDataURL();
}
