#include "onnx/import.h"

#include <algorithm>

#include "core/error.h"
#include "onnx/attributes.h"
#include "onnx/parse.h"
#include "onnx/scope.h"
#include "onnx/types.h"

namespace onnxlet {
namespace {

template <class Message>
using Repeated = google::protobuf::RepeatedPtrField<Message>;

// Each expansion counts the size of its function's message, so a small file stays a small graph.
constexpr uint64_t kFreeExpandedBytes = 8 << 20;
constexpr uint64_t kExpandedBytesPerByte = 16;
// A string attribute may be a pattern, which is slow to parse.
constexpr uint64_t kCostOfText = 4;
constexpr size_t kMaxExpandedNodes = 250'000;

constexpr int kLatestMlOpset = 5;

std::string_view domain_of(const std::string& domain) {
  return domain == "ai.onnx" ? std::string_view() : domain;
}

std::string qualified(const std::string& domain, const std::string& name) {
  return domain_of(domain).empty() ? name : format("{}.{}", domain, name);
}

int version_of(const onnx::OperatorSetIdProto& opset) {
  return static_cast<int>(std::clamp<int64_t>(opset.version(), 1, INT32_MAX));
}

ByName<const onnx::OperatorSetIdProto> by_domain(const Repeated<onnx::OperatorSetIdProto>& opsets) {
  ByName<const onnx::OperatorSetIdProto> index;
  for (const auto& opset : opsets) index.insert_or_assign(domain_of(opset.domain()), &opset);
  return index;
}

ByName<const onnx::AttributeProto> by_name(const Repeated<onnx::AttributeProto>& attributes) {
  ByName<const onnx::AttributeProto> index;
  for (const auto& attribute : attributes) index.emplace(attribute.name(), &attribute);
  return index;
}

template <class T>
T* find(const ByName<T>& index, std::string_view name) {
  const auto found = index.find(name);
  return found == index.end() ? nullptr : found->second;
}

// Exporters write stack traces there, which are not to count toward a function's size.
void drop_comments(onnx::FunctionProto& function) {
  function.clear_doc_string();
  function.clear_metadata_props();
  function.clear_value_info();
  for (auto& node : *function.mutable_node()) {
    node.clear_doc_string();
    node.clear_metadata_props();
  }
}

bool has_data(const onnx::TensorProto& tensor) {
  const int entries = tensor.float_data_size() + tensor.int32_data_size() +
                      tensor.int64_data_size() + tensor.double_data_size() +
                      tensor.uint64_data_size() + tensor.string_data_size();
  return entries > 0 || !tensor.raw_data().empty() || tensor.external_data_size() > 0;
}

// Each name that is read, with a graph that reads it.
void add_names_read(const onnx::GraphProto& graph, ByName<const onnx::GraphProto>& names) {
  for (const auto& output : graph.output()) names.emplace(output.name(), &graph);
  for (const auto& node : graph.node()) {
    for (const std::string& name : node.input()) names.emplace(name, &graph);
    for (const auto& attribute : node.attribute()) {
      if (attribute.has_g()) add_names_read(attribute.g(), names);
    }
  }
}

class Importer {
 public:
  Importer(const onnx::ModelProto& proto, size_t bytes, const ExtraPorts& extra, Model& model)
      : proto_(proto),
        extra_(extra),
        model_(model),
        opsets_(by_domain(proto.opset_import())),
        tensors_(model),
        most_expanded_bytes_(kFreeExpandedBytes + kExpandedBytesPerByte * bytes) {
    for (const auto& function : proto.functions()) {
      functions_[function_key(function.domain(), function.name(), function.overload())] = &function;
    }
  }

