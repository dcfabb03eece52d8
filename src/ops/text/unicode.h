// UTF-8, letter case and the properties of characters.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace onnxlet {

inline constexpr char32_t kLastCharacter = 0x10ffff;
inline constexpr char32_t kReplacement = 0xfffd;

// Takes the first character off a text that is not empty. A malformed byte reads as kReplacement.
char32_t take_character(std::string_view& text);

// As Python's str.isspace.
bool is_space(char32_t character);

// One character for one, whatever the language. Characters that differ in case alone fold alike.
char32_t to_lower(char32_t character);
char32_t to_upper(char32_t character);
char32_t fold_case(char32_t character);

// Applies one of those to each character. Malformed bytes stay.
std::string change_case(std::string_view text, char32_t (*change)(char32_t));

struct CharacterRange {
  char32_t first;
  char32_t last;
};

// Whether this is a known general category ("L", "Lu") or script ("Greek").
bool names_characters(std::string_view name);

// The characters of one of those, in order.
std::vector<CharacterRange> characters_named(std::string_view name);

}  // namespace onnxlet
