#include "onnx/tensors.h"

#include <charconv>
#include <cstring>

#include "core/elements.h"
#include "core/error.h"
#include "onnx/bools.h"

namespace onnxlet {
namespace {

// What all sparse tensors of a model may come to when they are dense.
constexpr uint64_t kMaxSparseBytes = 256 << 20;

uint64_t parse_size(const onnx::StringStringEntryProto& entry) {
  const std::string& text = entry.value();
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  require(error == std::errc() && end == text.data() + text.size() && value < uint64_t{1} << 53,
          "its external data has the {} \"{}\"", entry.key(), text);
  return value;
}

void require_size(uint64_t found, uint64_t needed, const char* unit, const Tensor& tensor) {
  require(found == needed, "it has {} {} of data, but {} {} needs {}", found, unit, tensor.type(),
          tensor.shape(), needed);
}

Location locate(const onnx::TensorProto& proto, const Tensor& placeholder) {
  require(placeholder.type() != DType::String, "strings cannot be external data");
  Location location;
  bool is_in_model = false;
  for (const auto& entry : proto.external_data()) {
    if (entry.key() == "location") location.file = entry.value();
    if (entry.key() == "self") is_in_model = true;
    if (entry.key() == "offset") location.offset = parse_size(entry);
    if (entry.key() == "length") {
      require_size(parse_size(entry), byte_size(placeholder.type(), placeholder.size()), "bytes",
                   placeholder);
    }
  }
  require(is_in_model || !location.file.empty(), "its external data names no file");
  return location;
}

Tensor from_bytes(const void* data, size_t bytes, const Tensor& like) {
  require_size(bytes, byte_size(like.type(), like.size()), "bytes", like);
  return Tensor::copy_of(like.type(), like.shape(), data);
}

// Types narrower than their field keep one value in each entry, but those of 4 and 2 bits a byte.
template <class Entry>
Tensor from_entries(const google::protobuf::RepeatedField<Entry>& entries, const Tensor& like) {
  const bool has_bytes = bits_of(like.type()) <= 4;
  const size_t count = has_bytes ? like.bytes() : like.size();
  require_size(entries.size(), count, "entries", like);
  Tensor tensor = Tensor::zeros(like.type(), like.shape());
  for (size_t i = 0; i < count; ++i) {
    store_bits(has_bytes ? DType::Uint8 : like.type(), tensor.raw(), i, entries.data()[i]);
  }
  return tensor;
}

Tensor from_strings(const onnx::TensorProto& proto, const Tensor& like) {
  require_size(proto.string_data_size(), like.size(), "entries", like);
  Tensor tensor(DType::String, like.shape());
  auto* element = tensor.data<std::string_view>();
  for (const std::string& text : proto.string_data()) *element++ = text;
  tensor.own_strings();
  return tensor;
}

Tensor read_elements(const onnx::TensorProto& proto, const Tensor& like) {
  if (like.type() == DType::String) return from_strings(proto, like);
  if (!proto.raw_data().empty()) {
    return from_bytes(proto.raw_data().data(), proto.raw_data().size(), like);
  }
  switch (like.type()) {
    case DType::Float32:
    case DType::Complex64:
      return from_bytes(proto.float_data().data(), proto.float_data_size() * sizeof(float), like);
    case DType::Float64:
    case DType::Complex128:
      return from_bytes(proto.double_data().data(), proto.double_data_size() * sizeof(double),
                        like);
    case DType::Int64: return from_entries(proto.int64_data(), like);
    case DType::Uint32:
    case DType::Uint64: return from_entries(proto.uint64_data(), like);
    default: return from_entries(proto.int32_data(), like);
  }
}

Shape shape_of(const google::protobuf::RepeatedField<int64_t>& dims) {
  return Shape(Ints(dims.data(), dims.size()));
}

// Its inputs are the values, and their positions or coordinates.
class Densify final : public Recipe {
 public:
  explicit Densify(const Shape& shape) : shape_(shape) {}

  Tensor compute(Workspace& /*workspace*/) override {
    const Tensor& values = inputs[0]->tensor;
    const Tensor& indices = inputs[1]->tensor;
    const Shape extents = indices.rank() == 1 ? Shape{int64_t(shape_.count())} : shape_;
    require(indices.size() == uint64_t{values.size()} * extents.size(),
            "sparse tensor \"{}\" has {} values, and indices of shape {}", inputs[0]->name,
            values.size(), indices.shape());
    const size_t width = size_of(values.type());
    require(is_in(indices.type(), kSigned), "sparse tensor \"{}\" has indices of type {}",
            inputs[0]->name, indices.type());
    size_t next = 0;
    Tensor dense = Tensor::zeros(values.type(), shape_);
    for (size_t i = 0; i < values.size(); ++i) {
      int64_t position = 0;
      for (const int64_t extent : extents) {
        const int64_t index = load_int(indices.type(), indices.raw(), next++);
        require(index >= 0 && index < extent, "sparse tensor \"{}\" has index {} in shape {}",
                inputs[0]->name, index, shape_);
        position = position * extent + index;
      }
      const auto at = static_cast<size_t>(position);
      if (width > 0) {
        std::memcpy(dense.raw() + at * width, values.raw() + i * width, width);
      } else {
        store_bits(values.type(), dense.raw(), at, load_bits(values.type(), values.raw(), i));
      }
    }
    dense.own_strings();
    return dense;
  }

 private:
  Shape shape_;
};

}  // namespace

std::shared_ptr<Constant> TensorImporter::dense(const onnx::TensorProto& proto) {
  try {
    auto constant = make_constant({dtype_from_code(proto.data_type()), shape_of(proto.dims()), {}});
    constant->name = proto.name();
    const Tensor& like = constant->tensor;
    const uint64_t bytes = byte_size(like.type(), like.size());
    model_.weight_bytes += bytes;
    const bool is_external = proto.data_location() == onnx::TensorProto::EXTERNAL;
    if (is_external && like.size() > 0) {
      constant->location = locate(proto, like);
      model_.stored_bytes += bytes;
      const std::string& file = constant->location->file;
      if (!file.empty()) model_.external_files.push_back(file);
    } else {
      // An empty tensor needs no file, but its length must agree.
      if (is_external) locate(proto, like);
      constant->tensor = read_elements(proto, like);
      normalise_bools(constant->tensor);
    }
    return constant;
  } catch (const Error& error) {
    fail(error.code, "tensor \"{}\": {}", proto.name(), error.message);
  }
}

std::shared_ptr<Constant> TensorImporter::sparse(const onnx::SparseTensorProto& proto) {
  const auto values = dense(proto.values());
  auto constant = make_constant({values->tensor.type(), shape_of(proto.dims()), {}});
  const Tensor& like = constant->tensor;
  sparse_bytes_ += byte_size(like.type(), like.size());
  if (sparse_bytes_ > kMaxSparseBytes) {
    fail(Code::Limit, "sparse tensors may take at most {} bytes once dense", kMaxSparseBytes);
  }
  constant->name = values->name;
  constant->recipe = std::make_unique<Densify>(like.shape());
  constant->recipe->inputs = {values, dense(proto.indices())};
  return constant;
}

}  // namespace onnxlet
