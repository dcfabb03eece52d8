#include "gpu/deferred.h"

namespace onnxlet::gpu {
namespace {

// The deleter of a second pointer to the buffer. So the work, and the inputs that it holds, last as
// long as the value does.
struct Keeper {
  void operator()(Remote* /*buffer*/) { *this = {}; }

  std::shared_ptr<Remote> buffer;
  std::shared_ptr<const Deferred> work;
};

}  // namespace

void defer(EncodeCall& call, std::shared_ptr<const Deferred> work) {
  DeviceTensor y = call.output();
  y.buffer = std::shared_ptr<Remote>(y.buffer.get(), Keeper{y.buffer, std::move(work)});
  call.set_output(0, to_value(y));
  call.method = "with its reader";
}

const Deferred* deferred_in(const Value& value) {
  const auto* keeper = std::get_deleter<Keeper>(value.remote());
  return keeper ? keeper->work.get() : nullptr;
}

void settle(const Value& value, Pool& pool, size_t node) {
  auto* keeper = std::get_deleter<Keeper>(value.remote());
  if (keeper && keeper->work) std::exchange(keeper->work, nullptr)->encode(pool, node);
}

}  // namespace onnxlet::gpu
