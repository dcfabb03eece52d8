// The bundler puts this in place of the glue script's `performance`, which a worklet lacks.
export const performance = { now: (): number => (globalThis.performance ?? Date).now() };
