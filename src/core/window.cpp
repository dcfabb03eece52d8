#include "core/window.h"

#include <algorithm>

namespace onnxlet {

WindowAxis::Taps WindowAxis::taps_inside(int32_t index) const {
  const int32_t start = position(index, 0);
  const auto taps_before = [&](int32_t place) {
    return place <= start ? 0 : std::min(kernel, (place - start - 1) / dilation + 1);
  };
  return {taps_before(0), taps_before(input)};
}

bool Window::is_pointwise() const {
  return std::all_of(axes, axes + rank, [](const WindowAxis& axis) { return axis.is_pointwise(); });
}

size_t Window::product(int32_t WindowAxis::* field) const {
  size_t result = 1;
  for (size_t i = 0; i < rank; ++i) result *= axes[i].*field;
  return result;
}

}  // namespace onnxlet
