// The global allocator, replaced by one that counts and can be made to fail.
#pragma once

#include <cstddef>
#include <cstdint>

namespace onnxlet {

// The blocks that this thread has allocated and not freed.
int64_t live_allocations();

// From now on, each byte of an allocation starts as this one.
void fill_new_memory(uint8_t byte);

// While one exists, this thread's allocations fail as it says.
class Shortage {
 public:
  struct Rule {
    size_t first_failure = SIZE_MAX;  // counted from 0
    bool lasts = false;               // whether all later ones fail too
    size_t most_bytes = SIZE_MAX;     // in one block
  };
  explicit Shortage(Rule rule);
  ~Shortage();

  bool refuses(size_t bytes);
  bool has_struck() const { return count_ > rule_.first_failure; }

 private:
  Rule rule_;
  size_t count_ = 0;
};

}  // namespace onnxlet
