// From tensor messages to constants.
#pragma once

#include <memory>

#include "onnx-ml.pb.h"
#include "onnx/model.h"

namespace onnxlet {

// Each checks the declared size against the data that is there, and adds it to the model's totals.
class TensorImporter {
 public:
  explicit TensorImporter(Model& model) : model_(model) {}

  std::shared_ptr<Constant> dense(const onnx::TensorProto& proto);
  // It is made dense when it is first needed.
  std::shared_ptr<Constant> sparse(const onnx::SparseTensorProto& proto);

 private:
  Model& model_;
  uint64_t sparse_bytes_ = 0;
};

}  // namespace onnxlet
