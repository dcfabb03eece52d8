// Tests that an operator refuses bad inputs and attributes.
import { test } from "node:test";
import { rejectsWith } from "./assertions.js";
import { runOp } from "./run.js";

/**
 * Declares a test for each row of [what is wrong, runOp's options, message, code]. The code is
 * INVALID_INPUT unless the row has another.
 */
export function testRefusals(type, rows) {
  for (const [fault, options, message, code = "INVALID_INPUT"] of rows) {
    test(`${type} refuses ${fault}`, () => rejectsWith(runOp(type, options), code, message));
  }
}
