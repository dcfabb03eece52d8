// Decodes, upscales and encodes one picture, away from the page's thread.
import { InferenceSession } from "onnxlet";
import { type Device, isLoss, PROVIDERS, placeOf } from "../models/device.ts";
import type { Context } from "../tasks/protocol.ts";
import { serve } from "../tasks/serve.ts";
import type { Picture } from "./picture.ts";
import { checkSize, upscale } from "./upscale.ts";

export interface Result {
  png: Blob;
  width: number;
  height: number;
  /** Without decoding and encoding. */
  seconds: number;
  place: string;
  /** Whether the GPU was lost, and the work begun again. */
  wasLost: boolean;
}

function blankCanvas(width: number, height: number): OffscreenCanvasRenderingContext2D {
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error(`this browser cannot draw ${width}×${height} pixels`);
  return context;
}

/** The browser applies EXIF rotation and converts to sRGB. */
async function decode(file: Blob): Promise<Picture> {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error("it is not a picture that this browser decodes. Try a JPEG, PNG or WebP file");
  });
  checkSize(bitmap);
  const { width, height } = bitmap;
  const context = blankCanvas(width, height);
  context.drawImage(bitmap, 0, 0);
  bitmap.close();
  return context.getImageData(0, 0, width, height);
}

async function encode({ data, width, height }: Picture): Promise<Blob> {
  const context = blankCanvas(width, height);
  context.putImageData(new ImageData(data, width, height), 0, 0);
  return context.canvas.convertToBlob({ type: "image/png" }).catch(() => {
    throw new Error(`this browser cannot save ${width}×${height} pixels`);
  });
}

interface Job {
  file: Blob;
  device: Device;
}

async function attempt(
  { file, device }: Job,
  { report }: Context,
  wasLost: boolean,
): Promise<Result> {
  const picture = await decode(file);
  const session = await InferenceSession.create(new URL("assets/upscaler.onnx", location.href), {
    executionProviders: PROVIDERS[device],
  });
  const started = performance.now();
  const result = await upscale(session, picture, { onProgress: (share) => report({ share }) });
  const seconds = (performance.now() - started) / 1000;
  report({ text: "Making the PNG" });
  return {
    png: await encode(result),
    width: result.width,
    height: result.height,
    seconds,
    place: placeOf(session),
    wasLost,
  };
}

function upscaleFile(job: Job, context: Context): Promise<Result> {
  return attempt(job, context, false).catch((error) =>
    isLoss(error) ? attempt(job, context, true) : Promise.reject(error),
  );
}

const tasks = { upscaleFile };

export type UpscaleTasks = typeof tasks;
serve(tasks);
