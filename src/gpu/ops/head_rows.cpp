#include "gpu/ops/head_rows.h"

#include <algorithm>
#include <bit>

#include "core/format.h"

namespace onnxlet::gpu {
namespace {

constexpr size_t kMostParts = 3;

using Parts = std::span<const RowsPart>;

// The first part that reads the same fresh tensor, and whose binding this one shares.
size_t source_of(Parts parts, size_t index) {
  size_t first = 0;
  while (parts[first].fresh.tensor.buffer != parts[index].fresh.tensor.buffer) ++first;
  return first;
}

// As when one cache is fed as the keys and as the values. No dispatch may bind a buffer both ways.
bool reads_own_target(Parts parts) {
  return std::ranges::any_of(parts, [&](const RowsPart& reader) {
    return std::ranges::any_of(parts, [&](const RowsPart& writer) {
      return reader.past && reader.past->buffer == writer.target.tensor.buffer;
    });
  });
}

// Returns false if the positions are on the GPU, where the shader has to check them.
bool check_positions(EncodeCall& call, const HeadLayout& layout, const RowsOptions& options) {
  const Rotation& rotation = *options.rotation;
  const Tensor* ids = call.on_host(options.ids_input);
  const KeyExtents& extents = options.extents;
  if (call.has(options.ids_input) && !ids) return false;
  // No valid length leads past the tables if the greatest does not.
  if (!ids && extents.lengths) {
    return std::max<size_t>(extents.most + extents.shift, layout.length) <= rotation.rows;
  }
  const size_t streams = std::max<size_t>(rotation.sections.sizes.size(), 1);
  for (size_t b = 0; b < streams * layout.batches; ++b) {
    for (size_t token = 0; token < layout.length; ++token) {
      rotation.row_of(ids ? ids->data<int64_t>() : nullptr, b, token, extents.common.offset);
    }
  }
  return true;
}

class RowWriter {
 public:
  RowWriter(EncodeCall& call, Parts parts, const RowsOptions& options)
      : call_(call), options_(options) {
    const auto rotated = std::ranges::find(parts, true, &RowsPart::rotates);
    if (rotated == parts.end()) return;
    const Rotation& rotation = *options.rotation;
    tables_.emplace_back("cosines", call.input(rotation.cos_input));
    tables_.emplace_back("sines", call.input(rotation.cos_input + 1));
    if (call.has(options.ids_input)) tables_.emplace_back("ids", call.input(options.ids_input));
    if (!rotation.sections.sizes.empty()) {
      Tensor streams(DType::Int32, {static_cast<int64_t>(rotation.pairs)});
      for (size_t pair = 0; pair < rotation.pairs; ++pair) {
        streams.data<int32_t>()[pair] = static_cast<int32_t>(rotation.sections.stream_of(pair));
      }
      tables_.emplace_back("streams", call.upload(streams));
    }
    if (!check_positions(call, rotated->fresh.layout, options)) {
      faults_ = call.fault_report(Rotation::kBadPosition);
    }
  }

  size_t bindings_for(Parts parts) const {
    size_t count = size_t{options_.bias.has_value()} + options_.extents.lengths.has_value();
    if (any_rotates(parts)) count += tables_.size() + faults_.has_value();
    for (size_t i = 0; i < parts.size(); ++i) {
      count +=
          1 + (source_of(parts, i) == i) + parts[i].past.has_value() + parts[i].norm.has_value();
    }
    return count;
  }

  void write(Parts parts) const {
    const bool is_wide = std::ranges::all_of(parts, [](const RowsPart& part) {
      return part.target.has_vectors(part.fresh.layout.depth);
    });
    const int64_t width = is_wide ? 4 : 1;
    Dispatch dispatch(call_, "head_rows");
    Shape firsts{0};
    for (size_t i = 0; i < parts.size(); ++i) {
      const RowsPart& part = parts[i];
      const size_t source = source_of(parts, i);
      if (source == i) dispatch.read(format("fresh{}", i), part.fresh.tensor);
      dispatch.define(format("FRESH{}", i), format("fresh{}", source))
          .write(format("target{}", i), part.target.tensor, four_if(is_wide));
      if (part.past) dispatch.read(format("past{}", i), *part.past, four_if(is_wide));
      if (part.norm) dispatch.read(format("norm{}", i), *part.norm).define("NORMALIZES", 1);
      Shape written = part.target.layout.dims();
      written[2] -= static_cast<int64_t>(part.first_row);
      firsts.push_back(firsts.back() + static_cast<int64_t>(written.count()) / width);
    }
    set_sizes(dispatch, parts);
    options_.extents.set_in(dispatch);
    if (options_.bias) dispatch.read("bias", *options_.bias);
    if (any_rotates(parts)) set_rotation(dispatch, parts[0].fresh.layout.batches);
    while (firsts.size() <= kMostParts) firsts.push_back(firsts.back());
    dispatch.set_list("first_thread", firsts, kMostParts + 1)
        .set("overwrites", options_.overwrites)
        .define("WIDTH", width)
        .define("SUFFIX", is_wide ? "4" : "")
        .define("LANES", is_wide ? "xyzw" : "x")
        .each(firsts.back());
  }

 private:
  static bool any_rotates(Parts parts) { return std::ranges::any_of(parts, &RowsPart::rotates); }

