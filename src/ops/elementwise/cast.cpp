// Cast, CastLike and BitCast.
#include "ops/elementwise/cast.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "kernels/elementwise/broadcast.h"
#include "kernels/elementwise/convert.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

// Room for any number as text.
constexpr size_t kTextSize = 32;

// The fewest digits that read back as the same number, without an exponent where that is short.
void print_real(DType type, double value, char* text) {
  if (!std::isfinite(value)) {
    std::snprintf(text, kTextSize, "%s", std::isnan(value) ? "NaN" : value < 0 ? "-INF" : "INF");
    return;
  }
  int decimals = 0;
  for (;; ++decimals) {
    std::snprintf(text, kTextSize, "%.*e", decimals, value);
    double read_back = 0;
    store_double(type, &read_back, 0, std::strtod(text, nullptr), {.saturate = false});
    if (load_double(type, &read_back, 0) == value || decimals == 16) break;
  }
  const auto exponent = static_cast<int>(std::strtoull(std::strchr(text, 'e') + 1, nullptr, 10));
  if (exponent < -4 || exponent >= 16) return;
  std::snprintf(text, kTextSize, "%.*f", std::max(decimals - exponent, 0), value);
}

void print(const RunCall& call, const Tensor& x, Tensor& y) {
  const Buffer texts = call.workspace().borrow(uint64_t{x.size()} * kTextSize);
  auto* strings = y.data<std::string_view>();
  for (size_t i = 0; i < x.size(); ++i) {
    char* text = texts.data<char>() + i * kTextSize;
    if (is_integral(x.type())) {
      const auto value = static_cast<long long>(load_int(x.type(), x.raw(), i));
      std::snprintf(text, kTextSize, x.type() == DType::Uint64 ? "%llu" : "%lld", value);
    } else {
      print_real(x.type(), load_double(x.type(), x.raw(), i), text);
    }
    strings[i] = text;
  }
  y.own_strings();
}

void parse(const Tensor& x, Tensor& y, Rounding rounding) {
  for (size_t i = 0; i < x.size(); ++i) {
    const std::string text(x.data<std::string_view>()[i]);
    char* end = nullptr;
    const auto is_all_read = [&] {
      return end != text.c_str() && end + std::strspn(end, " \t\r\n") == text.c_str() + text.size();
    };
    // A double would lose the last digits of a long integer.
    const auto whole = static_cast<int64_t>(std::strtoull(text.c_str(), &end, 10));
    if (is_integral(y.type()) && is_all_read()) {
      store_int(y.type(), y.raw(), i, whole);
      continue;
    }
    store_double(y.type(), y.raw(), i, std::strtod(text.c_str(), &end), rounding);
    require(is_all_read(), "element {} is \"{}\", which is not a number", i,
            std::string_view(text.c_str(), std::min<size_t>(text.size(), 40)));
  }
}

// Before opset 6, `to` is a name from onnx.proto.
DType read_type_name(NodeReader& node) {
  node.text("to");
  return dtype_from_code(1 + node.choice("to",
                                         "FLOAT|UINT8|INT8|UINT16|INT16|INT32|INT64|STRING|BOOL|"
                                         "FLOAT16|DOUBLE|UINT32|UINT64"));
}

class Cast final : public Op {
 public:
  explicit Cast(NodeReader& node) {
    if (node.input_count() == 1) to_ = node.opset() < 6 ? read_type_name(node) : node.type("to");
    rounding_ = read_rounding(node);
  }

  void reshape(ReshapeCall& call) override {
    const DType to = to_ == DType::Undefined ? call.type(1) : to_;
    require(!is_in(to, kComplex), "there is no cast to {}", to);
    // Even a cast to its own type saturates the infinities of float8e5m2.
    if (to == call.type(0) && to != DType::Float8e5m2) {
      call.declare_view(call.shape(0));
    } else {
      call.declare(0, to, call.shape(0));
    }
  }

  void infer(InferCall& call) const override {
    call.declare(0, to_ == DType::Undefined ? call.type(1) : to_, call.dims(0));
  }

  void run(RunCall& call) override {
    const Tensor& x = call.input(0);
    Tensor& y = call.output();
    if (y.type() == DType::String) {
      print(call, x, y);
    } else if (x.type() == DType::String) {
      parse(x, y, rounding_);
    } else {
      // Tasks start at whole bytes of the packed types, too.
      call.workspace().parallel_ranges(
          x.size(), kElementsPerTask, [&](size_t begin, size_t end, size_t) {
            convert(x.type(), x.raw() + byte_size(x.type(), begin), y.type(),
                    y.raw() + byte_size(y.type(), begin), end - begin, rounding_);
          });
    }
  }

 private:
  DType to_ = DType::Undefined;  // CastLike takes that of its second input
  Rounding rounding_;
};

class BitCast final : public Op {
 public:
  explicit BitCast(NodeReader& node) : to_(node.type("to")) {
    require(to_ != DType::String, "there is no cast to {}", to_);
  }

  void reshape(ReshapeCall& call) override {
    require(bits_of(call.type(0)) == bits_of(to_), "{} and {} differ in width", call.type(0), to_);
    call.declare(0, to_, call.shape(0));
  }

  void run(RunCall& call) override {
    const Tensor& x = call.input(0);
    if (to_ == DType::Bool) {
      // A bool holds 0 or 1, and nothing else.
      convert(DType::Uint8, x.raw(), to_, call.output().raw(), x.size());
    } else {
      std::memcpy(call.output().raw(), x.raw(), x.bytes());
    }
  }

 private:
  DType to_;
};

constexpr OpRow kRows[] = {
    {"BitCast", {26}, {1, 1}, kAnyType & ~kString, make<BitCast>, kLinearTime},
    {"Cast", {1}, {1, 1}, kAnyType & ~kComplex, make<Cast>, kElementwise | kStepwise},
    {"CastLike", {15}, {2, 2}, kAnyType & ~kComplex, make<Cast>, kLinearTime},
    // A Cast to a half type that the model did not ask for, so the optimizer may keep the digits.
    {"onnxlet.Narrow", {1}, {1, 1}, types(DType::Float32), make<Cast>},
};

}  // namespace

Rounding read_rounding(NodeReader& node) {
  Rounding rounding;
  if (node.opset() >= 19) rounding.saturate = node.flag("saturate", true);
  if (node.opset() >= 24) {
    rounding.mode = node.choice<Rounding::Mode>("round_mode", "up|down|nearest");
  }
  return rounding;
}

OpRows cast_ops() { return kRows; }

}  // namespace onnxlet
