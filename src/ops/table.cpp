#include "ops/table.h"

namespace onnxlet {

#define FAMILY(name) OpRows name##_ops();
#include "ops/families.inc"
#undef FAMILY

namespace {

constexpr OpRows (*kFamilies[])() = {
#define FAMILY(name) name##_ops,
#include "ops/families.inc"
#undef FAMILY
};

}  // namespace

const OpRow* find_row(const Node& node) {
  const char* name = node.op.c_str();
  for (const auto family : kFamilies) {
    for (const OpRow& row : family()) {
      if (row.name[0] != name[0] || !node.is(row.name) || node.opset < row.opsets.first) continue;
      if (row.opsets.last == kOpen || node.opset <= row.opsets.last) return &row;
    }
  }
  return nullptr;
}

void for_each_row(FunctionRef<void(const OpRow&)> visit) {
  for (const auto family : kFamilies) {
    for (const OpRow& row : family()) visit(row);
  }
}

}  // namespace onnxlet
