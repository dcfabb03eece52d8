// Globals that some host lacks. The bundler puts these in their place.
// biome-ignore-all lint/suspicious/noShadowRestrictedNames: they stand in for those globals.

/** A worklet has none. */
export const performance = { now: (): number => (globalThis.performance ?? Date).now() };

/** An embedded engine has none. */
export const console = globalThis.console ?? { log() {}, warn() {}, error() {} };

/** A worklet has none. The FlatBuffers library makes one, and is never asked for text. */
export const TextDecoder = globalThis.TextDecoder ?? class {};

// workerd hides these two before its compatibility date of 2025-05-05. Then only `release` and
// `dispose` free memory, and the instance stays.
export const FinalizationRegistry =
  globalThis.FinalizationRegistry ??
  class {
    register() {}
    unregister() {}
  };

export const WeakRef =
  globalThis.WeakRef ??
  class {
    deref: () => object;

    constructor(target: object) {
      this.deref = () => target;
    }
  };