  void import_graph(const onnx::GraphProto& proto, Scope& scope) {
    Graph& graph = scope.level.graph;
    import_initializers(proto, scope);
    for (const auto& tensor : proto.sparse_initializer()) {
      if (is_fed(tensor.values(), scope)) continue;
      scope.define(tensor.values().name(), graph.add_constant(tensors_.sparse(tensor)));
    }
    for (const auto& input : proto.input()) {
      require(scope.level.outer || !input.name().empty(), "an input of the model has no name");
      if (scope.defines(input.name()) && scope.resolve(input.name())->constant) {
        if (!scope.level.outer) model_.defaults.push_back(input.name());
        continue;
      }
      Edge* edge = graph.add_edge(input.name());
      scope.define(input.name(), edge);
      graph.inputs.push_back({input.name(), edge, import_type(input.type())});
    }
    import_nodes(proto.node(), scope);
    for (const auto& output : proto.output()) {
      Edge* edge = scope.resolve(output.name());
      require(edge != nullptr, "output \"{}\" has no value", output.name());
      graph.add_output({output.name(), edge, import_type(output.type())});
    }
    if (!scope.level.outer) add_extra_outputs(proto, scope);
    graph.tidy();
  }

  // Null if the graph has them all.
  const std::string* unknown_output = nullptr;

 private:
  bool is_fed(const onnx::TensorProto& initializer, const Scope& scope) const {
    return !scope.level.outer &&
           std::ranges::find(extra_.inputs, initializer.name()) != extra_.inputs.end();
  }

  void add_extra_outputs(const onnx::GraphProto& proto, Scope& scope) {
    Graph& graph = scope.level.graph;
    for (const std::string& name : extra_.outputs) {
      if (!scope.defines(name)) {
        unknown_output = &name;
        return;
      }
      Edge* edge = scope.resolve(name);
      if (!edge->ports.empty()) continue;
      graph.add_output({name, edge, {}});
      for (const auto& info : proto.value_info()) {
        if (info.name() == name) graph.outputs.back().declared = import_type(info.type());
      }
    }
  }

  static std::string function_key(const std::string& domain, const std::string& name,
                                  const std::string& overload) {
    return format("{}:{}:{}", domain_of(domain), name, overload);
  }

  static bool is_constant(const onnx::NodeProto& proto) {
    return proto.op_type() == "Constant" && domain_of(proto.domain()).empty();
  }

  void import_initializers(const onnx::GraphProto& proto, Scope& scope) {
    ByName<const onnx::GraphProto> read;
    for (const auto& tensor : proto.initializer()) {
      if (is_fed(tensor, scope)) continue;
      // Tools that cut a model leave initializers without data behind, which nothing reads.
      const bool may_be_remnant = !has_data(tensor);
      if (may_be_remnant && read.empty()) add_names_read(proto, read);
      const bool is_remnant = may_be_remnant && !find(read, tensor.name());
      scope.define(tensor.name(),
                   scope.level.graph.add_constant(is_remnant ? make_constant(Tensor::from_ints({}))
                                                             : tensors_.dense(tensor)));
    }
  }

  // All names are defined first, since nodes may come in any order.
  void import_nodes(const Repeated<onnx::NodeProto>& protos, Scope& scope) {
    if (++depth_ > kMaxNesting) fail_for_nesting();
    count_nodes(protos.size(), scope);
    Graph& graph = scope.level.graph;
    for (const auto& proto : protos) {
      if (is_constant(proto)) {
        import_constant(proto, scope);
        continue;
      }
      for (const std::string& name : proto.output()) scope.define(name, graph.add_edge(name));
    }
    for (const auto& proto : protos) {
      if (is_constant(proto)) continue;
      if (const onnx::FunctionProto* function = find_function(proto)) {
        expand(*function, proto, scope);
      } else {
        import_node(proto, scope);
      }
    }
    --depth_;
  }

  void import_constant(const onnx::NodeProto& proto, Scope& scope) {
    Node node;
    import_attributes(proto, node, scope);
    require(!node.attributes.empty() && proto.input_size() == 0 && proto.output_size() == 1,
            "Constant node \"{}\" must have a value, no input and one output", proto.name());
    auto constant = constant_from(node.attributes[0]);
    constant->name = proto.output(0);
    scope.define(proto.output(0), scope.level.graph.add_constant(std::move(constant)));
  }

