#include "gpu/table.h"

namespace onnxlet::gpu {

#define FAMILY(name) KernelRows name##_kernels();
#include "gpu/ops/families.inc"
#undef FAMILY

namespace {

constexpr KernelRows (*kFamilies[])() = {
#define FAMILY(name) name##_kernels,
#include "gpu/ops/families.inc"
#undef FAMILY
};

}  // namespace

const KernelRow* find_kernel_row(const Node& node) {
  for (const auto family : kFamilies) {
    for (const KernelRow& row : family()) {
      if (row.name[0] == node.op[0] && node.is(row.name)) return &row;
    }
  }
  return nullptr;
}

void for_each_row(FunctionRef<void(const KernelRow&)> visit) {
  for (const auto family : kFamilies) {
    for (const KernelRow& row : family()) visit(row);
  }
}

}  // namespace onnxlet::gpu
