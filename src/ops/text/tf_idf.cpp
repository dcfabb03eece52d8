// TfIdfVectorizer.
#include <algorithm>
#include <cstring>

#include "ops/ml/lookup.h"
#include "ops/movement/indices.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

// A token is known by a position of it in the pool, and an n-gram by the bytes of those.
Key key_of(const uint32_t* tokens, size_t count) {
  return {.text = {reinterpret_cast<const char*>(tokens), count * sizeof(uint32_t)}};
}

class TfIdfVectorizer final : public Op {
 public:
  explicit TfIdfVectorizer(NodeReader& node)
      : mode_(node.choice<Mode>("mode", "TF|IDF|TFIDF")),
        shortest_(node.integer("min_gram_length")),
        longest_(node.integer("max_gram_length")),
        most_skips_(node.integer("max_skip_count")),
        columns_(to_ints(read_list(node, {"ngram_indexes"}))),
        weights_(read_numbers(node, "weights")) {
    require(shortest_ >= 1 && shortest_ <= longest_ && most_skips_ >= 0,
            "n-grams cannot have {} to {} tokens and {} skips", shortest_, longest_, most_skips_);
    const Tensor pool = read_list(node, {"pool_strings", "pool_int64s"});
    vocabulary_ = Lookup(pool);
    pool_ = tokens_of(pool);

    const Ints starts = node.integers("ngram_counts");
    size_t longest_in_pool = 0;
    std::vector<Key> grams;
    for (size_t length = 1; length <= starts.size(); ++length) {
      const int64_t start = starts[length - 1];
      const int64_t end = length < starts.size() ? starts[length] : pool.size();
      require(start >= 0 && start <= end && end <= pool.size() && (end - start) % length == 0,
              "ngram_counts {} does not divide a pool of {}", starts, pool.size());
      if (start < end) longest_in_pool = length;
      for (size_t i = start; i < end; i += length) grams.push_back(key_of(&pool_[i], length));
    }
    longest_ = std::min<int64_t>(longest_, longest_in_pool);
    if (longest_ < 2) most_skips_ = 0;
    require_length("ngram_indexes", columns_.size(), grams.size());
    if (!weights_.empty()) require_length("weights", weights_.size(), grams.size());
    grams_ = Lookup(std::move(grams));
    for (const int64_t column : columns_) width_ = std::max(width_, Shape{column}.count() + 1);
  }

  void reshape(ReshapeCall& call) override {
    call.require_type(0, vocabulary_.type() == DType::String ? kString : kIndexTypes);
    Shape shape = call.shape(0);
    require(shape.size() <= 2, "the input has shape {}, but must have [C] or [N,C]", shape);
    if (shape.empty()) shape.push_back(1);
    length_ = std::exchange(shape.back(), width_);
    call.declare(0, DType::Float32, shape);
  }

  void run(RunCall& call) override {
    const std::vector<uint32_t> tokens = tokens_of(call.input(0));
    Tensor& y = call.output();
    std::memset(y.raw(), 0, y.bytes());
    for (size_t row = 0; row * length_ < tokens.size(); ++row) {
      count(&tokens[row * length_], y.data<float>() + row * width_);
    }
  }

 private:
  enum class Mode : uint8_t { Tf, Idf, TfIdf };
  static constexpr auto kUnknown = static_cast<uint32_t>(Lookup::kAbsent);

  std::vector<uint32_t> tokens_of(const Tensor& tensor) const {
    std::vector<uint32_t> tokens(tensor.size());
    for (size_t i = 0; i < tokens.size(); ++i) tokens[i] = vocabulary_.find(Key::of(tensor, i));
    return tokens;
  }

  void count(const uint32_t* tokens, float* y) const {
    std::vector<uint32_t> gram;
    for (size_t skip = 0; skip <= most_skips_ && skip < length_; ++skip) {
      // A single token is counted once, not once for each skip.
      const int64_t shortest = std::max<int64_t>(shortest_, skip > 0 ? 2 : 1);
      for (size_t start = 0; start < length_; ++start) {
        gram.clear();
        for (size_t i = start; i < length_ && gram.size() < longest_; i += skip + 1) {
          if (tokens[i] == kUnknown) break;
          gram.push_back(tokens[i]);
          if (gram.size() >= shortest) add(grams_.find(key_of(gram.data(), gram.size())), y);
        }
      }
    }
  }

  void add(size_t gram, float* y) const {
    if (gram == Lookup::kAbsent) return;
    const size_t column = columns_[gram];
    const bool is_weighted = mode_ != Mode::Tf && !weights_.empty();
    const double weight = is_weighted ? weights_[gram] : 1;
    y[column] = static_cast<float>(mode_ == Mode::Idf ? weight : y[column] + weight);
  }

  Mode mode_;
  int64_t shortest_;
  int64_t longest_;
  int64_t most_skips_;
  std::vector<int64_t> columns_;
  std::vector<double> weights_;
  Lookup vocabulary_;
  std::vector<uint32_t> pool_;
  Lookup grams_;
  size_t width_ = 0;
  size_t length_ = 0;  // of a row of the input
};

constexpr OpRow kRows[] = {
    {"TfIdfVectorizer", {9}, {1, 1}, kString | kIndexTypes, make<TfIdfVectorizer>, kHoldsTables},
};

}  // namespace

OpRows tf_idf_ops() { return kRows; }

}  // namespace onnxlet