  void import_node(const onnx::NodeProto& proto, Scope& scope) {
    Graph& graph = scope.level.graph;
    Node& node = graph.add_node();
    node.op = qualified(proto.domain(), proto.op_type());
    node.opset = opset_of(proto, scope);
    node.name = proto.name().empty() && proto.output_size() > 0 ? proto.output(0) : proto.name();
    for (const std::string& name : proto.input()) {
      node.set_input(node.inputs().size(), scope.resolve(name));
    }
    for (const std::string& name : proto.output()) {
      Edge* edge = scope.resolve(name);
      // Passes may count on a first output.
      if (!edge && node.outputs.empty()) edge = graph.add_edge();
      if (edge) edge->producer = &node;
      node.outputs.push_back(edge);
    }
    import_attributes(proto, node, scope);
  }

  void import_attributes(const onnx::NodeProto& proto, Node& node, Scope& scope) {
    constexpr int kMostAttributes = 64;
    // These are no calls of `require`, which would make the label for every sound node too.
    if (proto.attribute_size() > kMostAttributes) {
      reject("{} has {} attributes", node.label(), proto.attribute_size());
    }
    for (const auto& written : proto.attribute()) {
      const Scope* home = &scope;
      const onnx::AttributeProto* value = dereference(written, home);
      const std::string& name = written.name();
      // The standard's checker leaves these names to tools.
      if (!value || name.starts_with("__")) continue;
      if (node.find(name)) reject("{} has attribute \"{}\" twice", node.label(), name);
      Attribute& attribute = node.attributes.emplace_back(import_attribute(*value, tensors_));
      attribute.name = name;
      for (const std::string& text : attribute.strings) {
        if (scope.call) count_bytes(kCostOfText * (text.size() + 1));
      }
      if (attribute.kind != Attribute::Kind::Graph) continue;
      attribute.graph = std::make_shared<Graph>();
      Level level{*attribute.graph, &scope.level};
      Scope inner(level, home, home->call);
      import_graph(value->g(), inner);
      for (Edge* edge : level.captured) node.set_input(node.inputs().size(), edge);
    }
  }

  // Follows references to a call's attributes, and moves `home` to the scope where the value is
  // written. Null if the call has none, and the function no default.
  const onnx::AttributeProto* dereference(const onnx::AttributeProto& written, const Scope*& home) {
    if (written.ref_attr_name().empty()) return &written;
    const Scope::Call* call = home->call;
    require(call != nullptr, "attribute \"{}\" is a reference outside a function", written.name());
    const Scope* caller = &call->caller;
    const auto* value = find(call->arguments, written.ref_attr_name());
    if (value) value = dereference(*value, caller);
    if (value) {
      home = caller;
    } else {
      value = find(call->defaults, written.ref_attr_name());
    }
    if (value) count_bytes(value->ByteSizeLong());
    return value;
  }

  int opset_of(const onnx::NodeProto& proto, const Scope& scope) const {
    const std::string_view domain = domain_of(proto.domain());
    const auto* opset = scope.call ? find(scope.call->opsets, domain) : nullptr;
    if (!opset) opset = find(opsets_, domain);
    // The opsets follow the graph in a file.
    require(opset || !opsets_.empty() || proto_.ir_version() < 3,
            "the model imports no opset for {}; its file may be truncated, so download it again",
            domain.empty() ? "the default domain" : domain);
    if (opset) return version_of(*opset);
    // onnxruntime takes its newest version of a domain that the model forgot.
    if (opsets_.empty()) return 1;
    return domain.empty() ? kLatestOpset : domain == "ai.onnx.ml" ? kLatestMlOpset : 1;
  }

  const onnx::FunctionProto* find_function(const onnx::NodeProto& proto) const {
    if (functions_.empty()) return nullptr;
    const auto found =
        functions_.find(function_key(proto.domain(), proto.op_type(), proto.overload()));
    return found == functions_.end() ? nullptr : found->second;
  }

