// The header's choice of where models run.
import type { Device } from "../models/device.ts";
import { find } from "./dom.ts";

const menu = find<HTMLSelectElement>(document, "header select");

export const chosenDevice = () => menu.value as Device;

export function onDeviceChange(listener: () => void): void {
  menu.addEventListener("change", listener);
}
