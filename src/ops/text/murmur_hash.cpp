// onnxruntime's MurmurHash3, with which scikit-learn's FeatureHasher is exported.
#include <algorithm>
#include <bit>
#include <cstring>

#include "ops/op.h"

namespace onnxlet {
namespace {

// The 32-bit form of Austin Appleby's hash.
uint32_t murmur_hash(std::string_view key, uint32_t hash) {
  for (size_t first = 0; first < key.size(); first += 4) {
    const size_t length = std::min<size_t>(key.size() - first, 4);
    uint32_t word = 0;
    std::memcpy(&word, key.data() + first, length);
    hash ^= std::rotl(word * 0xCC9E2D51U, 15) * 0x1B873593U;
    if (length == 4) hash = std::rotl(hash, 13) * 5 + 0xE6546B64U;
  }
  hash ^= static_cast<uint32_t>(key.size());
  hash = (hash ^ hash >> 16) * 0x85EBCA6BU;
  hash = (hash ^ hash >> 13) * 0xC2B2AE35U;
  return hash ^ hash >> 16;
}

// A number's key is its bytes, lowest first.
class MurmurHash final : public Op {
 public:
  explicit MurmurHash(NodeReader& node)
      : seed_(static_cast<uint32_t>(node.integer("seed", 0))),
        type_(node.flag("positive", true) ? DType::Uint32 : DType::Int32) {}

  void reshape(ReshapeCall& call) override { call.declare(0, type_, call.shape(0)); }

  void run(RunCall& call) override {
    const Tensor& keys = call.input(0);
    const size_t size = size_of(keys.type());
    for (size_t i = 0; i < keys.size(); ++i) {
      const std::string_view key =
          keys.type() == DType::String
              ? keys.data<std::string_view>()[i]
              : std::string_view(keys.buffer().data<char>() + i * size, size);
      store_bits(type_, call.output().raw(), i, murmur_hash(key, seed_));
    }
  }

 private:
  uint32_t seed_;
  DType type_;
};

constexpr TypeSet kTypes = kString | types(DType::Float32, DType::Float64, DType::Int32,
                                           DType::Int64, DType::Uint32, DType::Uint64);

constexpr OpRow kRows[] = {
    {"com.microsoft.MurmurHash3", {1}, {1, 1}, kTypes, make<MurmurHash>},
};

}  // namespace

OpRows murmur_hash_ops() { return kRows; }

}  // namespace onnxlet
