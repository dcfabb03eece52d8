type AdapterInfo = Partial<Record<"vendor" | "architecture" | "device" | "description", string>>;

/** What a WebGPU adapter tells of itself, for the command line and the demo. */
export function adapterName({ vendor, architecture, device, description }: AdapterInfo = {}) {
  const parts = [vendor, device || architecture].filter(Boolean).join(" ");
  return (
    [parts, description && `(${description})`].filter(Boolean).join(" ") || "an unnamed adapter"
  );
}
