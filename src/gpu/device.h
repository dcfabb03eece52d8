// The GPU as the runtime sees it: a list of commands, which js/gpu/queue.ts carries out.
#pragma once

#include <deque>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/value.h"

namespace onnxlet::gpu {

struct Limits {
  size_t buffer_bytes = 0;  // of one binding
  size_t bindings = 0;      // storage buffers in one shader
  bool has_packed_dot = false;
  bool has_float16 = false;
};

// Each is followed by the words that its comment names. The host first does all that create, upload
// and define, then submits the others in their order, and destroys last.
enum class Command : uint8_t {
  Create,    // buffer, bytes
  Upload,    // buffer, address, bytes
  Define,    // program, address and length of its recipe: see js/gpu/compose.ts
  Dispatch,  // program, offset of its uniforms, workgroups, node, count, and so many buffers
  Copy,      // from, to, bytes
  Download,  // buffer, address, bytes
  Destroy,   // buffer
  Require,   // kibibytes: the load fails unless the GPU has room for so many
};

// A dispatch's uniforms start at a multiple of the first, and are no longer than the second.
inline constexpr size_t kUniformAlignment = 256;
inline constexpr size_t kUniformBytes = 1024;

struct CommandList {
  std::vector<uint32_t> words;
  std::vector<uint32_t> uniforms;
  std::vector<Buffer> uploaded;  // kept until the host has read them
  size_t dispatches = 0;
};

class Device {
 public:
  explicit Device(const Limits& limits) : limits_(limits) {}

  const Limits& limits() const { return limits_; }

  // A buffer that is destroyed with its last reference. Its number is even; those of callers' own
  // buffers are odd.
  std::shared_ptr<Remote> create(size_t bytes);

  void require_room(uint64_t bytes);

  // No earlier command of the present list may use `target`, since uploads go ahead of those.
  void upload(const Tensor& source, const Remote& target);
  void download(const Remote& source, Tensor& target);
  void copy(const Remote& source, const Remote& target, size_t bytes);
  // `node` is the place in a profile that the time counts towards.
  void dispatch(const std::string& recipe, std::span<const uint32_t> buffers,
                std::span<const uint32_t> uniforms, size_t workgroups, size_t node);

  // Counts the lists that were taken.
  uint32_t list_number() const { return list_number_; }
  const CommandList& list() const { return list_; }
  // Ends the present list, and returns it until the next call.
  const CommandList& take_commands();

 private:
  void add(Command command, std::initializer_list<size_t> words);
  size_t program_for(const std::string& recipe);

  Limits limits_;
  CommandList list_;
  CommandList taken_;
  uint32_t list_number_ = 1;
  uint32_t last_buffer_ = 0;
  size_t live_buffers_ = 0;
  std::vector<uint32_t> dropped_;    // has room for all buffers, so that dropping cannot fail
  std::deque<std::string> recipes_;  // of the programs
};

}  // namespace onnxlet::gpu
