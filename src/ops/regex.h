// Regular expressions in RE2's syntax. All ways through the pattern are followed at once, after
// Thompson, so a match takes time linear in the text.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ops/unicode.h"

namespace onnxlet {

class Regex {
 public:
  static constexpr size_t kNoMatch = SIZE_MAX;

  // Throws if the pattern is malformed or too large.
  explicit Regex(std::string_view pattern);
  Regex(Regex&&) noexcept;
  ~Regex();

  // The end of the longest match that begins at `start`.
  size_t longest_match(std::string_view text, size_t start);

 private:
  class Parser;

  // What holds between two characters.
  enum Place : uint8_t {
    kTextStart = 1,
    kTextEnd = 2,
    kLineStart = 4,
    kLineEnd = 8,
    kWordEdge = 16,
    kNoWordEdge = 32,
  };

  // Jumps are relative, so that a repetition can copy its operand.
  struct Step {
    enum class Kind : uint8_t { Consume, Assert, Fork, Jump, Accept };
    Kind kind;
    int32_t argument = 0;  // a set, a Place or a distance
  };

  // A run of `ranges_`, which is in order.
  struct Term {
    uint32_t first;
    uint32_t end;
    bool is_negated;
  };

  // The union of a run of `terms_`.
  struct Set {
    uint32_t first;
    uint32_t end;
    bool is_negated;
    bool ignores_case;
  };

  static unsigned places_at(std::string_view text, size_t position);
  bool contains(const Term& term, char32_t character) const;
  bool contains(const Set& set, char32_t character) const;

  std::vector<Step> steps_;
  std::vector<Set> sets_;
  std::vector<Term> terms_;
  std::vector<CharacterRange> ranges_;

  // Kept between matches for their memory.
  std::vector<uint32_t> pending_;
  std::vector<uint32_t> waiting_;
  std::vector<uint64_t> visits_;  // for each step, the last round that reached it
  uint64_t round_ = 0;
};

}  // namespace onnxlet
