// An imported model.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "graph/graph.h"

namespace onnxlet {

struct OpsetImport {
  std::string domain;  // empty for the default
  int version;
};

struct MetadataEntry {
  std::string key;
  std::string value;
};

struct Model {
  int64_t ir_version = 0;
  std::string producer;  // its name and version
  std::vector<OpsetImport> opsets;
  std::vector<MetadataEntry> metadata;
  std::vector<std::string> defaults;        // inputs that are constants, as they have initializers
  std::vector<std::string> external_files;  // as its tensors name them, perhaps more than once
  uint64_t weight_bytes = 0;                // of all its tensors
  uint64_t stored_bytes = 0;                // of those that still lie in files
  std::unique_ptr<Graph> graph;
};

}  // namespace onnxlet
