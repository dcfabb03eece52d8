// How far a result is from the expected one.
import { elementsOf } from "./convert.js";
import { describe, type Element, isTensor, type Value } from "./tensors.js";

/** Floats agree if |actual - expected| <= atol + rtol * |expected|. Others must be equal. */
export interface Tolerance {
  rtol: number;
  atol: number;
}

export interface Difference {
  /** Infinite where the two cannot be compared. */
  largestError: number;
  /** The first thing that is not within the tolerance. */
  fault?: string;
}

function distance(actual: Element, expected: Element): number {
  if (actual === expected || Object.is(actual, expected)) return 0;
  if (typeof actual === "string" || typeof actual !== typeof expected) return Infinity;
  const error = Math.abs(Number((actual as number) - (expected as number)));
  return Number.isNaN(error) ? Infinity : error;
}

function ofElements(
  actual: ArrayLike<Element>,
  expected: ArrayLike<Element>,
  { rtol, atol }: Tolerance,
): Difference {
  const result: Difference = { largestError: 0 };
  for (let index = 0; index < expected.length; index++) {
    const error = distance(actual[index], expected[index]);
    result.largestError = Math.max(result.largestError, error);
    if (error === Infinity || error > atol + rtol * Math.abs(Number(expected[index]))) {
      result.fault ??= `element ${index} is ${actual[index]}, and should be ${expected[index]}`;
    }
  }
  return result;
}

export async function difference(
  actual: Value,
  expected: Value,
  tolerance: Tolerance,
): Promise<Difference> {
  if (describe(actual) !== describe(expected)) {
    const fault = `it is ${describe(actual)}, and should be ${describe(expected)}`;
    return { largestError: Infinity, fault };
  }
  if (actual === null || expected === null) return { largestError: 0 };
  if (isTensor(expected)) {
    const allowed = /float|complex/.test(expected.type) ? tolerance : { rtol: 0, atol: 0 };
    const elements = await elementsOf(actual as typeof expected);
    return ofElements(elements, await elementsOf(expected), allowed);
  }
  if (!Array.isArray(expected)) {
    const items = [...expected.keys()].map(
      (key) => (actual as typeof expected).get(key) ?? "absent",
    );
    return ofElements(items, [...expected.values()], tolerance);
  }
  const result: Difference = { largestError: 0 };
  for (const [index, item] of expected.entries()) {
    const { largestError, fault } = await difference((actual as Value[])[index], item, tolerance);
    result.largestError = Math.max(result.largestError, largestError);
    if (fault) result.fault ??= `in item ${index}, ${fault}`;
  }
  return result;
}
