#include "ops/attention/key_value_cache.h"

#include <algorithm>
#include <cstring>

#include "kernels/elementwise/convert.h"
#include "kernels/movement/strided_copy.h"

namespace onnxlet {
namespace {

// Half as much again: each row is then copied about twice over a whole generation.
size_t capacity_for(size_t length) { return length + std::max<size_t>(length / 2, 32); }

// Whether the new rows can go behind the past's own, where no other value sees them.
bool grows_in_place(const Value& past, const CacheUpdate& update, DType type) {
  const Reserve* reserve = past.reserve().get();
  if (!reserve || reserve->slots.type() != type || reserve->slots.dim(2) < update.length) {
    return false;
  }
  const size_t length = past.header().dim(2);
  for (size_t b = 0; update.kept && b < past.header().dim(0); ++b) {
    if (static_cast<size_t>(update.kept[b]) != length) return false;
  }
  return reserve->used == length;
}

// Fills each head of `slots` with the rows kept of `old`, the new rows and zeros. Without `old`,
// the rows kept are there already.
void write_rows(const CacheUpdate& update, const Tensor* old, const Tensor& fresh,
                const HeadLayout& layout, Tensor& slots, Workspace& workspace) {
  const size_t size = size_of(slots.type());
  const size_t row_bytes = layout.depth * size;
  const Heads rows = layout.in(fresh);
  const size_t matrices = slots.size() > 0 ? layout.batches * layout.heads : 0;
  for (size_t matrix = 0; matrix < matrices; ++matrix) {
    const size_t b = matrix / layout.heads;
    const size_t last = update.kept ? update.kept[b] : update.length - layout.length;
    const size_t dropped = update.dropped ? update.dropped[b] : 0;
    const size_t first = std::min(dropped, last);
    const size_t kept = last - first;
    std::byte* target = slots.raw() + slots.bytes() / matrices * matrix;
    if (old) {
      const std::byte* head = old->raw() + old->bytes() / matrices * matrix;
      convert(old->type(), head + first * layout.depth * size_of(old->type()), slots.type(), target,
              (update.overwrites ? update.length : kept) * layout.depth);
    }
    target += kept * row_bytes;
    const size_t skipped = dropped - first;
    const size_t added = std::min(layout.length - skipped, update.length - kept);
    const size_t start = b * rows.batch + matrix % layout.heads * rows.head + skipped * rows.row;
    copy_rows(added, row_bytes, static_cast<const std::byte*>(rows.data) + start * size,
              rows.row * size, target, row_bytes, workspace);
    if (update.overwrites) continue;
    std::memset(target + added * row_bytes, 0, (update.length - kept - added) * row_bytes);
  }
}

}  // namespace

Heads update_cache(RunCall& call, const CacheUpdate& update, const Tensor& fresh,
                   const HeadLayout& layout, Tensor& holder) {
  const Value* past = call.has(update.past) ? &call.value(update.past) : nullptr;
  Shape dims = layout.dims();
  dims[2] = static_cast<int64_t>(update.length);
  const Tensor header(past ? past->header().type() : update.type, dims, Buffer());
  const DType type = fresh.type();
  // Rounded to the present's type, so that results are the same with and without a reserve.
  const Tensor rows = call.converted(fresh, header.type());
  std::shared_ptr<Reserve> reserve = past ? past->reserve() : nullptr;
  const Tensor* old = reserve ? &reserve->slots : past ? &past->tensor() : nullptr;

  const bool is_growing = past && update.present != CacheUpdate::kNoOutput &&
                          (reserve || past->is_resident()) && past->header().dim(2) < update.length;
  if (!is_growing) {
    Tensor present = call.temporary(header.type(), dims);
    write_rows(update, old, rows, layout, present, call.workspace());
    holder = call.converted(present, type);
    call.set_output(update.present, present);
    return HeadLayout(dims, 0).in(holder);
  }
  if (grows_in_place(*past, update, type)) {
    old = nullptr;
  } else {
    dims[2] = static_cast<int64_t>(capacity_for(update.length));
    reserve = std::make_shared<Reserve>(call.temporary(type, dims));
  }
  holder = reserve->slots;
  write_rows(update, old, call.converted(rows, type), layout, holder, call.workspace());
  reserve->used = update.length;
  call.set_output(update.present, Value::reserved(header, reserve));
  return HeadLayout(holder.shape(), 0).in(holder);
}

}  // namespace onnxlet
