#pragma once

#include <memory_resource>
#include <span>
#include <string_view>
#include <vector>

#include "operator/kernel_launch.h"

namespace hostcore::project {

// The bytes that aclrtMalloc adds to an allocation of this size.
inline std::size_t device_padding(std::size_t bytes) { return (32 - bytes % 32) % 32 + 32; }

// The GM of one launch. Place the tensors, launch with declared(), and then call copy_back, so that
// every store either reaches the caller's memory or is a fault.
//
// Mapping memory takes far longer than a small kernel, so each thread keeps its last few small
// allocations for its next launches.
class LaunchBuffers {
 public:
  LaunchBuffers();
  ~LaunchBuffers();
  LaunchBuffers(const LaunchBuffers&) = delete;
  LaunchBuffers& operator=(const LaunchBuffers&) = delete;

  // Zeroed. Throws InputError when there is no memory.
  std::uint8_t* allocate(std::size_t bytes, std::size_t extra_padding = 32);
  // For memory that a kernel has no reason to touch. It may hold an earlier launch's data.
  std::uint8_t* allocate_untouched(std::size_t bytes);

  void declare(const void* data, std::size_t bytes, std::string_view name, GmRole role,
               std::size_t padding);
  // Declares a tensor, and gives its address for the kernel: its own, or that of a padded copy.
  std::uint8_t* place(const TensorMemory& memory, std::size_t bytes, std::string_view name,
                      GmRole role);

  std::span<const GmBuffer> declared() const { return declared_; }

  // For the launch's small lists. It lives as long as this does.
  std::pmr::memory_resource* arena() { return &arena_; }

  // Adds a fault to `result` for a read-only tensor that was changed.
  void copy_back(LaunchResult& result, const char* kernel);

 private:
  struct Allocation {
    GmPointer data;
    std::size_t bytes;
    std::size_t extra_padding;
    bool is_kept;
  };
  struct Placed {
    void* home;
    std::uint8_t* in_use;
    std::size_t bytes;
    GmRole role;
  };

  static std::vector<Allocation>& idle_allocations();
  std::uint8_t* take(std::size_t bytes, std::size_t extra_padding, bool is_kept);

  std::byte first_bytes_[2048];
  std::pmr::monotonic_buffer_resource arena_{first_bytes_, sizeof first_bytes_};
  std::pmr::vector<GmBuffer> declared_{&arena_};
  std::pmr::vector<Allocation> owned_{&arena_};
  std::pmr::vector<Placed> inputs_{&arena_};  // those that are copies, and whose stores count
  std::pmr::vector<Placed> outputs_{&arena_};
};

}  // namespace hostcore::project
