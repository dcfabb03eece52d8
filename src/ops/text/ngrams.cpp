// onnxruntime's steps of text generation that look for the last few tokens among earlier ones.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "ops/op.h"

namespace onnxlet {
namespace {

// Inputs: the tokens so far, and the scores of the next. A token that would repeat an n-gram gets a
// score of negative infinity.
class NGramRepeatBlock final : public Op {
 public:
  explicit NGramRepeatBlock(NodeReader& node) : size_(node.integer("ngram_size")) {
    require(size_ > 0, "ngram_size is {}, but must be positive", size_);
  }

  void reshape(ReshapeCall& call) override {
    call.require_rank(0, 2);
    call.require_rank(1, 2);
    call.require_type(1, kFloats);
    call.require_shape(1, {call.shape(0)[0], call.shape(1)[1]});
    call.declare(0, call.type(1), call.shape(1));
  }

  void run(RunCall& call) override {
    Tensor& scores = call.output();
    std::memcpy(scores.raw(), call.input(1).raw(), scores.bytes());
    if (size_ > call.shape(0)[1]) return;
    const size_t length = call.input(0).dim(1);
    const size_t vocabulary = scores.dim(1);
    const auto prefix = static_cast<size_t>(size_ - 1);
    for (size_t row = 0; row < scores.dim(0); ++row) {
      const int64_t* tokens = call.input(0).data<int64_t>() + row * length;
      for (size_t i = prefix; i < length; ++i) {
        if (!std::equal(tokens + i - prefix, tokens + i, tokens + length - prefix)) continue;
        require(tokens[i] >= 0 && tokens[i] < vocabulary,
                "token {} is out of range for a vocabulary of {}", tokens[i], vocabulary);
        const size_t place = row * vocabulary + static_cast<size_t>(tokens[i]);
        store_double(scores.type(), scores.raw(), place, -INFINITY);
      }
    }
  }

 private:
  int64_t size_;
};

// A step of decoding in which the source text serves as the draft. Outputs: the current tokens with
// the predicted ones up to the first that departs from the draft, and the place in the source from
// which the next draft goes on, or -1.
class BifurcationDetector final : public Op {
 public:
  explicit BifurcationDetector(NodeReader& node)
      : shortest_(node.integer("min_ngram_size", 1)), longest_(node.integer("max_ngram_size", 3)) {
    require(shortest_ > 0 && longest_ >= shortest_, "there is no n-gram size from {} to {}",
            shortest_, longest_);
  }

  void reshape(ReshapeCall& call) override {
    call.require_same_type(0, 1);
    for (const Input list : {Source, Current, Predicted}) {
      if (call.has(list)) call.require_rank(list, 1);
    }
  }

  void run(RunCall& call) override {
    const Ints source = call.input(Source).elements<int64_t>();
    const Ints current = call.input(Current).elements<int64_t>();
    const int64_t start = to_int(call.input(DraftStart));
    const Ints added = call.has(Predicted)
                           ? accepted(source, start, call.input(Predicted).elements<int64_t>())
                           : Ints();
    Tensor tokens =
        call.temporary(DType::Int64, {int64_t{std::ssize(current)} + std::ssize(added)});
    std::ranges::copy(added, std::ranges::copy(current, tokens.data<int64_t>()).out);
    const int64_t next = draft_start(source, tokens.elements<int64_t>());
    call.set_output(1, Tensor::copy_of(DType::Int64, call.shape(DraftStart), &next));
    call.set_output(0, tokens);
  }

 private:
  enum Input : uint8_t { Source, Current, DraftStart, Predicted };

  static Ints accepted(Ints source, int64_t start, Ints predicted) {
    require(
        start >= 0 && !predicted.empty() && std::ssize(source) - start == std::ssize(predicted) - 1,
        "{} predicted tokens do not fit a draft from place {} of {}", predicted.size(), start,
        source.size());
    const Ints draft = source.subspan(static_cast<size_t>(start));
    size_t agreed = 0;
    while (agreed < draft.size() && draft[agreed] == predicted[agreed]) ++agreed;
    return predicted.first(agreed + 1);
  }

  // It follows the longest ending of the tokens that the source has, if it has that only once.
  int64_t draft_start(Ints source, Ints tokens) const {
    int64_t start = -1;
    for (int64_t size = shortest_; size <= std::min<int64_t>(longest_, std::ssize(tokens));
         ++size) {
      const Ints ending = tokens.last(static_cast<size_t>(size));
      size_t matches = 0;
      for (size_t end = ending.size(); end <= source.size(); ++end) {
        if (!std::ranges::equal(ending, source.first(end).last(ending.size()))) continue;
        start = matches++ == 0 ? static_cast<int64_t>(end) : -1;
      }
      if (matches == 0 || start == std::ssize(source)) break;
    }
    return start;
  }

  int64_t shortest_;
  int64_t longest_;
};

constexpr TypeSet kTokens = types(DType::Int64);

constexpr OpRow kRows[] = {
    {"com.microsoft.BifurcationDetector", {1}, {3, 4, 2}, kTokens, make<BifurcationDetector>},
    {"com.microsoft.NGramRepeatBlock", {1}, {2, 2}, kTokens, make<NGramRepeatBlock>},
};

}  // namespace

OpRows ngrams_ops() { return kRows; }

}  // namespace onnxlet
