#include "core/sort.h"

#include <algorithm>
#include <numeric>

namespace onnxlet {

std::vector<uint32_t> sorted_order(size_t count, Precedes precedes) {
  std::vector<uint32_t> order(count);
  std::vector<uint32_t> merged(count);
  std::iota(order.begin(), order.end(), 0);
  for (size_t width = 1; width < count; width *= 2) {
    for (size_t next = 0; next < count;) {
      const size_t middle = std::min(next + width, count);
      const size_t end = std::min(middle + width, count);
      for (size_t left = next, right = middle; next < end; ++next) {
        const bool takes_right =
            left == middle || (right < end && precedes(order[right], order[left]));
        merged[next] = order[takes_right ? right++ : left++];
      }
    }
    order.swap(merged);
  }
  return order;
}

}  // namespace onnxlet
