#include "runtime/profile.h"

#include <algorithm>
#include <chrono>

#include "core/elements.h"

namespace onnxlet {

void Range::add(const Value& value) {
  for (const Tensor& part : value.parts()) add(part);
  if (!value.is_tensor() || !value.parts().empty() || value.header().type() == DType::String)
    return;
  // A copy leaves its reserve, so that the value itself can stay there.
  const Tensor tensor = Value(value).tensor();
  const DType type = part_of(tensor.type());
  const size_t count = tensor.size() * (type == tensor.type() ? 1 : 2);
  const std::byte* data = tensor.raw();
  const float* floats = type == DType::Float32 ? tensor.buffer().data<float>() : nullptr;
  Range range = *this;
  for (size_t i = 0; i < count; ++i) {
    const double number = floats ? floats[i] : load_double(type, data, i);
    if (number >= range.least && number <= range.most) continue;
    if (std::isfinite(number)) {
      range.least = std::min(range.least, number);
      range.most = std::max(range.most, number);
    } else {
      ++(std::isnan(number) ? range.nans : range.infinities);
    }
  }
  *this = range;
}

double now_ms() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::milli>(now).count();
}

}  // namespace onnxlet
