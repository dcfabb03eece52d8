// The operators of ai.onnx.ml that prepare features: encoders, scalers, and those on maps.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "ops/control/parts.h"
#include "ops/ml/lookup.h"
#include "ops/ml/predictor.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

constexpr TypeSet kCategories = kString | types(DType::Int64);

void clear(Tensor& tensor) { std::memset(tensor.raw(), 0, tensor.bytes()); }

// A list has one value for all features, or one for each.
void require_per_feature(const char* name, size_t length, const Shape& shape) {
  if (length != 1) require_length(name, length, shape.empty() ? 1 : shape.back());
}

void require_keys(DType type, const Lookup& keys) {
  require(keys.size() == 0 || type == keys.type(), "the input has type {}, but the keys have {}",
          type, keys.type());
}

// LabelEncoder and CategoryMapper.
class Encoder final : public Op {
 public:
  explicit Encoder(NodeReader& node) {
    const bool is_mapper = node.node().is("ai.onnx.ml.CategoryMapper");
    const bool has_tensors = !is_mapper && node.opset() >= 4;
    if (!is_mapper && node.opset() >= 2) {
      const Tensor keys = read_list(
          node, {"keys_strings", "keys_int64s", "keys_floats", has_tensors ? "keys_tensor" : ""});
      const Tensor values = read_list(node, {"values_strings", "values_int64s", "values_floats",
                                             has_tensors ? "values_tensor" : ""});
      forward_ = {node, keys, values};
      takes_first_ = true;
      node.ignore("default_float");
      if (has_tensors && node.has("default_tensor")) {
        forward_.otherwise = *node.tensor("default_tensor");
        require(forward_.otherwise.size() == 1 && forward_.otherwise.type() == values.type(),
                "default_tensor must be one value of type {}", values.type());
      }
      return;
    }
    const Tensor texts = read_list(node, {is_mapper ? "cats_strings" : "classes_strings"});
    Tensor numbers(DType::Int64, texts.shape());
    for (size_t i = 0; i < numbers.size(); ++i) numbers.data<int64_t>()[i] = i;
    if (is_mapper) numbers = read_list(node, {"cats_int64s"});
    forward_ = {node, texts, numbers};
    backward_ = {node, numbers, texts};
  }

  void reshape(ReshapeCall& call) override {
    const Mapping& mapping = mapping_for(call.type(0));
    require_keys(call.type(0), mapping.keys);
    call.declare(0, mapping.values.type(), call.shape(0));
  }

  void run(RunCall& call) override {
    const Tensor& x = call.input(0);
    const Mapping& mapping = mapping_for(x.type());
    for (size_t i = 0; i < x.size(); ++i) {
      const Key key = Key::of(x, i);
      const size_t found = takes_first_ ? mapping.keys.find_first(key) : mapping.keys.find(key);
      if (found == Lookup::kAbsent) {
        copy_element(mapping.otherwise, 0, call.output(), i);
      } else {
        copy_element(mapping.values, found, call.output(), i);
      }
    }
  }

 private:
  struct Mapping {
    Mapping() = default;
    Mapping(NodeReader& node, const Tensor& from, const Tensor& to) : keys(from), values(to) {
      require(from.size() == to.size(), "there are {} keys and {} values", from.size(), to.size());
      const Tensor text = Tensor::scalar(node.text("default_string", "_Unused"));
      const Tensor integer = Tensor::scalar(node.integer("default_int64", -1));
      if (to.type() == DType::String) {
        otherwise = text;
      } else {
        otherwise = converted(
            is_integral(to.type()) ? integer : Tensor::scalar(node.real("default_float", -0.0F)),
            to.type());
      }
    }

    Lookup keys;
    Tensor values;
    Tensor otherwise;
  };

  const Mapping& mapping_for(DType type) const {
    return type == backward_.keys.type() ? backward_ : forward_;
  }

  Mapping forward_;
  Mapping backward_;          // of the operators that map both ways
  bool takes_first_ = false;  // of a key that is listed twice, as onnxruntime does
};

class OneHotEncoder final : public Op {
 public:
  explicit OneHotEncoder(NodeReader& node)
      : categories_(read_list(node, {"cats_strings", "cats_int64s"})),
        allows_unknown_(node.flag("zeros", true)) {}

  void reshape(ReshapeCall& call) override {
    require_keys(call.type(0) == DType::String ? DType::String : DType::Int64, categories_);
    Shape shape = call.shape(0);
    shape.push_back(categories_.size());
    call.declare(0, DType::Float32, shape);
  }

