import assert from "node:assert/strict";
import { test } from "node:test";
import { descriptionFaults, includeFaults, placeFaults } from "../../tools/lint/includes.js";

const allows = (file, header) => includeFaults(file, `#include ${header}\n`).length === 0;

test("includes may point down, or stay in their folder", () => {
  assert.ok(allows("src/ops/image/conv.cpp", '"kernels/gemm/gemm.h"'));
  assert.ok(allows("src/ops/elementwise/gelu.cpp", '"ops/op.h"'));
  assert.ok(allows("wasm/bindings.cpp", '"runtime/run.h"'));
});

test("includes may not point up or across", () => {
  assert.ok(!allows("src/kernels/gemm/gemm.cpp", '"ops/op.h"'));
  assert.ok(!allows("src/kernels/gemm/gemm.cpp", '"graph/node.h"'));
  assert.ok(!allows("src/passes/fold.cpp", '"onnx/import.h"'));
  assert.ok(!allows("src/core/shape.cpp", '"../graph/node.h"'));
});

test("protobuf, Emscripten and SIMD each stay in their folder", () => {
  assert.ok(!allows("src/runtime/loader.cpp", '"onnx-ml.pb.h"'));
  assert.ok(!allows("src/core/thread_pool.cpp", "<emscripten/threading.h>"));
  assert.ok(!allows("src/ops/elementwise/unary.cpp", '"kernels/simd/simd.h"'));
});

test("what runs without the optimizer may not include its rules", () => {
  assert.ok(allows("src/passes/optimize.cpp", '"passes/rules/rules.h"'));
  assert.ok(!allows("src/passes/analysis/infer.cpp", '"passes/rules/rules.h"'));
  assert.ok(!allows("src/runtime/loader.cpp", '"passes/rules/layout.h"'));
});

test("every source is in a known folder", () => {
  for (const file of ["src/ops/op.h", "src/ops/image/conv.cpp", "wasm/bindings.cpp"]) {
    assert.deepEqual(placeFaults(file), []);
  }
  for (const file of ["src/kernels/gemm.h", "src/ops/misc/a.h", "src/ops/ml/x/a.h", "src/u/a.h"]) {
    assert.equal(placeFaults(file).length, 1, file);
  }
});

test("a description may not reach a kernel, even through another header", () => {
  const files = {
    "src/ops/image/conv_description.h": '#include <span>\n#include "ops/image/window.h"',
    "src/ops/image/window.h": "",
  };
  const faults = () => descriptionFaults(Object.keys(files)[0], (file) => files[file]);
  assert.deepEqual(faults(), []);
  files["src/ops/image/window.h"] = '#include "kernels/conv/conv.h"';
  assert.match(faults()[0], /may not depend on src\/kernels\/conv\/conv.h/);
});
