#include "descriptions.h"

#include "ops/table.h"
#include "runtime/inspect.h"

namespace onnxlet {
namespace {

void write_type(Reply& reply, const ValueType& type) {
  reply.number(static_cast<int>(type.kind));
  reply.number(static_cast<int>(type.element));
  reply.number(type.shape.has_value());
  if (type.shape) {
    reply.number(type.shape->size());
    for (const Dimension& dimension : *type.shape) {
      reply.number(static_cast<double>(dimension.size));
      reply.text(dimension.symbol);
    }
  }
  reply.number(type.inner != nullptr);
  if (type.inner) write_type(reply, *type.inner);
}

void write_shapes(Reply& reply, const std::vector<std::optional<Shape>>& shapes) {
  reply.number(shapes.size());
  for (const std::optional<Shape>& shape : shapes) {
    reply.number(shape.has_value());
    if (shape) reply.shape(*shape);
  }
}

}  // namespace

void write_ports(Reply& reply, const std::vector<Port>& ports) {
  reply.number(ports.size());
  for (const Port& port : ports) {
    reply.text(port.name);
    write_type(reply, port.declared);
  }
}

void write_model(Reply& reply, Model& model) {
  reply.number(static_cast<double>(model.ir_version));
  reply.text(model.producer);
  reply.number(model.opsets.size());
  for (const OpsetImport& opset : model.opsets) {
    reply.text(opset.domain);
    reply.number(opset.version);
  }
  reply.number(model.metadata.size());
  for (const MetadataEntry& entry : model.metadata) {
    reply.text(entry.key);
    reply.text(entry.value);
  }
  reply.number(static_cast<double>(model.weight_bytes));
  reply.number(model.external_files.size());
  for (const std::string& file : model.external_files) reply.text(file);
  write_ports(reply, model.graph->inputs);
  write_ports(reply, model.graph->outputs);
  const std::vector<OperatorUse> uses = list_operators(model);
  reply.number(uses.size());
  for (const OperatorUse& use : uses) {
    reply.text(use.op);
    reply.number(use.opset);
    reply.number(use.count);
    reply.number(use.is_supported);
  }
}

void write_profile(Reply& reply, const Profile& profile) {
  reply.number(profile.size());
  for (const NodeRecord& record : profile) {
    reply.text(record.name);
    reply.text(record.op);
    reply.text(record.model_op);
    reply.text(record.kernel ? record.kernel : "");
    reply.number(record.start - profile.front().start);
    reply.number(record.duration);
    write_shapes(reply, record.input_shapes);
    write_shapes(reply, record.output_shapes);
    reply.number(record.is_on_gpu);
    reply.text(record.reason);
    const Range& range = record.range;
    reply.number(range.least <= range.most ? range.least : NAN);
    reply.number(range.least <= range.most ? range.most : NAN);
    reply.number(range.nans);
    reply.number(range.infinities);
  }
}

void write_operator_table(Reply& reply) {
  size_t count = 0;
  for_each_row([&](const OpRow& /*row*/) { ++count; });
  reply.number(count);
  for_each_row([&](const OpRow& row) {
    reply.text(row.name);
    reply.number(row.opsets.first);
    reply.number(row.opsets.last);
    reply.number(row.types);
    reply.number(row.traits);
    reply.number(row.implementation.lower != nullptr);
  });
}

}  // namespace onnxlet