  void run(RunCall& call) override {
    const Tensor& given = call.input(0);
    const Tensor x = call.converted(given, categories_.type());
    clear(call.output());
    for (size_t i = 0; i < x.size(); ++i) {
      // A missing value would be cast to category 0.
      const bool is_nan =
          is_in(given.type(), kFloats) && std::isnan(load_double(given.type(), given.raw(), i));
      const size_t found = is_nan ? Lookup::kAbsent : categories_.find(Key::of(x, i));
      require(found != Lookup::kAbsent || allows_unknown_, "element {} is of no known category", i);
      if (found != Lookup::kAbsent) call.output().data<float>()[i * categories_.size() + found] = 1;
    }
  }

 private:
  Lookup categories_;
  bool allows_unknown_;
};

class ArrayFeatureExtractor final : public Op {
 public:
  explicit ArrayFeatureExtractor(NodeReader& /*node*/) {}

  void reshape(ReshapeCall& call) override {
    call.require_type(1, types(DType::Int64));
    Shape shape = call.shape(0);
    shape[resolve_axis(-1, shape.size())] = call.shape(1).count();
    if (shape.size() == 1) shape.insert(0, 1);
    call.declare(0, call.type(0), shape);
  }

  void run(RunCall& call) override {
    const Tensor& x = call.input(0);
    Tensor& y = call.output();
    const int64_t features = x.dim(-1);
    for (size_t from = 0, to = 0; to < y.size(); from += features) {
      for (const int64_t index : call.input(1).elements<int64_t>()) {
        // scikit-learn's radius neighbours are exported with -1 for a point that is too far.
        require(index >= -features && index < features, "index {} is out of range for {} features",
                index, features);
        copy_element(x, from + (index < 0 ? index + features : index), y, to++);
      }
    }
  }
};

class FeatureVectorizer final : public Op {
 public:
  explicit FeatureVectorizer(NodeReader& node)
      : widths_(to_ints(read_list(node, {"inputdimensions"}))), keeps_widths_(widths_.empty()) {
    if (keeps_widths_) widths_.resize(node.input_count());
    require_length("inputdimensions", widths_.size(), node.input_count());
  }

  void reshape(ReshapeCall& call) override {
    const int64_t rows = as_rows(call.shape(0))[0];
    int64_t total = 0;
    for (size_t i = 0; i < widths_.size(); ++i) {
      call.require_type(i, kFeatureTypes);
      require(as_rows(call.shape(i))[0] == rows, "inputs 0 and {} differ in their rows", i);
      if (keeps_widths_) widths_[i] = as_rows(call.shape(i))[1];
      total += Shape{widths_[i]}.count();
    }
    call.declare(0, DType::Float32, {rows, total});
  }

  // An input is cut or padded with zeros to its width.
  void run(RunCall& call) override {
    clear(call.output());
    size_t start = 0;
    for (size_t i = 0; i < widths_.size(); start += widths_[i++]) {
      const Shape shape = as_rows(call.shape(i));
      const Tensor x = call.converted(call.input(i), DType::Float32).reshaped(shape);
      const Tensor part = cut_part(x, 1, 0, std::min(shape[1], widths_[i]), call.workspace());
      put_part(part, call.output(), 1, start);
    }
  }

 private:
  std::vector<int64_t> widths_;
  bool keeps_widths_;  // of the inputs
};

class Binarizer final : public Op {
 public:
  explicit Binarizer(NodeReader& node) : threshold_(node.real("threshold", 0)) {}

  void reshape(ReshapeCall& call) override { call.declare(0, call.type(0), call.shape(0)); }

  void run(RunCall& call) override {
    const Tensor& x = call.input(0);
    for (size_t i = 0; i < x.size(); ++i) {
      store_int(x.type(), call.output().raw(), i, load_double(x.type(), x.raw(), i) > threshold_);
    }
  }

 private:
  double threshold_;
};

class Imputer final : public Op {
 public:
  explicit Imputer(NodeReader& node)
      : imputed_(read_list(node, {"imputed_value_floats", "imputed_value_int64s"})) {
    const Tensor real = Tensor::scalar(node.real("replaced_value_float", 0));
    const Tensor integer = Tensor::scalar(node.integer("replaced_value_int64", 0));
    replaced_ = Key::of(is_integral(imputed_.type()) ? integer : real, 0).first;
  }

