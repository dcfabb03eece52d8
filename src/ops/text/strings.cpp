// The operators that join, split, filter and match strings. scikit-learn's text pipelines are
// exported with com.microsoft.Tokenizer, so that is here too.
#include <algorithm>

#include "ops/ml/lookup.h"
#include "ops/op.h"
#include "ops/text/regex.h"
#include "ops/text/unicode.h"

namespace onnxlet {
namespace {

using Text = std::string_view;
using Texts = std::vector<Text>;

// A tensor that owns copies of the texts.
Tensor tensor_of(const Shape& shape, const std::vector<std::string>& texts) {
  Tensor tensor(DType::String, shape);
  std::ranges::copy(texts, tensor.data<Text>());
  tensor.own_strings();
  return tensor;
}

class StringConcat final : public Op {
 public:
  explicit StringConcat(NodeReader& /*node*/) {}

  void reshape(ReshapeCall& call) override {
    call.require_type(1, kString);
    call.declare(0, DType::String, broadcast(call.shape(0), call.shape(1)));
  }

  void run(RunCall& call) override {
    const Shape shape = call.output().shape();
    std::vector<std::string> joined(shape.count());
    for (size_t input = 0; input < 2; ++input) {
      const Shape strides = broadcast_strides(call.shape(input), shape);
      for (size_t i = 0; i < joined.size(); ++i) {
        size_t place = 0;
        for (size_t axis = shape.size(), rest = i; axis-- > 0; rest /= shape[axis]) {
          place += rest % shape[axis] * strides[axis];
        }
        joined[i] += call.input(input).data<Text>()[place];
      }
    }
    call.output() = tensor_of(shape, joined);
  }
};

class StringNormalizer final : public Op {
 public:
  explicit StringNormalizer(NodeReader& node) : is_case_sensitive_(node.flag("is_case_sensitive")) {
    constexpr Change kChanges[] = {nullptr, to_lower, to_upper};
    change_ = kChanges[node.choice("case_change_action", "NONE|LOWER|UPPER")];
    node.ignore("locale");
    std::vector<std::string> words;
    for (const std::string& word : node.texts("stopwords")) words.push_back(comparable(word));
    stop_words_ = Lookup(tensor_of({std::ssize(words)}, words));
  }

  void run(RunCall& call) override {
    Shape shape = call.shape(0);
    require(shape.size() == 1 || (shape.size() == 2 && shape[0] == 1),
            "the input has shape {}, but must have [C] or [1,C]", shape);
    std::vector<std::string> kept;
    for (const Text text : call.input(0).elements<Text>()) {
      if (stop_words_.find({.text = comparable(text)}) != Lookup::kAbsent) continue;
      kept.push_back(change_ ? change_case(text, change_) : std::string(text));
    }
    shape.back() = std::max<size_t>(kept.size(), 1);
    call.set_output(0, tensor_of(shape, kept));
  }

 private:
  using Change = char32_t (*)(char32_t);

  std::string comparable(Text text) const {
    return is_case_sensitive_ ? std::string(text) : change_case(text, fold_case);
  }

  bool is_case_sensitive_;
  Change change_;
  Lookup stop_words_;
};

class RegexFullMatch final : public Op {
 public:
  explicit RegexFullMatch(NodeReader& node) : regex_(node.text("pattern", "")) {}

  void reshape(ReshapeCall& call) override { call.declare(0, DType::Bool, call.shape(0)); }

  void run(RunCall& call) override {
    auto* y = call.output().data<bool>();
    for (const Text text : call.input(0).elements<Text>()) {
      *y++ = regex_.matches_whole(text);
    }
  }

 private:
  Regex regex_;
};

// Gives the pieces of each string along a new last axis, and their numbers as a second output.
class Splitter : public Op {
 public:
  void run(RunCall& call) final {
    const Tensor& x = call.input(0);
    Tensor counts = call.temporary(DType::Int64, x.shape());
    Texts pieces;
    size_t most = 0;
    for (size_t i = 0; i < x.size(); ++i) {
      const size_t before = pieces.size();
      split(x.data<Text>()[i], pieces);
      counts.data<int64_t>()[i] = pieces.size() - before;
      most = std::max(most, pieces.size() - before);
    }
    const Shape shape = output_shape(x.shape(), most);
    Text* y = call.allocate(0, DType::String, shape).data<Text>();
    const Text* piece = pieces.data();
    for (const int64_t count : counts.elements<int64_t>()) {
      for (int64_t i = 0; i < shape.back(); ++i) *y++ = i < count ? *piece++ : padding_;
    }
    call.set_output(1, counts);
  }

 protected:
  virtual void split(Text text, Texts& pieces) = 0;

  virtual Shape output_shape(Shape shape, size_t most_pieces) const {
    shape.push_back(most_pieces);
    return shape;
  }

