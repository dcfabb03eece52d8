#include "kernels/gemm/wide_tile.h"

#include <algorithm>
#include <chrono>

#include "kernels/gemm/microkernel.h"

namespace onnxlet {
namespace {

// The first probe makes the engine optimize the wide tile, and a later one sees the outcome. That
// can take seconds while the engine compiles other code. Each probe comes after twice the work of
// the last, and takes about a hundredth of its time at most.
constexpr uint64_t kFirstProbeWork = 1'000'000'000;
constexpr int kProbes = 10;
constexpr double kLeastGain = 1.1;

// What is known of the engine. Only its main thread writes this, while no task runs.
struct {
  uint64_t work = 0;
  int probes = 0;
  bool is_wide = false;
} engine;

// How many tiles' worth are done in half a millisecond, which a page's coarse clock can measure.
double rate_of(bool is_wide) {
  using Clock = std::chrono::steady_clock;
  constexpr size_t kDepth = 128;
  constexpr size_t kColumns = 2 * kPanelWidth;
  constexpr size_t kRepeats = 16;
  // A clock that stands still, as some hosts' do while code runs, must not keep this going.
  constexpr size_t kMostRounds = 256;
  const float zeros[kDepth * kColumns] = {};
  float results[kTileRows * kColumns];
  const float* starts[kTileRows];
  std::ranges::fill(starts, zeros);
  const auto start = Clock::now();
  size_t rounds = 0;
  Clock::duration elapsed{};
  for (; rounds < kMostRounds && elapsed < std::chrono::microseconds(500); ++rounds) {
    ROLLED for (size_t i = 0; i < kRepeats; ++i) {
      multiply_tiles(kTileRows, {starts, 1, kDepth}, {zeros, kDepth, kColumns}, {results, kColumns},
                     {}, is_wide);
    }
    elapsed = Clock::now() - start;
  }
  return static_cast<double>(rounds) / static_cast<double>(elapsed.count() + 1);
}

}  // namespace

bool uses_wide_tile() { return kHasWideTile && engine.is_wide; }

void note_product(uint64_t work) {
  if (!kHasWideTile || engine.is_wide || engine.probes == kProbes) return;
  engine.work += work;
  if (engine.work < kFirstProbeWork << engine.probes) return;
  ++engine.probes;
  // A pause of the thread can make either look slow, so the wide one must win every time.
  for (int round = 0; round < 3; ++round) {
    if (!(rate_of(true) > kLeastGain * rate_of(false))) return;
  }
  engine.is_wide = true;
}

}  // namespace onnxlet
