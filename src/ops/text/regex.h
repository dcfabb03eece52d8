// Regular expressions in RE2's syntax. All ways through the pattern are followed at once, after
// Thompson, so a match takes time linear in the text. The text is read backwards, which lets one
// pass find the longest match at every start.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ops/text/unicode.h"

namespace onnxlet {

class Regex {
 public:
  struct Start {
    uint32_t offset;      // in bytes
    int32_t length = -1;  // in characters, of the longest match that begins here, if any does
  };

  // Throws if the pattern is malformed. A few bytes may stand for megabytes of steps, so those are
  // left for the first match to make, which throws if they are too many.
  explicit Regex(std::string_view pattern);
  Regex(Regex&&) noexcept;
  ~Regex();

  bool matches_whole(std::string_view text);

  // A start for each character of the text, and one for its end.
  std::vector<Start> search(std::string_view text) { return scan(text, true); }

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
    std::vector<Step> steps;  // from the pattern's end to its start
    std::vector<Set> sets;
    std::vector<Term> terms;
    std::vector<CharacterRange> ranges;
  };

  // One way through the pattern.
  struct Thread {
    uint32_t step;
    uint32_t end;  // of its match, in characters
  };

  void compile();
  std::vector<Start> scan(std::string_view text, bool may_end_anywhere);
  bool advance(Thread thread, unsigned places, char32_t character);
  static unsigned places_at(std::string_view text, size_t position);
  bool contains(const Term& term, char32_t character) const;
  bool contains(const Set& set, char32_t character) const;

  std::string pattern_;
  Program program_;  // empty until it is compiled

  // Kept between matches for their memory.
  std::vector<uint32_t> pending_;
  std::vector<Thread> running_;
  std::vector<Thread> waiting_;
  std::vector<uint64_t> visits_;  // for each step, the last round that reached it
  uint64_t round_ = 0;
};

}  // namespace onnxlet
