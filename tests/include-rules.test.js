import assert from "node:assert/strict";
import { test } from "node:test";
import { includeFaults } from "../tools/lint/includes.js";

const allows = (file, header) => includeFaults(file, `#include ${header}\n`).length === 0;

test("includes may point down, or stay in their folder", () => {
  assert.ok(allows("src/ops/image/conv.cpp", '"kernels/gemm/gemm.h"'));
  assert.ok(allows("src/ops/contrib/gelu.cpp", '"ops/op.h"'));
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
