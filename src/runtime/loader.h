// Turns a model into a session, and pauses whenever it needs bytes of a file.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/allowance.h"
#include "graph/graph.h"
#include "onnx/import.h"
#include "runtime/session.h"

namespace onnxlet {

struct LoadOptions {
  bool optimize = true;
  // Lets 4-bit products round their activations to int8, as accuracy_level 4 does for one node.
  bool int8_activations = false;
  // Sizes for the symbolic dimensions of inputs.
  std::vector<Dimension> dimension_overrides{};
  ExtraPorts extra_ports{};
  // That of an earlier load, if this one is to be refused unless it reads the same model.
  std::string seal{};
};

// Bytes that the caller is to read from a file into `target`.
struct Read {
  Location location;
  std::span<std::byte> target;
  std::string tensor_name;
};

class Loader {
 public:
  // `model` is a ModelProto, which is not needed after this call. Large tensors may be cut out of
  // it beforehand: see onnx/import.h.
  Loader(std::span<const std::byte> model, LoadOptions options, ThreadPool& threads,
         std::unique_ptr<Accelerator> accelerator = {});
  ~Loader();

  // Works until bytes are needed and returns the read, which is to be done before the next call.
  // Returns null when the session is ready. After it throws, the loader can only be dropped.
  // `file_bytes` is the size of the model and of the other files that reads have named so far. It
  // bounds what loading may cost, so the first reads are empty ones, at the files' ends.
  const Read* advance(uint64_t file_bytes);

  // The bytes that the model's tensors have in files, for progress. Not all may be read.
  uint64_t stored_bytes() const;

  // The inputs that have an initializer, and count as constants. To feed some, the caller loads
  // the model again with those as extra inputs, and with this load's seal.
  const std::vector<std::string>& defaults() const;
  const std::string& seal() const;

  std::unique_ptr<Session> take_session();

 private:
  struct State;
  Allowance allowance_;
  std::unique_ptr<State> state_;
};

}  // namespace onnxlet