  void reshape(ReshapeCall& call) override {
    require_per_feature("imputed_value", imputed_.size(), call.shape(0));
    call.require_type(0, is_integral(imputed_.type()) ? kIntegers : kFloats);
    call.declare(0, call.type(0), call.shape(0));
  }

  void run(RunCall& call) override {
    const Tensor& x = call.input(0);
    const Tensor imputed = call.converted(imputed_, x.type());
    for (size_t i = 0; i < x.size(); ++i) {
      if (Key::of(x, i).first == replaced_) {
        copy_element(imputed, i % imputed.size(), call.output(), i);
      } else {
        copy_element(x, i, call.output(), i);
      }
    }
  }

 private:
  Tensor imputed_;
  int64_t replaced_;  // as a key
};

class Scaler final : public Op {
 public:
  explicit Scaler(NodeReader& node)
      : offsets_(read_numbers(node, "offset")), scales_(read_numbers(node, "scale")) {
    if (offsets_.empty()) offsets_.push_back(0);
    if (scales_.empty()) scales_.push_back(1);
  }

  void reshape(ReshapeCall& call) override {
    require_per_feature("offset", offsets_.size(), call.shape(0));
    require_per_feature("scale", scales_.size(), call.shape(0));
    call.declare(0, DType::Float32, call.shape(0));
  }

  void run(RunCall& call) override {
    const Tensor& x = call.input(0);
    auto* y = call.output().data<float>();
    for (size_t i = 0; i < x.size(); ++i) {
      double centred = load_double(x.type(), x.raw(), i) - offsets_[i % offsets_.size()];
      // The last bit counts: a tree's threshold may be a value that training saw.
      if (x.type() != DType::Float64) centred = static_cast<float>(centred);
      y[i] = static_cast<float>(centred * scales_[i % scales_.size()]);
    }
  }

 private:
  std::vector<double> offsets_;
  std::vector<double> scales_;
};

class Normalizer final : public Op {
 public:
  explicit Normalizer(NodeReader& node) : norm_(node.choice<Norm>("norm", "MAX|L1|L2")) {}

  void reshape(ReshapeCall& call) override { call.declare(0, DType::Float32, call.shape(0)); }

  void run(RunCall& call) override {
    const Tensor x = call.converted(call.input(0), DType::Float64);
    const size_t width = as_rows(x.shape())[1];
    auto* y = call.output().data<float>();
    for (size_t start = 0; start < x.size(); start += width) {
      const auto row = x.elements<double>().subspan(start, width);
      double divisor = 0;
      for (const double value : row) {
        if (norm_ == Norm::Max) {
          // scikit-learn means the largest magnitude, where the standard says the largest value.
          divisor = std::max(divisor, std::abs(value));
        } else {
          divisor += norm_ == Norm::L1 ? std::abs(value) : value * value;
        }
      }
      if (norm_ == Norm::L2) divisor = std::sqrt(divisor);
      for (const double value : row)
        *y++ = static_cast<float>(divisor == 0 ? value : value / divisor);
    }
  }

 private:
  enum class Norm : uint8_t { Max, L1, L2 };
  Norm norm_;
};

class ZipMap final : public Op {
 public:
  explicit ZipMap(NodeReader& node)
      : keys_(read_list(node, {"classlabels_strings", "classlabels_int64s"})) {
    require(keys_.size() > 0, "there are no class labels");
  }

  void run(RunCall& call) override {
    const Tensor x = call.input(0).reshaped(as_rows(call.shape(0)));
    require_length("classlabels", keys_.size(), x.dim(1));
    std::vector<Value> maps(x.dim(0));
    for (size_t i = 0; i < maps.size(); ++i) {
      maps[i] = Value::map(keys_, cut_layer(x, 0, i, call.workspace()));
    }
    call.set_output(0, Value::sequence(std::move(maps)));
  }

 private:
  Tensor keys_;
};

class DictVectorizer final : public Op {
 public:
  explicit DictVectorizer(NodeReader& node)
      : vocabulary_(read_list(node, {"string_vocabulary", "int64_vocabulary"})) {}

