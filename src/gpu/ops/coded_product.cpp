#include "gpu/ops/coded_product.h"

#include <bit>
#include <tuple>

namespace onnxlet::gpu {
namespace {

// Up to here, reading the codes once for each row costs less than a tile's idle rows.
constexpr size_t kMostSingleRows = 8;
// In shaders/coded_row.wgsl, 32 threads share each four columns.
constexpr size_t kRowThreads = 64;
constexpr size_t kRowColumns = kRowThreads / 32 * 4;

// Bytes as the codes that they hold. Floats stay what they are.
DeviceTensor unpacked(DeviceTensor tensor, size_t bits) {
  if (tensor.type == DType::Uint8 && bits < 8)
    tensor.type = bits == 2 ? DType::Uint2 : DType::Uint4;
  return tensor;
}

}  // namespace

void CodedWeights::set_in(Dispatch& dispatch) const {
  const size_t piece = bits > 0 ? 32 / bits : 4;
  const bool is_aligned = depth_step == 1 && column_step % piece == 0 && !block_indices;
  if (bits > 0 && !is_aligned && codes.size() > INT32_MAX / (8 / bits)) {
    decline("it has more weights than its shader counts");
  }
  dispatch.read("codes", unpacked(codes, bits), four_if(bits == 0 && is_aligned))
      .set4("steps", column_step, depth_step, column_step / piece)
      .define("BITS", static_cast<int64_t>(bits))
      .define("WORDS", bits > 0 && is_aligned)
      .define("VECTORS", bits == 0 && is_aligned);
  if (!scales) return;
  dispatch.read("scales", *scales)
      .set("blocks", divide_up(depth, block_size))
      .set("block_shift", std::countr_zero(block_size));
  if (zero_points) {
    dispatch.read("zero_points", unpacked(*zero_points, bits))
        .set4("zero_point_steps", zero_point_steps[0], zero_point_steps[1]);
  }
  if (block_indices) dispatch.read("block_indices", *block_indices);
  if (!codebook) return;
  std::vector<int64_t> numbers;
  for (const float number : *codebook) numbers.push_back(std::bit_cast<uint32_t>(number));
  dispatch.set_list("codebook", numbers, numbers.size()).define("CODEBOOK", 1);
}

// Tiles would each repeat the norm, which for many rows is worth a dispatch.
bool can_normalize(size_t rows, const CodedWeights& weights) {
  return rows <= kMostSingleRows && weights.depth > 0 && weights.depth % 4 == 0;
}

bool can_make_gate(size_t rows, const CodedWeights& weights, const CodedWeights& of_gate) {
  const auto form = [](const CodedWeights& w) {
    return std::tuple(w.depth, w.columns, w.bits, w.block_size, w.zero_points.has_value());
  };
  return rows <= kMostSingleRows && !weights.zero_points && form(weights) == form(of_gate);
}

void multiply_coded(EncodeCall& call, size_t rows, const DeviceTensor& a,
                    const CodedWeights& weights, const Epilogue& epilogue, const Routes* routes,
                    const Neighbours& neighbours) {
  const bool is_tiled = routes ? routes->teams.has_value() : rows > kMostSingleRows;
  const bool is_a_wide = weights.depth % 4 == 0;
  Dispatch dispatch(call, is_tiled ? "coded_tiles" : "coded_row");
  dispatch.read("a", a, four_if(is_a_wide)).define("A_WIDE", is_a_wide);
  weights.set_in(dispatch);
  epilogue.set_in(dispatch, four_if(weights.columns % 4 == 0));
  neighbours.set_in(dispatch, four_if(weights.columns % 4 == 0));
  if (const CodedWeights* gate = neighbours.gate_weights) {
    dispatch.read("gate_codes", unpacked(gate->codes, gate->bits))
        .read("gate_scales", *gate->scales);
  }
  if (routes) dispatch.read("routes", routes->matrices).set("repeats", routes->repeats);
  if (!is_tiled) {
    set_sizes(dispatch, {rows, weights.depth, weights.columns});
    dispatch.groups(rows * divide_up(weights.columns, kRowColumns), kRowThreads);
    return;
  }
  ProductSizes sizes{rows, weights.depth, weights.columns};
  if (routes && routes->teams) {
    dispatch.read("teams", *routes->teams);
    sizes.rows = Routes::kTeamRows;
    sizes.count = routes->teams->dim(0);
  }
  dispatch_tiles(dispatch, sizes);
}

}  // namespace onnxlet::gpu