  void expand(const onnx::FunctionProto& function, const onnx::NodeProto& proto, Scope& caller) {
    for (const Scope::Call* outer = caller.call; outer; outer = outer->caller.call) {
      require(&outer->function != &function, "function \"{}\" calls itself", function.name());
    }
    require(proto.input_size() <= function.input_size() &&
                proto.output_size() <= function.output_size(),
            "node \"{}\" has more inputs or outputs than function \"{}\"", proto.name(),
            function.name());
    count_bytes(function.ByteSizeLong());
    if (expanded_size(function, depth_) > kMaxExpandedNodes) fail_for_expansion();
    const Scope::Call call{function, caller, by_domain(function.opset_import()),
                           by_name(proto.attribute()), by_name(function.attribute_proto())};
    Scope body(caller.level, nullptr, &call);
    for (int i = 0; i < function.input_size(); ++i) {
      body.define(function.input(i),
                  i < proto.input_size() ? caller.resolve(proto.input(i)) : nullptr);
    }
    import_nodes(function.node(), body);
    for (int i = 0; i < proto.output_size(); ++i) {
      Edge* result = caller.resolve(proto.output(i));
      if (!result) continue;
      Node& link = caller.level.graph.add_node();
      link.op = "Identity";
      link.name = proto.output(i);
      link.set_input(0, body.resolve(function.output(i)));
      link.outputs.push_back(result);
      result->producer = &link;
    }
  }

  // At least this many nodes come of a call. Knowing it beforehand makes a refusal quick.
  uint64_t expanded_size(const onnx::FunctionProto& function, size_t depth) {
    const auto [known, is_new] = expanded_sizes_.emplace(&function, 0);
    if (!is_new || depth > kMaxNesting) return known->second;
    uint64_t size = function.node_size();
    for (const auto& proto : function.node()) {
      if (const auto* callee = find_function(proto)) size += expanded_size(*callee, depth + 1);
    }
    return expanded_sizes_[&function] = std::min<uint64_t>(size, kMaxExpandedNodes + 1);
  }

  [[noreturn]] static void fail_for_expansion() {
    fail(Code::Limit, "functions may expand to at most {} nodes", kMaxExpandedNodes);
  }

  void count_nodes(size_t count, const Scope& scope) {
    nodes_ += count;
    if (scope.call) expanded_nodes_ += count;
    if (nodes_ > kMaxNodes) fail(Code::Limit, "a model may have at most {} nodes", kMaxNodes);
    if (expanded_nodes_ > kMaxExpandedNodes) fail_for_expansion();
  }

  void count_bytes(uint64_t bytes) {
    expanded_bytes_ += bytes;
    if (expanded_bytes_ > most_expanded_bytes_) {
      fail(Code::Limit, "this model's functions may expand to at most {} bytes",
           most_expanded_bytes_);
    }
  }

  const onnx::ModelProto& proto_;
  const ExtraPorts& extra_;
  Model& model_;
  ByName<const onnx::OperatorSetIdProto> opsets_;
  TensorImporter tensors_;
  uint64_t most_expanded_bytes_;
  std::unordered_map<std::string, const onnx::FunctionProto*> functions_;
  std::unordered_map<const onnx::FunctionProto*, uint64_t> expanded_sizes_;
  size_t depth_ = 0;
  size_t nodes_ = 0;
  size_t expanded_nodes_ = 0;
  uint64_t expanded_bytes_ = 0;
};

}  // namespace

Model import_model(std::span<const std::byte> bytes, const ExtraPorts& extra) {
  const std::string* unknown = nullptr;
  try {
    google::protobuf::Arena arena;
    onnx::ModelProto& proto = parse_model(bytes, arena);
    for (auto& function : *proto.mutable_functions()) drop_comments(function);

    Model model;
    model.ir_version = proto.ir_version();
    model.producer = proto.producer_name();
    if (!proto.producer_version().empty()) model.producer += " " + proto.producer_version();
    for (const auto& opset : proto.opset_import()) {
      model.opsets.push_back({std::string(domain_of(opset.domain())), version_of(opset)});
    }
    for (const auto& entry : proto.metadata_props()) {
      model.metadata.push_back({entry.key(), entry.value()});
    }
    model.graph = std::make_unique<Graph>();
    Level level{*model.graph};
    Scope scope(level, nullptr, nullptr);
    Importer importer(proto, bytes.size(), extra, model);
    importer.import_graph(proto.graph(), scope);
    unknown = importer.unknown_output;
    if (!unknown) return model;
  } catch (Error& error) {
    if (error.code == Code::InvalidInput) error.code = Code::InvalidModel;
    throw;
  }
  reject(
      "extraOutputs has \"{}\", which is no value of the model's main graph. Name an output of a "
      "node, not the node, and none within an If, a Loop, a Scan or a function",
      *unknown);
}

}  // namespace onnxlet
