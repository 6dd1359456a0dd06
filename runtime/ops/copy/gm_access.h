#pragma once

#include <cstdint>

#include "machine/core.h"

// How units reach GM: bounds, atomics, streaming, and keeping views true.
namespace hostcore {

// `count` runs of `bytes`, `pitch` apart from start to start.
struct GmSpan {
  std::uint8_t* address;
  std::uint64_t bytes;
  std::uint64_t count = 1;
  std::uint64_t pitch = 0;

  std::uint64_t reach() const { return count == 0 || bytes == 0 ? 0 : (count - 1) * pitch + bytes; }
};

enum class GmAccess : std::uint8_t {
  Read,
  ReadBlocks,  // may run on by less than a block past an unpadded buffer; see load_from_gm
  Write,
  WriteBlocks  // differs from Write only in the fault's advice
};

// Raises gm-bounds unless the span lies in the range. `type` only serves the fault's text.
void check_gm(const GmRange& range, const GmSpan& span, GmAccess access, DType type,
              const char* api, Site site);

// Bytes past the end of the range read as zero.
void load_from_gm(std::uint8_t* dst, const GmRange& range, const std::uint8_t* src,
                  std::uint64_t bytes);

// Call once before an instruction stores to the span, and before it fetches its local source.
void prepare_gm_write(Core& core, const GmRange& range, const GmSpan& span);

// Whether a store bypasses the cache. A shorter one would leave most of its lines half written.
inline bool is_streamed(const GmRange& range, std::uint64_t bytes) {
  return range.streams && bytes >= 256;
}

// How `bytes` are best copied to the range, if the core is in no atomic mode.
Lookahead::CopyFunction copier_to(Core& core, const GmRange& range, std::uint64_t bytes);

// Stores, or combines with what is there if the core is in an atomic mode.
void store_to_gm(Core& core, const GmRange& range, std::uint8_t* dst, const std::uint8_t* src,
                 std::uint64_t bytes);

}  // namespace hostcore
