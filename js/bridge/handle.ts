import type { Drops } from "./glue.js";
import type { WasmInstance } from "./instance.js";

interface Claim {
  instance: WasmInstance;
  drop: keyof Drops;
  address: number;
}

function free({ instance, drop, address }: Claim): void {
  instance.wire.drop(drop, address);
  instance.gpu?.queue.tidy();
}

const forgotten = new FinalizationRegistry(free);

/** Owns a C++ object, which is freed by `drop`, or else after the handle is collected. */
export class Handle {
  /** Undefined once it is dropped. */
  claim: Claim | undefined;

  constructor(instance: WasmInstance, drop: keyof Drops, address: number) {
    this.claim = { instance, drop, address };
    forgotten.register(this, this.claim, this);
  }

  drop(): void {
    if (!this.claim) return;
    forgotten.unregister(this);
    free(this.claim);
    this.claim = undefined;
  }
}
