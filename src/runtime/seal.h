// Shows that a second load of a model has read the same files as the first.
#pragma once

#include <span>
#include <string>

#include "graph/constant.h"

namespace onnxlet {

// It holds a hash for each place that was read. Two loads need not read the same places.
class Seal {
 public:
  // `earlier` is the text of the first load's seal, or empty. It must outlive this one.
  explicit Seal(std::string_view earlier) : earlier_(earlier) {}

  // Throws if the first load found other bytes at this place.
  void add(const Location& place, std::span<const std::byte> bytes);

  const std::string& text() const { return text_; }

 private:
  std::string_view earlier_;
  std::string text_;
};

}  // namespace onnxlet
