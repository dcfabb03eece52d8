// Doubles a picture's size with assets/upscaler.onnx, tile by tile. For Node and browsers alike.
import { type InferenceSession, Tensor } from "onnxlet";
import { isGrey, isOpaque, type Picture } from "./picture.ts";
import { bleedColours, removeRipples } from "./transparency.ts";

export interface UpscaleOptions {
  /** The side of a tile in pixels of the input. It has no effect on the result. */
  tile?: number;
  /** Called after each tile with the share that is done, up to 1. */
  onProgress?: (share: number) => void;
}

interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

const SCALE = 2;
/** Seven 3x3 convolutions see seven pixels each way, so this much overlap leaves no seam. */
const REACH = 7;
/** The result then takes 1 GB, and is about the largest that a canvas holds. */
const MAX_MEGAPIXELS = 64;

/** Throws if a picture is too large to upscale. Call it before decoding the pixels. */
export function checkSize({ width, height }: { width: number; height: number }): void {
  if (width * height > MAX_MEGAPIXELS * 1e6) {
    throw new Error(`${width}×${height} is over the limit of ${MAX_MEGAPIXELS} megapixels`);
  }
}

export async function upscale(
  session: InferenceSession,
  picture: Picture,
  { tile = 192, onProgress }: UpscaleOptions = {},
): Promise<Picture> {
  const width = picture.width * SCALE;
  const height = picture.height * SCALE;
  const result = { width, height, data: new Uint8ClampedArray(width * height * 4) };
  const source = isOpaque(picture) ? picture : bleedColours(picture);
  const grey = isGrey(source);
  const cores = tiles(picture, tile);
  for (const [index, core] of cores.entries()) {
    const box = withOverlap(core, picture);
    const planes = readPlanes(source, box);
    const colour = await enlarge(session, planes.colour, box);
    if (grey) averagePlanes(colour);
    const opaque = planes.alpha.every((value) => value === 1);
    const alpha = opaque ? undefined : await enlargeAlpha(session, planes.alpha, box);
    writePlanes(result, scaled(core), scaled(box), colour, alpha);
    onProgress?.((index + 1) / cores.length);
  }
  return result;
}

function tiles({ width, height }: Picture, side: number): Box[] {
  const boxes: Box[] = [];
  for (let top = 0; top < height; top += side) {
    for (let left = 0; left < width; left += side) {
      boxes.push({
        left,
        top,
        width: Math.min(side, width - left),
        height: Math.min(side, height - top),
      });
    }
  }
  return boxes;
}

function withOverlap(core: Box, picture: Picture): Box {
  const left = Math.max(core.left - REACH, 0);
  const top = Math.max(core.top - REACH, 0);
  const right = Math.min(core.left + core.width + REACH, picture.width);
  const bottom = Math.min(core.top + core.height + REACH, picture.height);
  return { left, top, width: right - left, height: bottom - top };
}

function scaled({ left, top, width, height }: Box): Box {
  return { left: left * SCALE, top: top * SCALE, width: width * SCALE, height: height * SCALE };
}

function readPlanes({ data, width }: Picture, box: Box) {
  const area = box.width * box.height;
  const colour = new Float32Array(3 * area);
  const alpha = new Float32Array(area);
  for (let y = 0, to = 0; y < box.height; y++) {
    let from = ((box.top + y) * width + box.left) * 4;
    for (let x = 0; x < box.width; x++, from += 4, to++) {
      alpha[to] = data[from + 3] / 255;
      colour[to] = data[from] / 255;
      colour[to + area] = data[from + 1] / 255;
      colour[to + 2 * area] = data[from + 2] / 255;
    }
  }
  return { colour, alpha };
}

async function enlarge(session: InferenceSession, planes: Float32Array, box: Box) {
  const picture = new Tensor("float32", planes, [1, 3, box.height, box.width]);
  const { upscaled } = await session.run({ picture });
  return upscaled.data as Float32Array;
}

/** Alpha goes through the model as a grey picture, which keeps outlines as sharp as colour. */
async function enlargeAlpha(session: InferenceSession, alpha: Float32Array, box: Box) {
  const grey = new Float32Array(3 * alpha.length);
  for (const plane of [0, 1, 2]) grey.set(alpha, plane * alpha.length);
  const planes = await enlarge(session, grey, box);
  averagePlanes(planes);
  const enlarged = planes.subarray(0, planes.length / 3);
  removeRipples(enlarged, alpha, box.width, box.height);
  return enlarged;
}

/** The model tints the edges of a grey picture very slightly. */
function averagePlanes(planes: Float32Array): void {
  const area = planes.length / 3;
  for (let at = 0; at < area; at++) {
    planes[at] = (planes[at] + planes[at + area] + planes[at + 2 * area]) / 3;
  }
  planes.copyWithin(area, 0, area).copyWithin(2 * area, 0, area);
}

/** Writes `core` from planes that cover `box`. */
function writePlanes(
  { data, width }: Picture,
  core: Box,
  box: Box,
  colour: Float32Array,
  alpha: Float32Array | undefined,
): void {
  const area = box.width * box.height;
  for (let y = core.top; y < core.top + core.height; y++) {
    let from = (y - box.top) * box.width + core.left - box.left;
    let to = (y * width + core.left) * 4;
    for (let x = 0; x < core.width; x++, from++, to += 4) {
      data[to + 3] = alpha ? alpha[from] * 255 : 255;
      if (data[to + 3] === 0) continue;
      data[to] = colour[from] * 255;
      data[to + 1] = colour[from + area] * 255;
      data[to + 2] = colour[from + 2 * area] * 255;
    }
  }
}
