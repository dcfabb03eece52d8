#include "fuzz/feeds.h"

#include "core/error.h"
#include "onnx/tensors.h"

namespace onnxlet {
namespace {

std::vector<Value> take_tensors(onnx::GraphProto& graph, const std::string& name) {
  Model totals;
  std::vector<Value> tensors;
  auto& initializers = *graph.mutable_initializer();
  for (auto proto = initializers.begin(); proto != initializers.end();) {
    if (proto->name() != name) {
      ++proto;
      continue;
    }
    for (const std::string& text : proto->string_data()) {
      require(text.size() <= 1000, "a text is so long that matching it would take seconds");
    }
    const auto constant = TensorImporter(totals).dense(*proto);
    require(constant->is_loaded(), "a feed is external data");
    tensors.emplace_back(constant->tensor);
    proto = initializers.erase(proto);
  }
  return tensors;
}

// Only what JavaScript can make.
Value feed_of(const onnx::TypeProto& type, std::vector<Value> tensors) {
  if (type.has_optional_type()) {
    return tensors.empty() ? Value()
                           : feed_of(type.optional_type().elem_type(), std::move(tensors));
  }
  if (type.has_sequence_type()) return Value::sequence(std::move(tensors));
  require(tensors.size() == (type.has_map_type() ? 2 : 1), "a feed is missing");
  if (!type.has_map_type()) return tensors[0];
  const Tensor& keys = tensors[0].tensor();
  const Tensor& values = tensors[1].tensor();
  require(keys.rank() == 1 && keys.shape() == values.shape(), "a map is ill-formed");
  return Value::map(keys, values);
}

}  // namespace

std::vector<Value> take_feeds(onnx::GraphProto& graph) {
  std::vector<Value> feeds;
  for (const auto& input : graph.input()) {
    feeds.push_back(feed_of(input.type(), take_tensors(graph, input.name())));
  }
  return feeds;
}

}  // namespace onnxlet
