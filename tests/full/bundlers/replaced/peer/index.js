// A library that has one exact release of onnxruntime-web as a peer, and imports it late.
export const load = async () => (await import("onnxruntime-web/webgpu")).default;
