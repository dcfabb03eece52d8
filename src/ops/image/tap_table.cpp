#include "ops/image/tap_table.h"

#include <algorithm>
#include <cmath>

namespace onnxlet {

void AxisTaps::add(double place, double weight) {
  const bool is_inside = place >= 0 && place < static_cast<double>(length);
  places[count] = is_inside ? static_cast<size_t>(place) : 0;
  weights[count++] = is_inside ? weight : 0;
}

TapTable::TapTable(size_t length) : filter_{length, length} {}

TapTable::TapTable(DType type, size_t inputs, size_t outputs, double taps) {
  constexpr int64_t kMostEntries = 1 << 27;
  taps = std::max(2 * std::ceil(taps / 2), 2.0);
  if (!(taps * static_cast<double>(outputs) <= kMostEntries)) {
    fail(Code::Limit, "{} samples for each of {} outputs are past the limit of {} in all", taps,
         outputs, kMostEntries);
  }
  const Shape shape{static_cast<int64_t>(taps), static_cast<int64_t>(outputs)};
  places_ = Tensor::zeros(DType::Int32, shape);
  weights_ = Tensor::zeros(type, shape);
  filter_ = {inputs, outputs, static_cast<size_t>(taps), places_.data<int32_t>(),
             type == DType::Float32 ? weights_.data<float>() : nullptr};
}

void TapTable::set(size_t output, size_t tap, size_t place, double weight) {
  const size_t entry = tap * filter_.outputs + output;
  places_.buffer().data<int32_t>()[entry] = static_cast<int32_t>(place);
  if (filter_.weights) {
    weights_.buffer().data<float>()[entry] = static_cast<float>(weight);
  } else {
    weights_.buffer().data<double>()[entry] = weight;
  }
}

size_t TapTable::set_sample(size_t output, size_t tap, std::span<const AxisTaps> axes,
                            double factor, size_t place) {
  const AxisTaps& axis = axes.front();
  for (size_t i = 0; i < axis.count; ++i) {
    const size_t next = place * axis.length + axis.places[i];
    if (axes.size() == 1) {
      set(output, tap++, next, factor * axis.weights[i]);
    } else {
      tap = set_sample(output, tap, axes.subspan(1), factor * axis.weights[i], next);
    }
  }
  return tap;
}

void TapTable::set_grid(GridAxis rows, GridAxis columns, const float* grid) {
  bilinear_taps(rows, columns, grid, filter_.outputs, places_.data<int32_t>(),
                weights_.data<float>());
}

size_t TapTable::place(size_t output, size_t tap) const {
  return filter_.places[tap * filter_.outputs + output];
}

double TapTable::weight(size_t output, size_t tap) const {
  return load_double(weights_.type(), weights_.raw(), tap * filter_.outputs + output);
}

void TapTable::apply(size_t outer, size_t inner, const std::byte* source, std::byte* target,
                     Workspace& workspace) const {
  if (filter_.weights) {
    resample(outer, {}, filter_, inner, reinterpret_cast<const float*>(source),
             reinterpret_cast<float*>(target), workspace);
    return;
  }
  const auto* from = reinterpret_cast<const double*>(source);
  auto* to = reinterpret_cast<double*>(target);
  for (size_t block = 0; block < outer; ++block, from += filter_.inputs * inner) {
    for (size_t i = 0; i < filter_.outputs * inner; ++i) {
      double sum = 0;
      for (size_t tap = 0; tap < filter_.taps; ++tap) {
        const double share = weight(i / inner, tap);
        if (share != 0) sum += share * from[place(i / inner, tap) * inner + i % inner];
      }
      *to++ = sum;
    }
  }
}

}  // namespace onnxlet