  void run(RunCall& call) override {
    const Tensor& keys = call.value(0).map_keys();
    const Tensor& values = call.value(0).map_values();
    if (keys.size() > 0) require_keys(keys.type(), vocabulary_);
    Tensor& y = call.allocate(0, values.type(), {1, static_cast<int64_t>(vocabulary_.size())});
    clear(y);
    for (size_t i = 0; i < keys.size(); ++i) {
      const size_t found = vocabulary_.find(Key::of(keys, i));
      if (found != Lookup::kAbsent) copy_element(values, i, y, found);
    }
    y.own_strings();
  }

 private:
  Lookup vocabulary_;
};

// CastMap without the cast: a map's values as a row, in the order of their keys. With `length`,
// each is at the place of its key, among zeros.
class MapValues final : public Op {
 public:
  explicit MapValues(NodeReader& node) : length_(node.integer("length", -1)) {}

  void run(RunCall& call) override {
    const auto keys = call.value(0).map_keys().elements<int64_t>();
    const Tensor& values = call.value(0).map_values();
    Tensor& y = call.allocate(0, values.type(), {1, length_ < 0 ? std::ssize(keys) : length_});
    clear(y);
    if (y.type() == DType::String) std::ranges::fill(y.elements<std::string_view>(), "0");
    const Lookup sorted(call.value(0).map_keys());
    for (size_t i = 0; i < keys.size(); ++i) {
      const size_t from = sorted.order()[i];
      const int64_t place = length_ < 0 ? i : keys[from];
      require(place >= 0 && place < y.size(), "key {} is not in [0, {})", place, length_);
      copy_element(values, from, y, place);
    }
    y.own_strings();
  }

 private:
  int64_t length_;
};

std::vector<Edge*> lower_cast_map(NodeReader& node, Graph& graph) {
  constexpr DType kTargets[] = {DType::Float32, DType::String, DType::Int64};
  const DType target = kTargets[node.choice("cast_to", "TO_FLOAT|TO_STRING|TO_INT64")];
  const int64_t length = node.integer("max_map", 1);
  Node& values = graph.add_node(node.node(), "onnxlet.MapValues", {node.input(0)});
  if (node.choice("map_form", "DENSE|SPARSE") != 0) {
    values.set_integer("length", Shape{length}.count());
  }
  Node& cast = graph.add_node(node.node(), "Cast", {values.output()});
  return cast.set_integer("to", static_cast<int64_t>(target)).outputs;
}

constexpr OpRow kRows[] = {
    {"ai.onnx.ml.ArrayFeatureExtractor",
     {1},
     {2, 2},
     kFeatureTypes | kString,
     make<ArrayFeatureExtractor>,
     kHoldsTables},
    {"ai.onnx.ml.Binarizer", {1}, {1, 1}, kFeatureTypes, make<Binarizer>, kHoldsTables},
    {"ai.onnx.ml.CastMap", {1}, {1, 1}, kString | types(DType::Float32), lower_cast_map},
    {"ai.onnx.ml.CategoryMapper", {1}, {1, 1}, kCategories, make<Encoder>, kHoldsTables},
    {"ai.onnx.ml.DictVectorizer",
     {1},
     {1, 1},
     kFeatureTypes | kString,
     make<DictVectorizer>,
     kAnyValue | kHoldsTables},
    {"ai.onnx.ml.FeatureVectorizer",
     {1},
     {1, kOpen},
     kFeatureTypes,
     make<FeatureVectorizer>,
     kHoldsTables},
    {"ai.onnx.ml.Imputer", {1}, {1, 1}, kFeatureTypes, make<Imputer>, kHoldsTables},
    {"ai.onnx.ml.LabelEncoder",
     {1},
     {1, 1},
     kFeatureTypes | kString | types(DType::Int16),
     make<Encoder>,
     kHoldsTables},
    {"ai.onnx.ml.Normalizer", {1}, {1, 1}, kFeatureTypes, make<Normalizer>, kHoldsTables},
    {"ai.onnx.ml.OneHotEncoder",
     {1},
     {1, 1},
     kFeatureTypes | kString,
     make<OneHotEncoder>,
     kHoldsTables},
    {"ai.onnx.ml.Scaler", {1}, {1, 1}, kFeatureTypes, make<Scaler>, kHoldsTables},
    {"ai.onnx.ml.ZipMap", {1}, {1, 1}, types(DType::Float32), make<ZipMap>, kHoldsTables},
    {"onnxlet.MapValues", {1}, {1, 1}, kAnyType, make<MapValues>, kAnyValue},
};

}  // namespace

OpRows features_ops() { return kRows; }

}  // namespace onnxlet
