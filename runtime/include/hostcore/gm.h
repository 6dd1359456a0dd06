#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "hostcore/export.h"

// Global memory (GM) is ordinary host memory. API calls are checked against the buffer that a
// pointer lies in, so the runtime has to know the buffers: allocate them here, or declare your own
// in Launch::buffers. A pointer into neither runs unchecked.
namespace hostcore {

enum class GmRole : std::uint8_t {
  Unknown,    // filled by the host, and the kernel may do anything with it
  Input,      // the same, but meant to be read
  ReadOnly,   // a write is a fault
  Output,     // undefined until written; check warns of bytes that never are
  InOut,      // filled by the host, and updated in place
  Workspace,  // undefined until written
};

// On a buffer without padding, reading on to the end of a started 32-byte block yields zeros, and
// any write past the end is a fault that writes nothing.
struct GmBuffer {
  const void* data = nullptr;
  std::size_t bytes = 0;
  const char* name = nullptr;  // for reports
  GmRole role = GmRole::Unknown;
  std::size_t padding = 0;  // bytes after the end that are harmless to touch
  // No other thread watches it during the launch, so a short store to it is no signal to the host.
  bool is_private = false;
};

// Zeroed memory on a 4096-byte boundary, padded as the device pads: to a whole block, and then by
// `extra_padding`. Null when the system has none. Thread-safe.
HOSTCORE_API void* gm_allocate(std::size_t bytes, std::size_t extra_padding = 32);

// False, and nothing happens, unless `data` is the start of a live allocation. No launch that uses
// the memory may still be running.
HOSTCORE_API bool gm_free(void* data);

// The allocation that `address` lies in, or in the unused address space around. A recently freed
// one is found too, with no bytes and no padding.
HOSTCORE_API std::optional<GmBuffer> gm_find(const void* address);

struct GmDeleter {
  void operator()(void* data) const { gm_free(data); }
};
using GmPointer = std::unique_ptr<std::uint8_t[], GmDeleter>;

}  // namespace hostcore
