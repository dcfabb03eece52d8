// Copying a run of bytes inside a hot loop. Only kernel sources include this.
#pragma once

#include "kernels/simd/simd.h"

namespace onnxlet {

// What a task should move, at least, to be worth handing to another thread.
inline constexpr size_t kBytesPerCopyTask = 128 * 1024;

template <class Word>
ONNXLET_INLINE void copy_word(const std::byte* source, std::byte* target) {
  simd::store(target, simd::load<Word>(source));
}

// Covers from one to two words' worth of bytes.
template <class Word>
ONNXLET_INLINE void copy_ends(const std::byte* source, std::byte* target, size_t bytes) {
  copy_word<Word>(source, target);
  copy_word<Word>(source + bytes - sizeof(Word), target + bytes - sizeof(Word));
}

// memcpy for at least one byte. memory.copy is a call out of wasm, which only long runs repay.
ONNXLET_INLINE void copy_run(const std::byte* source, std::byte* target, size_t bytes) {
  if (bytes > 512) {
    std::memcpy(target, source, bytes);
  } else if (bytes >= 32) {
#pragma GCC unroll 1
    for (size_t i = 0; i < bytes - 32; i += 32) copy_ends<simd::u8x16>(source + i, target + i, 32);
    copy_ends<simd::u8x16>(source + bytes - 32, target + bytes - 32, 32);
  } else if (bytes >= 16) {
    copy_ends<simd::u8x16>(source, target, bytes);
  } else if (bytes >= 8) {
    copy_ends<uint64_t>(source, target, bytes);
  } else if (bytes >= 4) {
    copy_ends<uint32_t>(source, target, bytes);
  } else {
    target[0] = source[0];
    target[bytes / 2] = source[bytes / 2];
    target[bytes - 1] = source[bytes - 1];
  }
}

}  // namespace onnxlet
