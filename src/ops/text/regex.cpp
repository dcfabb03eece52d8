#include "ops/text/regex.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/limits.h"

namespace onnxlet {
namespace {

// Of steps, and of ranges.
constexpr size_t kMostItems = 200'000;
constexpr int kMostRepeats = 1000;
constexpr int kUnbounded = -1;
constexpr char32_t kNoCharacter = kLastCharacter + 1;

// Names, each with the first and last characters of its ranges. Perl's classes are one letter.
constexpr std::string_view kAsciiClasses[][2] = {
    {"d", "09"},           {"s", "\t\n\f\r  "},  {"w", "09AZ__az"},
    {"alnum", "09AZaz"},   {"alpha", "AZaz"},    {"ascii", {"\0\x7f", 2}},
    {"blank", "\t\t  "},   {"digit", "09"},      {"cntrl", {"\0\x1f\x7f\x7f", 4}},
    {"graph", "!~"},       {"lower", "az"},      {"print", " ~"},
    {"punct", "!/:@[`{~"}, {"space", "\t\r  "},  {"upper", "AZ"},
    {"word", "09AZ__az"},  {"xdigit", "09AFaf"},
};

// As a digit of base 36, or else 36.
int digit_value(char32_t character) {
  if (character >= '0' && character <= '9') return character - '0';
  const char32_t letter = character | 32;
  return letter >= 'a' && letter <= 'z' ? letter - 'a' + 10 : 36;
}

bool is_word(char character) { return character == '_' || digit_value(character) < 36; }

}  // namespace

class Regex::Parser {
 public:
  // Unless it `expands` counts and Unicode's classes, the program is of no use.
  Parser(std::string_view pattern, bool expands)
      : pattern_(pattern), rest_(pattern), expands_(expands) {}

  Program parse() {
    alternatives(0);
    expect(rest_.empty(), "a ) closes nothing");
    add(Kind::Accept);
    return std::move(program_);
  }

 private:
  using Kind = Step::Kind;
  // In the order of their letters, "imsU". The last makes no difference to the longest match.
  enum Flag : uint8_t { kIgnoreCase = 1, kMultiline = 2, kDotTakesNewline = 4 };

  void expect(bool holds, const char* fault) const {
    require(holds, "in the pattern \"{}\", {}", pattern_, fault);
  }

  static void limit(size_t count, size_t most) {
    if (count > most) fail(Code::Limit, "the pattern is too large");
  }

