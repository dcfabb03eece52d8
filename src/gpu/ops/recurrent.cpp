// RNN, GRU and LSTM: one product for the inputs of all steps, and then the steps.
#include <algorithm>
#include <bit>

#include "gpu/kernel.h"
#include "gpu/ops/product.h"
#include "ops/recurrent/recurrent_description.h"

namespace onnxlet::gpu {
namespace {

constexpr size_t kThreads = 256;
// A layer with more hidden units than threads is spread over workgroups of this many units. Those
// cannot wait for each other, so each turn is then a dispatch.
constexpr size_t kSpreadUnits = 16;
// The rounds of a thread's loops in one dispatch. GPUs stop a shader that runs for long.
constexpr size_t kMostRounds = 1 << 15;
// As in shaders/recurrent_state.wgsl.
constexpr size_t kStateFields = 17;

class RecurrentLayer final : public Described<RecurrentDescription> {
 public:
  RecurrentLayer(NodeReader& node, Cell cell) : Described(node, cell, node.opset()) {}

  // Neighbouring threads take neighbouring units.
  Shape axis_order(size_t input, size_t rank) const override {
    return input == kR && rank == 3 ? Shape{0, 2, 1} : Shape{};
  }

  void encode(EncodeCall& call) override {
    if (call.shape(kX).count() == 0) decline("its input is empty");
    const DeviceTensor state = start(call);
    const DeviceTensor projected = project(call);
    const bool is_spread = hidden_ > kThreads;
    const size_t units = is_spread ? kSpreadUnits : std::bit_ceil(std::max(hidden_, kSpreadUnits));
    const size_t slices = kThreads / units;
    // Unless it resets last, a GRU needs all of its reset gate before it can multiply again.
    const bool has_two_turns = cell_ == Cell::Gru && !resets_last_;
    const size_t turns = steps_ * (has_two_turns ? 2 : 1);
    const size_t at_once = is_spread ? 1 : kMostRounds / (hidden_ / slices + slices + 4);
    for (size_t first = 0; first < turns; first += at_once) {
      Dispatch dispatch(call, "recurrent");
      set_sizes(dispatch);
      set_functions(dispatch);
      if (wants_y_) dispatch.write("y", call.output());
      if (call.output_count() > 1) dispatch.write("last_h", call.output(1));
      if (call.output_count() > 2) dispatch.write("last_c", call.output(2));
      dispatch.read("projected", projected)
          .read("r", call.input(kR))
          .write("state", state)
          .define(cell_ == Cell::Lstm  ? "LSTM"
                  : cell_ == Cell::Gru ? "GRU"
                                       : "RNN",
                  1)
          .define("TWO_TURNS", has_two_turns)
          .set("units", units)
          .set("first_turn", first)
          .set("end_turn", std::min(first + at_once, turns))
          .set("is_reversed", is_reversed_)
          .set("couples_gates", couples_gates_)
          .set("has_peepholes", call.has(kPeepholes))
          .groups(directions_ * batch_ * divide_up(hidden_, units), kThreads);
    }
    call.method = is_spread ? "recurrent by steps" : "recurrent";
  }

 private:
  void set_sizes(Dispatch& dispatch) const {
    dispatch.set("steps", steps_)
        .set("batch", batch_)
        .set("hidden", hidden_)
        .set("gates", gates())
        .set("directions", directions_)
        .set("is_batch_first", is_batch_first_)
        .define("FIELDS", kStateFields);
  }

  void set_functions(Dispatch& dispatch) const {
    Shape kinds;
    Shape alphas;
    Shape betas;
    for (const RecurrentActivation& function : functions_) {
      kinds.push_back(static_cast<int64_t>(function.kind));
      alphas.push_back(std::bit_cast<uint32_t>(function.alpha));
      betas.push_back(std::bit_cast<uint32_t>(function.beta));
    }
    const auto is_rare = [](const RecurrentActivation& function) {
      return function.kind > RecurrentActivation::Kind::Sigmoid;
    };
    dispatch.set_list("function_kind", kinds)
        .set_list("function_alpha", alphas)
        .set_list("function_beta", betas)
        .set("functions", function_count())
        .set("limit", clip_)
        .define("RARE", std::ranges::any_of(functions_, is_rare));
  }

  // The optional inputs are gathered in the state, since the steps could not bind them all.
  DeviceTensor start(EncodeCall& call) const {
    const size_t count = directions_ * batch_ * hidden_;
    DeviceTensor state =
        call.temporary(DType::Float32, {kStateFields, static_cast<int64_t>(count)});
    Dispatch dispatch(call, "recurrent_start");
    set_sizes(dispatch);
    const char* const names[] = {"bias", "lengths", "first_h", "first_c", "peepholes"};
    for (size_t input = kBias; input <= kPeepholes; ++input) {
      if (call.has(input)) dispatch.read(names[input - kBias], call.input(input));
    }
    if (const Tensor* lengths = call.on_host(kLengths)) {
      check_lengths(*lengths);
    } else if (call.has(kLengths)) {
      dispatch.write_atomically("faults", call.fault_report(kBadLength));
    }
    dispatch.write("state", state).each(count);
    return state;
  }

  // A row for each of X's, with the gates of both directions.
  DeviceTensor project(EncodeCall& call) const {
    const DeviceTensor x = call.input(kX);
    const ProductSizes sizes{steps_ * batch_, x.dim(2), directions_ * gates() * hidden_};
    const Shape shape{static_cast<int64_t>(sizes.rows), static_cast<int64_t>(sizes.columns)};
    const Epilogue epilogue{call.temporary(DType::Float32, shape)};
    multiply(call, sizes, {x}, {call.input(kW), true}, epilogue);
    return epilogue.y;
  }
};

using enum RecurrentDescription::Cell;

constexpr TypeSet kTypes = kReals | types(DType::Int32);

constexpr KernelRow kRows[] = {
    {"GRU", kTypes, make_kernel<RecurrentLayer, Gru>, 0, Weight::Heavy},
    {"LSTM", kTypes, make_kernel<RecurrentLayer, Lstm>, 0, Weight::Heavy},
    {"RNN", kTypes, make_kernel<RecurrentLayer, Rnn>, 0, Weight::Heavy},
};

}  // namespace

KernelRows recurrent_kernels() { return kRows; }

}  // namespace onnxlet::gpu
