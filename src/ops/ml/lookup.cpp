#include "ops/ml/lookup.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/elements.h"
#include "core/error.h"
#include "core/sort.h"

namespace onnxlet {
namespace {

Tensor elements_of(const Attribute& attribute) {
  using Kind = Attribute::Kind;
  if (attribute.tensor) {
    const Tensor& tensor = attribute.tensor->tensor;
    return tensor.reshaped({static_cast<int64_t>(tensor.size())});
  }
  if (attribute.kind == Kind::Float || attribute.kind == Kind::Floats) {
    return Tensor::copy_of(DType::Float32, {std::ssize(attribute.floats)}, attribute.floats.data());
  }
  if (attribute.kind != Kind::String && attribute.kind != Kind::Strings)
    return Tensor::from_ints(attribute.ints);
  const std::vector<std::string_view> texts(attribute.strings.begin(), attribute.strings.end());
  return Tensor::copy_of(DType::String, {std::ssize(texts)}, texts.data());
}

bool precedes(const Key& a, const Key& b) {
  if (a.first != b.first) return a.first < b.first;
  return a.second != b.second ? a.second < b.second : a.text < b.text;
}

std::vector<Key> keys_of(const Tensor& tensor) {
  std::vector<Key> keys(tensor.size());
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = Key::of(tensor, i);
  return keys;
}

}  // namespace

Tensor read_list(NodeReader& node, std::initializer_list<const char*> names) {
  Tensor list = Tensor::from_ints({});
  const char* source = nullptr;
  for (const char* name : names) {
    const Attribute* attribute = node.node().find(name);
    if (!attribute) continue;
    node.ignore(name);
    const Tensor elements = elements_of(*attribute);
    require(attribute->kind < Attribute::Kind::Graph && !is_in(elements.type(), kPacked | kComplex),
            "attribute \"{}\" must hold numbers or strings", name);
    if (!source) list = elements;
    if (elements.size() == 0) continue;
    if (source) reject("only one of {} and {} may be given", source, name);
    source = name;
  }
  return list;
}

std::vector<double> read_numbers(NodeReader& node, const char* name, const char* other) {
  return to_doubles(read_list(node, {name, other}));
}

void require_length(const char* name, size_t length, uint64_t wanted) {
  require(length == wanted, "{} has {} values, but must have {}", name, length, wanted);
}

void copy_element(const Tensor& source, size_t from, Tensor& target, size_t to) {
  const size_t size = size_of(target.type());
  std::memcpy(target.raw() + to * size, source.raw() + from * size, size);
}

Key Key::of(const Tensor& tensor, size_t index) {
  const DType type = tensor.type();
  if (type == DType::String) return {.text = tensor.data<std::string_view>()[index]};
  if (is_integral(type)) return {load_int(type, tensor.raw(), index)};
  const double value = load_double(type, tensor.raw(), index);
  return {std::isnan(value) ? -1 : std::bit_cast<int64_t>(value + 0.0)};
}

Lookup::Lookup() = default;
Lookup::Lookup(Lookup&&) noexcept = default;
Lookup& Lookup::operator=(Lookup&&) noexcept = default;
Lookup::~Lookup() = default;

Lookup::Lookup(std::vector<Key> keys)
    : keys_(std::move(keys)), order_(sorted_order(keys_.size(), [this](uint32_t a, uint32_t b) {
        return precedes(keys_[a], keys_[b]);
      })) {}

Lookup::Lookup(const Tensor& keys) : Lookup(keys_of(keys)) { owner_ = keys; }

size_t Lookup::find(const Key& key) const {
  const auto past = std::partition_point(order_.begin(), order_.end(),
                                         [&](uint32_t at) { return !precedes(key, keys_[at]); });
  return past == order_.begin() || precedes(keys_[past[-1]], key) ? kAbsent : past[-1];
}

size_t Lookup::find_first(const Key& key) const {
  const auto first = std::partition_point(order_.begin(), order_.end(),
                                          [&](uint32_t at) { return precedes(keys_[at], key); });
  return first == order_.end() || precedes(key, keys_[*first]) ? kAbsent : *first;
}

}  // namespace onnxlet