  bool take(std::string_view prefix) {
    if (rest_.empty() || rest_[0] != prefix[0] || !rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  // The position among `choices` of the next byte, which is taken, or else -1.
  int take_one_of(std::string_view choices) {
    const int found = rest_.empty() ? -1 : static_cast<int>(choices.find(rest_[0]));
    if (found >= 0) rest_.remove_prefix(1);
    return found;
  }

  char32_t take_any() {
    expect(!rest_.empty(), "the end comes too soon");
    return take_character(rest_);
  }

  std::string_view take_until(std::string_view closer) {
    const std::string_view name = rest_.substr(0, rest_.find(closer));
    rest_.remove_prefix(name.size());
    expect(take(closer), "a name is not closed");
    return name;
  }

  // -1 if there is no digit.
  int take_number(int base, size_t most_digits = SIZE_MAX) {
    int value = -1;
    for (; most_digits > 0 && !rest_.empty() && digit_value(rest_[0]) < base; --most_digits) {
      value = std::clamp<int>(value, 0, kLastCharacter) * base + digit_value(take_any());
    }
    return value;
  }

  void add(Kind kind, int32_t argument = 0) {
    limit(steps_.size() + dropped_steps_, kMostItems);
    steps_.push_back({kind, argument});
  }

  // Makes the steps from `start` on optional, with so many more that are yet to come.
  void insert_fork(size_t start, size_t more) {
    add(Kind::Fork);
    std::copy_backward(steps_.begin() + start, steps_.end() - 1, steps_.end());
    steps_[start] = {Kind::Fork, static_cast<int32_t>(steps_.size() - start + more)};
  }

  // Each alternative ends by jumping to the jump that ends the next.
  void alternatives(size_t depth) {
    limit(depth, kMaxNesting);
    for (size_t jump = 0;;) {
      const size_t start = steps_.size();
      sequence(depth);
      const bool has_more = take("|");
      if (has_more) insert_fork(start, 1);
      if (jump != 0) steps_[jump].argument = steps_.size() - jump;
      if (!has_more) return;
      jump = steps_.size();
      add(Kind::Jump);
    }
  }

  // Reversing each operand's steps, and then all of them, puts the operands in reverse order.
  void sequence(size_t depth) {
    const auto reverse = [&](size_t start, size_t end) {
      std::reverse(steps_.begin() + start, steps_.begin() + end);
    };
    const size_t first = steps_.size();
    size_t operand = first;
    bool has_operand = false;
    const auto begin_operand = [&](size_t start) {
      reverse(std::exchange(operand, start), start);
      has_operand = true;
    };
    bool was_repeated = false;
    while (!rest_.empty() && rest_[0] != '|' && rest_[0] != ')') {
      int least = 0;
      int most = 0;
      const bool repeats = take_repetition(least, most);
      if (repeats) {
        expect(has_operand && !was_repeated, "there is nothing to repeat");
        take("?");
        if (expands_) repeat(operand, least, most);
      } else if (take("\\Q")) {
        while (!rest_.empty() && !take("\\E")) {
          begin_operand(steps_.size());
          literal(take_any());
        }
      } else {
        const size_t start = steps_.size();
        if (!take("(")) {
          atom();
          begin_operand(start);
        } else if (group(depth)) {
          begin_operand(start);
        }
      }
      was_repeated = repeats;
    }
    reverse(operand, steps_.size());
    reverse(first, steps_.size());
  }

  // A brace that opens no count is an ordinary character.
  bool take_repetition(int& least, int& most) {
    const int symbol = take_one_of("*+?");
    least = symbol == 1;
    most = symbol == 2 ? 1 : kUnbounded;
    if (symbol >= 0) return true;
    const std::string_view before = rest_;
    if (!take("{")) return false;
    const auto count = [&] { return take("0") ? 0 : take_number(10); };
    least = count();
    most = take(",") ? count() : least;
    if (least < 0 || !take("}")) {
      rest_ = before;
      return false;
    }
    expect(std::max(least, most) <= kMostRepeats && (most == kUnbounded || least <= most),
           "a count is out of range");
    return true;
  }

  void repeat(size_t start, int least, int most) {
    const std::vector<Step> operand(steps_.begin() + start, steps_.end());
    const int32_t size = operand.size();
    steps_.erase(steps_.begin() + start, steps_.end());
    const int copies = most == kUnbounded ? std::max(least, 1) : most;
    if (copies == 0) dropped_steps_ += size;
    for (int i = 0; i < copies; ++i) {
      if (i >= least) add(Kind::Fork, (copies - i) * (size + 1) + (most == kUnbounded));
      for (const Step& step : operand) add(step.kind, step.argument);
    }
    if (most == kUnbounded) add(Kind::Fork, -size);
  }

  // Returns false for one that only sets flags, which then hold to the end of the enclosing group.
  bool group(size_t depth) {
    const unsigned outer_flags = flags_;
    if (take("?P<") || take("?<")) {
      const std::string_view name = take_until(">");
      const auto fits = [](char byte) { return is_word(byte) || (byte & 0x80) != 0; };
      expect(!name.empty() && std::ranges::all_of(name, fits), "a group has a bad name");
    } else if (take("?")) {
      for (int flag = 0; (flag = take_one_of("imsU")) >= 0;) flags_ |= 1 << flag;
      if (take("-")) {
        for (int flag = 0; (flag = take_one_of("imsU")) >= 0;) flags_ &= ~(1 << flag);
      }
      if (take(")")) return false;
      expect(take(":"), "a group is of a kind that RE2 does not have");
    }
    alternatives(depth + 1);
    expect(take(")"), "a ( is not closed");
    flags_ = outer_flags;
    return true;
  }

  void atom() {
    if (const int anchor = take_one_of("^$"); anchor >= 0) {
      add(Kind::Assert, ((flags_ & kMultiline) != 0 ? kLineStart : kTextStart) << anchor);
    } else if (take(".")) {
      if ((flags_ & kDotTakesNewline) == 0) add_range('\n', '\n');
      consume(true);
    } else if (take("[")) {
      bracket();
    } else if (take_class()) {
      consume(false);
    } else if (!take("\\")) {
      literal(take_any());
    } else if (const int place = take_one_of("AzbB"); place >= 0) {
      constexpr Place kPlaces[] = {kTextStart, kTextEnd, kWordEdge, kNoWordEdge};
      add(Kind::Assert, kPlaces[place]);
    } else {
      literal(escaped());
    }
  }

  void bracket() {
    const bool is_negated = take("^");
    do {
      const size_t name_start = pattern_.size() - rest_.size() + 2;
      if (last_class_end_ != std::string_view::npos && last_class_end_ >= name_start &&
          take("[:")) {
        const bool is_complement = take("^");
        const std::string_view name = take_until(":]");
        expect(name.size() > 1 && add_ascii_class(name, is_complement), "a class is not known");
      } else if (!take_class()) {
        const auto character = [&] { return take("\\") ? escaped() : take_any(); };
        const char32_t first = character();
        const char32_t last = !rest_.starts_with("-]") && take("-") ? character() : first;
        expect(first <= last, "a range runs backwards");
        add_range(first, last);
      }
    } while (!take("]"));
    consume(is_negated);
  }

  // The character that follows a backslash stands for.
  char32_t escaped() {
    if (const int control = take_one_of("abtnvfr"); control >= 0) {
      expect(control != 1, "\\b is no character");
      return '\a' + control;
    }
    const size_t before = rest_.size();
    int value = 0;
    if (take("x{")) {
      value = take_number(16);
      if (!take("}")) value = -1;
    } else if (take("x")) {
      value = take_number(16, 2);
      if (before - rest_.size() != 3) value = -1;
    } else if ((value = take_number(8, 3)) >= 0) {
      // A single digit would refer to a group.
      if (value > 0 && before - rest_.size() == 1) value = -1;
    } else {
      value = take_any();
      if (value == 'C') fail(Code::Unsupported, "\\C, a single byte, is not supported");
      if (value >= 0x80 || digit_value(value) < 36) value = -1;
    }
    expect(value >= 0 && value <= kLastCharacter, "an escape is not valid");
    return value;
  }

  // \d, \pL, \P{Greek} and the like.
  bool take_class() {
    if (rest_.size() < 2 || rest_[0] != '\\') return false;
    const char letter = rest_[1] | 32;
    bool is_negated = letter != rest_[1];
    if (letter != 'p' && !add_ascii_class({&letter, 1}, is_negated)) return false;
    rest_.remove_prefix(2);
    if (letter != 'p') return true;
    std::string_view name = rest_.substr(0, 1);
    if (take_any() == '{') {
      is_negated ^= take("^");
      name = take_until("}");
    }
    if (name == "Any") {
      end_term(!is_negated);
      return true;
    }
    if (!names_characters(name)) {
      fail(Code::Unsupported, "the character class \"{}\" is not known", name);
    }
    if (expands_) {
      for (const CharacterRange& range : characters_named(name)) program_.ranges.push_back(range);
    }
    end_term(is_negated);
    return true;
  }

  bool add_ascii_class(std::string_view name, bool is_negated) {
    for (const auto& [known, ends] : kAsciiClasses) {
      if (known != name) continue;
      for (size_t i = 0; i < ends.size(); i += 2) {
        program_.ranges.push_back(
            {static_cast<char32_t>(ends[i]), static_cast<char32_t>(ends[i + 1])});
      }
      end_term(is_negated);
      return true;
    }
    return false;
  }

  void add_range(char32_t first, char32_t last) {
    if (!expands_) return;
    program_.ranges.push_back({first, last});
    end_term(false);
    const char32_t folded = fold_case(first);
    if ((flags_ & kIgnoreCase) != 0 && folded != first) add_range(folded, folded);
  }

  void literal(char32_t character) {
    add_range(character, character);
    consume(false);
  }

  // A term has the ranges that were added since the last, and a set the terms.
  void end_term(bool is_negated) {
    const uint32_t end = program_.ranges.size();
    limit(end, kMostItems);
    program_.terms.push_back({std::exchange(first_range_, end), end, is_negated});
  }

  void consume(bool is_negated) {
    add(Kind::Consume, program_.sets.size());
    const uint32_t end = program_.terms.size();
    program_.sets.push_back(
        {std::exchange(first_term_, end), end, is_negated, (flags_ & kIgnoreCase) != 0});
  }

  std::string_view pattern_;
  std::string_view rest_;
  bool expands_;
  // A "[:" that no ":]" follows is two ordinary characters.
  size_t last_class_end_ = pattern_.rfind(":]");
  size_t dropped_steps_ = 0;  // by a count of 0
  Program program_;
  std::vector<Step>& steps_ = program_.steps;
  unsigned flags_ = 0;
  uint32_t first_range_ = 0;
  uint32_t first_term_ = 0;
};

Regex::Regex(std::string_view pattern) : pattern_(pattern) { Parser(pattern, false).parse(); }

Regex::Regex(Regex&&) noexcept = default;
Regex::~Regex() = default;

void Regex::compile() {
  Program program = Parser(pattern_, true).parse();
  visits_.resize(program.steps.size());
  program_ = std::move(program);
}

unsigned Regex::places_at(std::string_view text, size_t position) {
  const bool is_start = position == 0;
  const bool is_end = position == text.size();
  const char before = is_start ? '\n' : text[position - 1];
  const char after = is_end ? '\n' : text[position];
  return is_start * kTextStart | is_end * kTextEnd | (before == '\n') * kLineStart |
         (after == '\n') * kLineEnd | (is_word(before) != is_word(after) ? kWordEdge : kNoWordEdge);
}

bool Regex::contains(const Term& term, char32_t character) const {
  const CharacterRange* end = program_.ranges.data() + term.end;
  const CharacterRange* found =
      std::partition_point(program_.ranges.data() + term.first, end,
                           [&](const CharacterRange& range) { return range.last < character; });
  return found != end && found->first <= character;
}

bool Regex::contains(const Set& set, char32_t character) const {
  const char32_t lower = set.ignores_case ? fold_case(character) : character;
  const char32_t upper = set.ignores_case ? to_upper(lower) : character;
  for (uint32_t i = set.first; i < set.end; ++i) {
    const Term& term = program_.terms[i];
    const bool is_in = contains(term, character) ||
                       (set.ignores_case && (contains(term, lower) ||
                                             (fold_case(upper) == lower && contains(term, upper))));
    if (is_in != term.is_negated) return !set.is_negated;
  }
  return set.is_negated;
}

// Takes every step that is open to the thread here, and that no other has taken. Those that consume
// the character wait for the next round. Returns whether the thread came to the pattern's start.
bool Regex::advance(Thread thread, unsigned places, char32_t character) {
  bool is_accepted = false;
  pending_.clear();
  pending_.push_back(thread.step);
  while (!pending_.empty()) {
    const uint32_t at = pending_.back();
    pending_.pop_back();
    if (std::exchange(visits_[at], round_) == round_) continue;
    const auto [kind, argument] = program_.steps[at];
    if (kind == Step::Kind::Accept) {
      is_accepted = true;
    } else if (kind == Step::Kind::Consume) {
      if (character != kNoCharacter && contains(program_.sets[argument], character)) {
        waiting_.push_back({at + 1, thread.end});
      }
    } else if (kind == Step::Kind::Assert) {
      if ((places & argument) != 0) pending_.push_back(at + 1);
    } else {
      pending_.push_back(at + argument);
      if (kind == Step::Kind::Fork) pending_.push_back(at + 1);
    }
  }
  return is_accepted;
}

// Threads stay in the order of their ends, so of two that meet, the longer match goes on.
std::vector<Regex::Start> Regex::scan(std::string_view text, bool may_end_anywhere) {
  if (program_.steps.empty()) compile();
  std::vector<Start> starts;
  starts.reserve(text.size() + 1);
  for (std::string_view rest = text;; take_character(rest)) {
    starts.push_back({static_cast<uint32_t>(text.size() - rest.size())});
    if (rest.empty()) break;
  }
  waiting_.clear();
  for (uint32_t at = starts.size(); at-- > 0;) {
    if (may_end_anywhere || at + 1 == starts.size()) waiting_.push_back({0, at});
    if (waiting_.empty()) break;
    running_.swap(waiting_);
    waiting_.clear();
    ++round_;
    const unsigned places = places_at(text, starts[at].offset);
    char32_t character = kNoCharacter;
    if (at > 0) {
      std::string_view rest = text.substr(starts[at - 1].offset);
      character = take_character(rest);
    }
    for (const Thread thread : running_) {
      if (advance(thread, places, character)) starts[at].length = thread.end - at;
    }
  }
  return starts;
}

bool Regex::matches_whole(std::string_view text) { return scan(text, false)[0].length >= 0; }

}  // namespace onnxlet
