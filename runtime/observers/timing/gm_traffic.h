#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "machine/core.h"
#include "observers/timing/costs.h"

namespace hostcore::timing {

// The bytes moved to or from one tensor, and the stretch of it that they lie in.
struct MovedBytes {
  std::uint64_t bytes = 0;
  std::uint64_t recent_bytes = 0;  // of those, what the same core had just touched
  std::uint64_t low = UINT64_MAX;
  std::uint64_t high = 0;

  void add(const MovedBytes& other);
  std::uint64_t distinct_bytes() const;
};

struct TensorTraffic {
  const GmRange* range = nullptr;
  MovedBytes read;
  MovedBytes written;
  bool has_scalar_reads = false;
  bool feeds_cube = false;
};

// A GM line that a core writes part of, or writes atomically, and so may have to queue for.
struct LineUse {
  std::uintptr_t line = 0;
  std::uint64_t writes = 0;
  std::uint64_t first_write = 0;  // counts the core's partial writes; equal ones happen together
  std::uint64_t rows = 0;         // of the strided copies that start here
};

// What one core does to GM, in constant space. Nothing depends on where the host put a tensor.
class GmTraffic {
 public:
  struct Place {
    std::uint32_t tensor;
    std::uint64_t offset;  // 0 in memory that nobody declared, whose start is unknown
  };

  // `l2_share` is how much the core can move before what it touched has left L2.
  explicit GmTraffic(std::uint64_t l2_share) : l2_share_(l2_share) {}

  Place locate(Core& core, std::uintptr_t address);
  void add(Place place, const AccessPlan& copy);
  // Of less than a line, or atomic.
  void note_partial_write(Place place, std::uintptr_t address, std::uint64_t rows = 1);
  // The scalar unit's cache fetches a line, or will write one back.
  void add_cache_line(Place place, std::uint64_t bytes, bool writes);
  void note_scalar_read(Place place) { tensors_[place.tensor].has_scalar_reads = true; }

  const std::vector<TensorTraffic>& tensors() const { return tensors_; }
  std::vector<LineUse> contested_lines() const;
  // Of all strided partial writes, including those that contested_lines has forgotten.
  std::uint64_t partial_rows() const { return partial_rows_; }

 private:
  struct Touch {
    std::uintptr_t address = 0;
    std::uint64_t moved_then = 0;
  };

  std::uint64_t l2_share_;
  std::uint64_t moved_ = 0;
  std::uint64_t partial_writes_ = 0;
  std::uint64_t partial_rows_ = 0;
  std::vector<TensorTraffic> tensors_;
  // Both forget an entry when another hashes to its place.
  std::array<Touch, 256> touches_{};
  std::array<LineUse, 32> lines_{};
};

// The distinct bytes in all the tensors.
std::uint64_t footprint_of(const std::vector<TensorTraffic>& tensors);

// The shares of a launch's reads and writes that reach GM, and not only L2.
struct Misses {
  double read = 0;
  double written = 0;
};
Misses misses_of(const std::vector<TensorTraffic>& tensors, double l2_bytes, bool cold);

}  // namespace hostcore::timing