  static void set_sizes(Dispatch& dispatch, Parts parts) {
    const auto set_each = [&](const char* name, int64_t (*value_of)(const RowsPart&)) {
      Shape values;
      for (const RowsPart& part : parts) values.push_back(value_of(part));
      dispatch.set_list(name, values, kMostParts);
    };
    using Part = const RowsPart&;
    set_each("heads", [](Part part) { return part.target.layout.dims()[1]; });
    set_each("first_row", [](Part part) -> int64_t { return part.first_row; });
    set_each("rows",
             [](Part part) -> int64_t { return part.target.layout.length - part.first_row; });
    set_each("depth", [](Part part) { return part.target.layout.dims()[3]; });
    set_each("fresh_rows", [](Part part) { return part.fresh.layout.dims()[2]; });
    set_each("past_rows", [](Part part) { return part.past ? part.past->shape[2] : 0; });
    set_each("is_cache", [](Part part) -> int64_t { return part.is_cache; });
    set_each("has_norm", [](Part part) -> int64_t { return part.norm.has_value(); });
    set_each("epsilon_bits",
             [](Part part) -> int64_t { return std::bit_cast<int32_t>(part.epsilon); });
    set_each("bias_first", [](Part part) { return part.bias_first; });
    set_each("rotates", [](Part part) -> int64_t { return part.rotates; });
    const auto set_places = [&](const char* name, DeviceHeads RowsPart::* heads) {
      std::vector<int64_t> values;
      for (const RowsPart& part : parts) {
        const HeadLayout& layout = (part.*heads).layout;
        const Heads& steps = layout.strides;
        for (const size_t value : {steps.batch, steps.head, steps.row, layout.offset}) {
          values.push_back(static_cast<int64_t>(value));
        }
      }
      dispatch.set_list(name, values, 4 * kMostParts);
    };
    set_places("fresh_steps", &RowsPart::fresh);
    set_places("target_steps", &RowsPart::target);
  }

  void set_rotation(Dispatch& dispatch, size_t batches) const {
    const Rotation& rotation = *options_.rotation;
    const Shape& steps = rotation.id_strides;
    for (const auto& [name, table] : tables_) dispatch.read(name, table);
    if (faults_) dispatch.write_atomically("faults", *faults_);
    dispatch.set4("id_steps", steps[0], steps[1], steps[0] * static_cast<int64_t>(batches))
        .set("counts_up", rotation.counts_up)
        .set("wraps", rotation.wraps)
        .set("pairs", rotation.pairs)
        .set("is_interleaved", rotation.is_interleaved)
        .set("table_rows", rotation.rows)
        .set("table_columns", call_.shape(rotation.cos_input).back())
        .set("table_scale", rotation.sections.scale);
  }

  EncodeCall& call_;
  const RowsOptions& options_;
  std::vector<std::pair<const char*, DeviceTensor>> tables_;  // of the rotation, by their names
  std::optional<DeviceTensor> faults_;
};

}  // namespace

void RowsPart::extend(EncodeCall& call, size_t past_input, size_t present, DType type,
                      size_t length, const KeyExtents& extents) {
  Shape dims = fresh.layout.dims();
  dims[2] = static_cast<int64_t>(length);
  const Value* old = call.has(past_input) ? &call.value(past_input) : nullptr;
  const size_t old_length = old ? old->header().dim(2) : 0;
  if (old) type = old->header().type();
  Shape room = dims;
  // Less than on the CPU, since a GPU copies faster and has less memory.
  room[2] += std::max<int64_t>(room[2] / 8, 64);
  const size_t row_bytes = dims[3] * size_of(type);
  // The host copies whole words when it closes a cache up.
  const bool is_growing =
      old && old->is_resident() && present < call.output_count() && old_length < length &&
      row_bytes % 4 == 0 &&
      uint64_t{room.count(0, 2)} * room[2] * row_bytes <= call.limits().buffer_bytes;
  if (old && old->header().size() > 0) past = call.cache_input(past_input);

  if (is_growing && past && past->buffer->used == old_length * row_bytes &&
      past->dim(2) >= length && !extents.lengths &&
      std::cmp_equal(extents.common.offset, old_length)) {
    target.tensor = *past;
    // Any buffer stands in for the past, which is not read, so that the program stays the same.
    past->buffer = fresh.tensor.buffer;
    first_row = old_length;
  } else {
    target.tensor = call.temporary(type, is_growing ? room : dims);
  }
  target.layout = HeadLayout(target.tensor.shape, 0);
  target.layout.length = length;
  is_cache = true;
  if (is_growing) {
    Remote& buffer = *target.tensor.buffer;
    buffer.heads = dims.count(0, 2);
    buffer.pitch = target.tensor.dim(2) * row_bytes;
    buffer.used = length * row_bytes;
  }
  call.set_output(present, to_value(target.tensor.reshaped(dims)));
}

void write_rows(EncodeCall& call, Parts parts, const RowsOptions& options) {
  const RowWriter writer(call, parts, options);
  while (!parts.empty()) {
    size_t count = parts.size();
    while (count > 1 && (writer.bindings_for(parts.first(count)) > call.limits().bindings ||
                         reads_own_target(parts.first(count)))) {
      --count;
    }
    writer.write(parts.first(count));
    parts = parts.subspan(count);
  }
}

}  // namespace onnxlet::gpu
