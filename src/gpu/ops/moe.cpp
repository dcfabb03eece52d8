// MoE and QMoE. Between routing and mixing, there is a row for each token and each of its experts.
// The host never learns which those are.
#include "gpu/kernel.h"
#include "gpu/ops/coded_product.h"
#include "gpu/ops/formula.h"
#include "ops/linear/moe_description.h"

namespace onnxlet::gpu {
namespace {

using enum ExpertLayer::Part;

// Sorting rows into teams pays once an expert has more than this many on average.
constexpr size_t kMostSingleRows = 8;
// The sorting workgroup has a counter for each.
constexpr size_t kMostSortedExperts = 1024;

class MoE final : public Described<MoEDescription> {
 public:
  using Described::Described;

  void encode(EncodeCall& call) override {
    call.method = "moe";
    Routes routes{rows_of(call, DType::Int32, 1), {}, chosen_};
    const DeviceTensor shares = rows_of(call, DType::Float32, 1);
    route(call, routes.matrices, shares);
    if (experts() <= kMostSortedExperts && rows() > kMostSingleRows * experts()) {
      routes.teams = form_teams(call, routes.matrices);
    }

    const bool is_gated = gating_ != Gating::None;
    DeviceTensor x = call.input(kTokens);
    x = project(call, layers_[0], x, routes, is_gated ? Activation{} : activation_);
    if (is_gated) x = gate(call, x);
    routes.repeats = 1;
    x = project(call, layers_[1], x, routes, {});

    const DeviceTensor y = call.output();
    Dispatch(call, "moe_mix")
        .read("x", x)
        .read("shares", shares)
        .write("y", y)
        .set("width", layers_[1].columns)
        .set("chosen", chosen_)
        .set("normalizes", normalizes_)
        .each(y.size());
  }

 private:
  size_t experts() const { return layers_[0].experts; }
  size_t rows() const { return tokens_ * chosen_; }

  DeviceTensor rows_of(EncodeCall& call, DType type, size_t width) const {
    return call.temporary(type, {static_cast<int64_t>(rows()), static_cast<int64_t>(width)});
  }

  void route(EncodeCall& call, const DeviceTensor& routes, const DeviceTensor& shares) const {
    Dispatch dispatch(call, "moe_route");
    if (call.has(kShares)) dispatch.read("given_shares", call.input(kShares));
    dispatch.read("scores", call.input(kScores))
        .write("routes", routes)
        .write("shares", shares)
        .set("experts", experts())
        .set("chosen", chosen_)
        .each(tokens_ * experts());
  }

  DeviceTensor form_teams(EncodeCall& call, const DeviceTensor& routes) const {
    constexpr size_t kSize = Routes::kTeamRows;
    // At worst, the last team of each expert has one row.
    const size_t most = (rows() + experts() * (kSize - 1)) / kSize;
    DeviceTensor teams = call.temporary(DType::Int32, {static_cast<int64_t>(most), kSize});
    Dispatch(call, "moe_teams")
        .read("routes", routes)
        .write("teams", teams)
        .set("rows", rows())
        .set("experts", experts())
        .set("places", teams.size())
        .define("MOST_EXPERTS", kMostSortedExperts)
        .define("TEAM_ROWS", kSize)
        .groups(1, 256);
    return teams;
  }

  DeviceTensor project(EncodeCall& call, const ExpertLayer& layer, const DeviceTensor& x,
                       const Routes& routes, const Activation& activation) const {
    const auto part = [&](size_t which) -> std::optional<DeviceTensor> {
      if (!call.has(layer.inputs[which])) return {};
      return call.input(layer.inputs[which]);
    };
    const bool has_blocks = layer.block_size > 0;
    CodedWeights weights{call.input(layer.inputs[kWeights]), layer.depth, layer.columns, layer.bits,
                         has_blocks ? layer.block_size : ExpertLayer::kMostDepth};
    weights.scales = part(kScales);
    weights.zero_points = part(kZeroPoints);
    if (weights.zero_points) {
      const Shape steps = weights.zero_points->shape.strides();
      const size_t per_byte = 8 / layer.bits;
      weights.zero_point_steps[0] = static_cast<size_t>(steps[0]) * per_byte;
      // Without blocks, columns share bytes.
      weights.zero_point_steps[1] = has_blocks ? static_cast<size_t>(steps[1]) * per_byte : 1;
    }
    Epilogue epilogue{rows_of(call, DType::Float32, layer.columns)};
    epilogue.bias = part(kBias);
    epilogue.activation = activation;
    multiply_coded(call, rows(), x, weights, epilogue, &routes);
    return epilogue.y;
  }

  DeviceTensor gate(EncodeCall& call, const DeviceTensor& x) const {
    const size_t width = layers_[1].depth;
    const bool is_interleaved = gating_ == Gating::Interleaved;
    DeviceTensor y = rows_of(call, DType::Float32, width);
    Dispatch(call, "moe_gate")
        .read("x", x)
        .write("y", y)
        .set("width", width)
        .set("gate_step", is_interleaved ? 2 : 1)
        .set("distance", is_interleaved ? 1 : width)
        .set("alpha", activation_.alpha)
        .set("limit", limit_)
        .set("offset", offset_)
        .define("ACTIVATION", wgsl_name(as_unary(activation_).kind))
        .each(y.size());
    return y;
  }
};

constexpr KernelRow kRows[] = {
    {"com.microsoft.MoE", kReals, make_kernel<MoE, false>, 0, Weight::Heavy, Halves::None,
     kWeightsAt<2, 4>},
    {"com.microsoft.QMoE", kReals | types(DType::Uint8), make_kernel<MoE, true>, 0, Weight::Heavy,
     Halves::None, kWeightsAt<3, 6>},
};

}  // namespace

KernelRows moe_kernels() { return kRows; }

}  // namespace onnxlet::gpu
