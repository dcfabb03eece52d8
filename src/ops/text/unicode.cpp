#include "ops/text/unicode.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cwctype>

namespace onnxlet {
namespace {

// Each name ends with a space. A run is the index of a name, and then its length as a varint.
#include "ops/text/unicode_tables.inc"

class Runs {
 public:
  explicit Runs(const uint8_t* bytes) : next_(bytes) {}

  // The index of the character's name. Characters must be asked for in order.
  unsigned at(char32_t character) {
    if (character < end_) return index_;
    index_ = *next_++;
    unsigned shift = 0;
    do {
      end_ += (*next_ & 127) << shift;
      shift += 7;
    } while (*next_++ >= 128);
    return index_;
  }
  char32_t end() const { return end_; }

 private:
  const uint8_t* next_;
  unsigned index_ = 0;
  char32_t end_ = 0;
};

// One bit for each name that is this one or, for a single letter, starts with it. The first name
// stands for characters without the property, and is never chosen.
uint32_t choose(std::string_view names, std::string_view name) {
  uint32_t chosen = 0;
  for (uint32_t bit = 1; !names.empty(); bit <<= 1) {
    const size_t length = names.find(' ');
    if (names.substr(0, length == 2 && name.size() == 1 ? 1 : length) == name) chosen |= bit;
    names.remove_prefix(length + 1);
  }
  return chosen & ~1U;
}

void append(std::string& text, char32_t character) {
  const int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
  text += static_cast<char>((more > 0 ? 0xff80 >> more : 0) | character >> 6 * more);
  for (int i = more; i-- > 0;) text += static_cast<char>(0x80 | (character >> 6 * i & 63));
}

}  // namespace

char32_t take_character(std::string_view& text) {
  const uint8_t lead = text[0];
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  const size_t more = std::countl_one(lead) - 1;
  if (more == 0 || more > 3 || more > text.size()) return kReplacement;
  char32_t character = lead & 63 >> more;
  for (size_t i = 0; i < more; ++i) {
    if ((text[i] & 0xc0) != 0x80) return kReplacement;
    character = character << 6 | (text[i] & 63);
  }
  constexpr char32_t kLeast[] = {0x80, 0x800, 0x10000};
  if (character < kLeast[more - 1] || character > kLastCharacter) return kReplacement;
  text.remove_prefix(more);
  return character;
}

bool is_space(char32_t character) {
  constexpr std::u16string_view kOthers = u"\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000";
  return (character >= '\t' && character <= '\r') || (character >= 0x1c && character <= ' ') ||
         (character >= 0x2000 && character <= 0x200a) || std::ranges::count(kOthers, character) > 0;
}

char32_t to_lower(char32_t character) { return std::towlower(character); }

// musl has a capital for ß, but Unicode does not map to it.
char32_t to_upper(char32_t character) {
  return character == U'ß' ? character : std::towupper(character);
}

char32_t fold_case(char32_t character) {
  const bool is_turkish = character == U'İ' || character == U'ı';
  return is_turkish ? character : to_lower(to_upper(character));
}

std::string change_case(std::string_view text, char32_t (*change)(char32_t)) {
  std::string changed;
  while (!text.empty()) {
    const char* start = text.data();
    const char32_t character = take_character(text);
    if (character == kReplacement) {
      changed.append(start, text.data() - start);
    } else {
      append(changed, change(character));
    }
  }
  return changed;
}

bool names_characters(std::string_view name) {
  return choose(kCategoryNames, name) != 0 || choose(kScriptNames, name) != 0;
}

std::vector<CharacterRange> characters_named(std::string_view name) {
  const uint32_t wanted_categories = choose(kCategoryNames, name);
  const uint32_t wanted_scripts = choose(kScriptNames, name);
  Runs categories(kCategoryRuns);
  Runs scripts(kScriptRuns);
  std::vector<CharacterRange> ranges;
  for (char32_t first = 0, end = 0; first <= kLastCharacter; first = end) {
    const unsigned category = categories.at(first);
    const unsigned script = scripts.at(first);
    end = std::min(categories.end(), scripts.end());
    // The runs of scripts pass over unassigned characters.
    if (category == 0) continue;
    if (((wanted_categories >> category | wanted_scripts >> script) & 1) == 0) continue;
    if (ranges.empty() || ranges.back().last + 1 != first) ranges.push_back({first, first});
    ranges.back().last = end - 1;
  }
  return ranges;
}

}  // namespace onnxlet
