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

bool serves(const OpRow& row, const Node& node) {
  return node.is(row.name) && node.opset >= row.opsets.first &&
         (row.opsets.last == kOpen || node.opset <= row.opsets.last);
}

}  // namespace

const OpRow* find_row(const Node& node) {
  if (node.row && serves(*node.row, node)) return node.row;
  const char initial = node.op.c_str()[0];
  for (const auto family : kFamilies) {
    for (const OpRow& row : family()) {
      if (row.name[0] == initial && serves(row, node)) return node.row = &row;
    }
  }
  return nullptr;
}

bool has_any(const Node* node, Traits traits) {
  const OpRow* row = node ? find_row(*node) : nullptr;
  // Before opset 7, operands broadcast by other rules than NumPy's.
  return row && (row->traits & traits & (node->opset < 7 ? ~kBroadcasts : ~kPlain)) != 0;
}

void for_each_row(FunctionRef<void(const OpRow&)> visit) {
  for (const auto family : kFamilies) {
    for (const OpRow& row : family()) visit(row);
  }
}

}  // namespace onnxlet
