#include "ops/linear/product_shapes.h"

#include "core/error.h"

namespace onnxlet {

ProductShapes::ProductShapes(const Shape& given_a, const Shape& given_b) : a(given_a), b(given_b) {
  require(!a.empty() && !b.empty(), "a scalar cannot be multiplied as a matrix");
  if (given_a.size() == 1) a.insert(0, 1);
  if (given_b.size() == 1) b.push_back(1);
  require(a.back() == b[b.size() - 2], "A has {} columns, but B has {} rows", a.back(),
          b[b.size() - 2]);
  result = batch = broadcast(a.slice(0, a.size() - 2), b.slice(0, b.size() - 2));
  if (given_a.size() > 1) result.push_back(a[a.size() - 2]);
  if (given_b.size() > 1) result.push_back(b.back());
}

Dims product_dims(const Dims& a, const Dims& b) {
  if (!a || !b || a->size() < 2 || b->size() < 2) return {};
  Shape result = broadcast_dims(a->slice(0, a->size() - 2), b->slice(0, b->size() - 2));
  result.push_back((*a)[a->size() - 2]);
  result.push_back(b->back());
  return result;
}

}  // namespace onnxlet
