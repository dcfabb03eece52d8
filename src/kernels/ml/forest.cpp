#include "kernels/ml/forest.h"

#include <algorithm>

namespace onnxlet {
namespace {

void descend(const Forest::Node* nodes, const double* x, uint32_t (&lanes)[Forest::kLanes]) {
  for (uint32_t moved = 1; moved != 0;) {
    moved = 0;
#pragma clang loop unroll(full)
    for (uint32_t& at : lanes) {
      const Forest::Node& node = nodes[at];
      const double value = x[node.feature];
      const uint32_t next = node.next[(value <= node.threshold) + 2 * (value >= node.threshold)];
      moved |= next ^ at;
      at = next;
    }
  }
}

}  // namespace

// All rows pass through a few trees while those are in the cache.
void Forest::vote(const double* x, size_t rows, size_t features, double* scores,
                  size_t targets) const {
  for (size_t first = 0; first < roots.size(); first += kLanes) {
    const size_t count = std::min(kLanes, roots.size() - first);
    for (size_t row = 0; row < rows; ++row) {
      uint32_t lanes[kLanes];
      for (size_t i = 0; i < kLanes; ++i) lanes[i] = roots[first + (i < count ? i : 0)];
      descend(nodes.data(), x + row * features, lanes);
#pragma clang loop unroll(disable)
      for (size_t i = 0; i < count; ++i) {
        const Vote* end = votes.data() + nodes[lanes[i] + 1].first_vote;
        for (const Vote* vote = votes.data() + nodes[lanes[i]].first_vote; vote != end; ++vote) {
          double& score = scores[row * targets + vote->target];
          if (aggregate == Aggregate::Sum) {
            score += vote->weight;
          } else if (!(aggregate == Aggregate::Min ? score < vote->weight : score > vote->weight)) {
            score = vote->weight;
          }
        }
      }
    }
  }
}

}  // namespace onnxlet