  std::string padding_;
};

class StringSplit final : public Splitter {
 public:
  explicit StringSplit(NodeReader& node)
      : delimiter_(node.text("delimiter", "")), most_splits_(node.integer("maxsplit", -1)) {}

 private:
  // The length of the start of a text that is all space, or has none.
  static size_t run_length(Text text, bool of_space) {
    for (Text rest = text; !rest.empty();) {
      const size_t length = text.size() - rest.size();
      if (is_space(take_character(rest)) != of_space) return length;
    }
    return text.size();
  }

  // The length of a text without the space at its end.
  static size_t trimmed_length(Text text) {
    size_t length = 0;
    for (Text rest = text; !rest.empty();) {
      if (!is_space(take_character(rest))) length = text.size() - rest.size();
    }
    return length;
  }

  void split(Text text, Texts& pieces) override {
    const bool at_space = delimiter_.empty();
    for (int64_t splits = 0;; ++splits) {
      if (at_space) text.remove_prefix(run_length(text, true));
      if (at_space && text.empty()) return;
      size_t end = at_space ? run_length(text, false) : text.find(delimiter_);
      if (splits == most_splits_) end = at_space ? trimmed_length(text) : Text::npos;
      pieces.push_back(text.substr(0, end));
      if (end == Text::npos) return;
      text.remove_prefix(end + delimiter_.size());
    }
  }

  std::string delimiter_;
  int64_t most_splits_;
};

// Tokens are the longest matches of one pattern, or what is left between those of several.
class Tokenizer final : public Splitter {
 public:
  explicit Tokenizer(NodeReader& node)
      : marks_ends_(node.integer("mark") != 0), least_length_(node.integer("mincharnum")) {
    padding_ = node.text("pad_value");
    require(least_length_ > 0, "mincharnum must be positive");
    const auto separators = node.texts("separators");
    const Text token = node.text("tokenexp", "");
    require(separators.empty() != token.empty(), "either separators or tokenexp must be given");
    const bool by_character = token == "." || (separators.size() == 1 && separators[0].empty());
    keeps_matches_ = by_character || separators.empty();
    if (keeps_matches_) patterns_.push_back(Regex(by_character ? "(?s)." : token));
    if (keeps_matches_) return;
    for (const Text separator : separators) patterns_.push_back(Regex(separator));
  }

 private:
  void cut(Regex& pattern, Text text, Texts& tokens) const {
    const std::vector<Regex::Start> starts = pattern.search(text);
    const auto keep = [&](size_t first, size_t end) {
      if (end - first < least_length_) return;
      tokens.push_back(
          text.substr(starts[first].offset, starts[end].offset - starts[first].offset));
    };
    const size_t characters = starts.size() - 1;
    size_t gap = 0;
    for (size_t at = 0; at < characters;) {
      const int32_t length = starts[at].length;
      if (length < (keeps_matches_ ? least_length_ : 1)) {
        ++at;
        continue;
      }
      if (keeps_matches_) {
        keep(at, at + length);
      } else {
        keep(gap, at);
      }
      at += length;
      gap = at;
    }
    if (!keeps_matches_) keep(gap, characters);
  }

  // An empty input gains no axis, and marks are not given without any token.
  Shape output_shape(Shape shape, size_t most_pieces) const override {
    if (shape.count() == 0) shape.erase(shape.size() - 1);
    shape.push_back(marks_ends_ && most_pieces == 2 ? 0 : most_pieces);
    return shape;
  }

  void split(Text text, Texts& pieces) override {
    Texts tokens;
    tokens.push_back(text);
    for (Regex& pattern : patterns_) {
      Texts finer;
      for (const Text token : tokens) cut(pattern, token, finer);
      tokens.swap(finer);
    }
    if (marks_ends_) pieces.push_back("\2");
    for (const Text token : tokens) pieces.push_back(token);
    if (marks_ends_) pieces.push_back("\3");
  }

  bool marks_ends_;
  int64_t least_length_;
  bool keeps_matches_;
  std::vector<Regex> patterns_;
};

constexpr OpRow kRows[] = {
    {"RegexFullMatch", {20}, {1, 1}, kString, make<RegexFullMatch>, kHoldsTables},
    {"StringConcat", {20}, {2, 2}, kString, make<StringConcat>},
    {"StringNormalizer", {10}, {1, 1}, kString, make<StringNormalizer>, kHoldsTables},
    {"StringSplit", {20}, {1, 1, 2}, kString, make<StringSplit>},
    {"com.microsoft.Tokenizer", {1}, {1, 1}, kString, make<Tokenizer>, kHoldsTables},
};

}  // namespace

OpRows strings_ops() { return kRows; }

}  // namespace onnxlet
