// Regular expressions in RE2's syntax. All ways through the pattern are followed at once, after
// Thompson, so a match takes time linear in the text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ops/unicode.h"

namespace onnxlet {

class Regex {
 public:
  static constexpr size_t kNoMatch = SIZE_MAX;

  // Throws if the pattern is malformed. A few bytes may stand for megabytes of steps, so those are
  // left for the first match to make.
  explicit Regex(std::string_view pattern);
  Regex(Regex&&) noexcept;
  ~Regex();

  // The end of the longest match that begins at `start`. Throws if the pattern is too large.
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

  // A run of `ranges`, which is in order.
  struct Term {
    uint32_t first;
    uint32_t end;
    bool is_negated;
  };

  // The union of a run of `terms`.
  struct Set {
    uint32_t first;
    uint32_t end;
    bool is_negated;
    bool ignores_case;
  };

  struct Program {
    std::vector<Step> steps;
    std::vector<Set> sets;
    std::vector<Term> terms;
    std::vector<CharacterRange> ranges;
  };

  void compile();
  static unsigned places_at(std::string_view text, size_t position);
  bool contains(const Term& term, char32_t character) const;
  bool contains(const Set& set, char32_t character) const;

  std::string pattern_;
  Program program_;  // empty until it is compiled

  // Kept between matches for their memory.
  std::vector<uint32_t> pending_;
  std::vector<uint32_t> waiting_;
  std::vector<uint64_t> visits_;  // for each step, the last round that reached it
  uint64_t round_ = 0;
};

}  // namespace onnxlet
