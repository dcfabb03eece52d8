// Lists that attributes give, and finding a value in one: for encoders, vocabularies and tree ids.
#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "ops/node_reader.h"

namespace onnxlet {

// The elements of whichever of these attributes has any, be it a list, one value or a tensor, as a
// flat tensor that owns them. Without any it is empty, and has the type of one that is there.
Tensor read_list(NodeReader& node, std::initializer_list<const char*> names);

// The same, as numbers.
std::vector<double> read_numbers(NodeReader& node, const char* name, const char* other = "");

// Throws unless the list has this many values.
void require_length(const char* name, size_t length, uint64_t wanted);

// Copies one element between tensors of the same type. A string still points into the source.
void copy_element(const Tensor& source, size_t from, Tensor& target, size_t to);

// What is looked up: a text, a number, or a pair of numbers.
struct Key {
  // An element of a tensor, which must outlive the key. All NaNs are alike, and so are both zeros.
  static Key of(const Tensor& tensor, size_t index);

  int64_t first = 0;
  int64_t second = 0;
  std::string_view text{};
};

// Finds a key's position in a list, in logarithmic time whatever the keys.
class Lookup {
 public:
  static constexpr size_t kAbsent = SIZE_MAX;

  Lookup();
  explicit Lookup(std::vector<Key> keys);
  explicit Lookup(const Tensor& keys);
  Lookup(Lookup&&) noexcept;
  Lookup& operator=(Lookup&&) noexcept;
  ~Lookup();

  size_t size() const { return keys_.size(); }
  // That of the tensor, if the keys came from one.
  DType type() const { return owner_.type(); }
  // Positions, in the order of their keys.
  const std::vector<uint32_t>& order() const { return order_; }

  // The last position of the key, or kAbsent.
  size_t find(const Key& key) const;
  // The first.
  size_t find_first(const Key& key) const;

 private:
  Tensor owner_;
  std::vector<Key> keys_;
  std::vector<uint32_t> order_;
};

}  // namespace onnxlet
