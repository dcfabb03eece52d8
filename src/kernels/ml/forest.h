// Decision trees, in a form that is walked without branches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace onnxlet {

struct Forest {
  // How a feature compares with a threshold: bit 0 says <=, and bit 1 says >=.
  enum Outcome : uint8_t { kMissing, kBelow, kAbove, kEqual };
  enum class Aggregate : uint8_t { Sum, Min, Max };

  // Trees are walked this many at a time, so that the loads of one overlap those of the others.
  static constexpr size_t kLanes = 8;

  // A leaf leads to itself. Its votes end where those of the next node begin.
  struct Node {
    double threshold = 0;
    uint32_t feature = 0;
    uint32_t first_vote = 0;
    uint32_t next[4] = {};  // by Outcome
  };
  struct Vote {
    double weight;
    uint32_t target;
  };

  // Adds each row's votes to its scores, tree by tree. Min and Max take a NaN for no vote yet.
  void vote(const double* x, size_t rows, size_t features, double* scores, size_t targets) const;

  std::vector<Node> nodes;  // without cycles, and with one more that only ends the votes
  std::vector<Vote> votes;
  std::vector<uint32_t> roots;
  Aggregate aggregate = Aggregate::Sum;
};

}  // namespace onnxlet
