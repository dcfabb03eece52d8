#include "gpu/ops/teams.h"

#include <algorithm>
#include <bit>

namespace onnxlet::gpu {
namespace {

constexpr size_t kThreads = 256;
constexpr size_t kEnoughGroups = 128;
// The loads of one thread: fewer do not repay a larger team, or a second dispatch, and more would
// make its sum lose digits.
constexpr size_t kFewestLoads = 2;
constexpr size_t kFewestLoadsOfPiece = 16;
constexpr size_t kMostLoads = 512;
// Shorter runs leave most of a line of memory unused, unless neighbouring threads take
// neighbouring sets. That many of those then share a workgroup.
constexpr size_t kShortestRun = 8;
constexpr size_t kNeighbours = 16;

}  // namespace

Sets::Sets(const Shape& shape, AxisSet axes) {
  if (shape.count() == 0) decline("its input is empty");
  size_t* const parts[] = {&run, &across, &runs, &outer};
  size_t part = 0;
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1) continue;
    if (has_axis(axes, axis) != (part % 2 == 0)) ++part;
    if (part == std::size(parts)) decline("its axes lie too far apart");
    *parts[part] *= shape[axis];
  }
}

void dispatch_teams(EncodeCall& call, const Sets& sets, const TeamWork& work,
                    FunctionRef<void(Dispatch&)> prepare,
                    FunctionRef<void(Dispatch&)> bind_results) {
  const size_t lanes = work.lanes == Lanes::Four ? 4 : 1;
  const size_t loads = sets.length() / lanes;
  const bool is_interleaved = sets.runs > 1 && sets.run < kShortestRun;
  const size_t neighbours = is_interleaved ? std::bit_floor(std::min(sets.across, kNeighbours)) : 1;
  const size_t team =
      std::min(std::bit_ceil(divide_up(loads, kFewestLoads)), kThreads / neighbours);
  const size_t groups = divide_up(sets.count(), kThreads / team);
  const size_t wanted =
      std::max(std::min(kEnoughGroups / groups, loads / (team * kFewestLoadsOfPiece)),
               divide_up(loads, team * kMostLoads));
  const size_t piece = divide_up(loads, wanted * team) * team;
  const size_t pieces = divide_up(loads, piece);

  const auto run = [&](Dispatch& dispatch, size_t spread) {
    prepare(dispatch);
    dispatch.read("x", call.input(0), work.lanes)
        .define("WIDE", lanes == 4)
        .set("sets", sets.count())
        .set("across", sets.across)
        .set("run", sets.run)
        .set("members", sets.length())
        .set("team", team)
        .set("mate_step", is_interleaved ? kThreads / team : 1)
        .set("piece", piece * lanes)
        .set("pieces", pieces)
        .set("spread", spread)
        .groups(groups * spread, kThreads);
  };
  Dispatch last(call, work.shader);
  if (pieces > 1) {
    const DeviceTensor tallies =
        call.temporary(DType::Uint32, {static_cast<int64_t>(sets.count() * pieces), 4});
    run(Dispatch(call, work.shader).write("new_tallies", tallies, Lanes::Four), pieces);
    last.read("tallies", tallies, Lanes::Four);
  }
  bind_results(last);
  run(last, work.writes_members ? pieces : 1);
}

}  // namespace onnxlet::gpu
