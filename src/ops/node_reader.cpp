#include "ops/node_reader.h"

#include "core/error.h"

namespace onnxlet {

using Kind = Attribute::Kind;

NodeReader::NodeReader(const Node& node, bool with_constants)
    : node_(node), with_constants_(with_constants), was_read_(node.attributes.size()) {
  // A hint for an allocator of the time, which most operators had until opset 6.
  if (node.opset < 6) ignore("consumed_inputs");
}

NodeReader::~NodeReader() = default;

bool NodeReader::has_input(size_t index) const {
  return index < input_count() && input(index) != nullptr;
}

bool NodeReader::has_output(size_t index) const { return node_.output(index) != nullptr; }

bool NodeReader::has(const char* name) const { return node_.find(name) != nullptr; }

void NodeReader::ignore(const char* name) {
  const Attribute* found = node_.find(name);
  // The executor takes any node with a subgraph for control flow.
  if (found && !found->graph) was_read_[found - node_.attributes.data()] = 1;
}

const Attribute* NodeReader::take(const char* name, Kind kind) {
  constexpr const char* kKinds[] = {
      "an integer", "a list of integers", "a float",  "a list of floats",
      "a string",   "a list of strings",  "a tensor", "a graph",
  };
  const Attribute* found = node_.find(name);
  if (!found) return nullptr;
  require(found->kind == kind, "attribute \"{}\" must be {}", name,
          kKinds[static_cast<size_t>(kind)]);
  was_read_[found - node_.attributes.data()] = 1;
  return found;
}

const Attribute& NodeReader::need(const char* name, Kind kind) {
  const Attribute* found = take(name, kind);
  if (!found) reject("attribute \"{}\" is missing", name);
  return *found;
}

int64_t NodeReader::integer(const char* name) { return need(name, Kind::Int).ints[0]; }

int64_t NodeReader::integer(const char* name, int64_t otherwise) {
  return has(name) ? integer(name) : otherwise;
}

bool NodeReader::flag(const char* name, bool otherwise) {
  return integer(name, otherwise ? 1 : 0) != 0;
}

float NodeReader::real(const char* name) { return need(name, Kind::Float).floats[0]; }

float NodeReader::real(const char* name, float otherwise) {
  return has(name) ? real(name) : otherwise;
}

std::string_view NodeReader::text(const char* name) { return need(name, Kind::String).strings[0]; }

std::string_view NodeReader::text(const char* name, std::string_view otherwise) {
  return has(name) ? text(name) : otherwise;
}

DType NodeReader::type(const char* name) { return dtype_from_code(integer(name)); }

DType NodeReader::type(const char* name, DType otherwise) {
  return integer(name, 0) != 0 ? type(name) : otherwise;
}

int NodeReader::choice_index(const char* name, const char* choices) {
  if (!has(name)) return 0;
  const std::string_view value = text(name);
  std::string_view rest = choices;
  for (int index = 0;; ++index) {
    const size_t end = rest.find('|');
    if (rest.substr(0, end) == value) return index;
    require(end != std::string_view::npos, "{} is \"{}\", but must be one of {}", name, value,
            choices);
    rest.remove_prefix(end + 1);
  }
}

Ints NodeReader::integers(const char* name) {
  const Attribute* found = take(name, Kind::Ints);
  return found ? Ints(found->ints) : Ints();
}

std::span<const float> NodeReader::reals(const char* name) {
  const Attribute* found = take(name, Kind::Floats);
  return found ? found->floats : std::span<const float>();
}

std::span<const std::string> NodeReader::texts(const char* name) {
  const Attribute* found = take(name, Kind::Strings);
  return found ? found->strings : std::span<const std::string>();
}

const Tensor* NodeReader::tensor(const char* name) {
  const Attribute* found = take(name, Kind::Tensor);
  return found ? &found->tensor->tensor : nullptr;
}

NodeReader::Subgraph NodeReader::subgraph(const char* name) {
  const Attribute& wanted = need(name, Kind::Graph);
  int index = 0;
  for (const Attribute* earlier = node_.attributes.data(); earlier != &wanted; ++earlier) {
    if (earlier->graph) ++index;
  }
  return {index, *wanted.graph};
}

const Tensor* NodeReader::constant(size_t index) const {
  return with_constants_ && has_input(index) ? input(index)->known() : nullptr;
}

void NodeReader::release(size_t index) {
  if (index < 32 && constant(index)) released_ |= 1U << index;
}

std::shared_ptr<const void> NodeReader::shared_form(
    size_t index, std::string_view key, FunctionRef<std::shared_ptr<const void>()> make) {
  release(index);
  std::vector<Constant::Form>& forms = input(index)->constant->forms;
  for (const Constant::Form& form : forms) {
    if (form.key == key) return form.data;
  }
  // The bound keeps the search short.
  constexpr size_t kMostForms = 16;
  if (forms.size() == kMostForms) return make();
  forms.push_back({std::string(key), make()});
  return forms.back().data;
}

void NodeReader::finish() const {
  for (size_t i = 0; i < was_read_.size(); ++i) {
    if (was_read_[i] != 0) continue;
    const std::string& name = node_.attributes[i].name;
    if (opset() > kLatestOpset) {
      fail(Code::Unsupported, "attribute \"{}\" is not known: opset {} is newer than {}", name,
           opset(), kLatestOpset);
    }
    reject("there is no attribute \"{}\" at opset {}", name, opset());
  }
}

}  // namespace onnxlet
