// Device memory and pinned memory. Each tensor is an ACL allocation of its own, so that hostcore
// knows where it ends.

#include <torch/library.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "backend.h"

namespace hostcore_npu {
namespace {

// On the device a freed tensor's memory stays mapped, and bindings count on that: they free a
// workspace or a temporary input before the launch that uses it. So freed blocks wait here, and the
// oldest go back to ACL only once there are many, and when every stream has finished.
class FreedBlocks {
 public:
  struct Block {
    void* data;
    size_t bytes;
    aclError (*release)(void*);
  };

  void add(Block block) {
    const std::lock_guard lock(mutex_);
    blocks_.push_back(block);
    bytes_ += block.bytes;
  }

  void trim() {
    std::unique_lock lock(mutex_);
    const size_t count = blocks_.size();
    const bool is_full = count > kMostBlocks || (bytes_ > kMostBytes && count > 2 * kLeastKept);
    lock.unlock();
    if (is_full) release_all_but(count / 2);
  }

  void release_all_but(size_t kept) {
    if (is_capturing()) return;
    std::vector<Block> oldest;
    {
      const std::lock_guard lock(mutex_);
      for (; blocks_.size() > kept; blocks_.pop_front()) {
        oldest.push_back(blocks_.front());
        bytes_ -= blocks_.front().bytes;
      }
    }
    finish_queued_work();
    for (const Block& block : oldest) block.release(block.data);
  }

 private:
  static constexpr size_t kMostBlocks = 512;
  static constexpr size_t kMostBytes = size_t{1} << 30;
  static constexpr size_t kLeastKept = 4;

  std::mutex mutex_;
  std::deque<Block> blocks_;
  size_t bytes_ = 0;
};

// These three are never destroyed, since tensors outlive static destructors.
FreedBlocks& freed_blocks() {
  static auto* blocks = new FreedBlocks;
  return *blocks;
}

template <bool kIsPinned>
class AclAllocator : public c10::Allocator {
 public:
  static AclAllocator& instance() {
    static auto* allocator = new AclAllocator;
    return *allocator;
  }

  c10::DataPtr allocate(size_t bytes) override {
    const c10::Device device = kIsPinned ? c10::Device(c10::kCPU) : kDevice;
    if (bytes == 0) return {nullptr, device};
    freed_blocks().trim();
    void* data = nullptr;
    const aclError status = kIsPinned ? aclrtMallocHost(&data, bytes)
                                      : aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    TORCH_CHECK_WITH(OutOfMemoryError, status == ACL_SUCCESS,
                     "NPU out of memory: ", aclGetRecentErrMsg());
    const std::lock_guard lock(mutex_);
    live_[data] = bytes;
    peak_ = std::max(peak_, in_use_ += static_cast<int64_t>(bytes));
    return {data, data, release, device};
  }

  c10::DeleterFnPtr raw_deleter() const override { return release; }

  void copy_data(void* to, const void* from, size_t bytes) const override {
    synchronise();
    std::memcpy(to, from, bytes);
  }

  bool owns(const void* data) {
    const std::lock_guard lock(mutex_);
    return live_.count(data) != 0;
  }

  // The bytes in use, and their peak.
  std::vector<int64_t> usage(bool resets_peak) {
    const std::lock_guard lock(mutex_);
    if (resets_peak) peak_ = in_use_;
    return {in_use_, peak_};
  }

 private:
  static void release(void* data) {
    AclAllocator& self = instance();
    const std::lock_guard lock(self.mutex_);
    const auto block = self.live_.extract(data);
    if (block.empty()) return;
    self.in_use_ -= static_cast<int64_t>(block.mapped());
    freed_blocks().add({data, block.mapped(), kIsPinned ? aclrtFreeHost : aclrtFree});
  }

  std::mutex mutex_;
  std::unordered_map<const void*, size_t> live_;
  int64_t in_use_ = 0;
  int64_t peak_ = 0;
};

std::vector<int64_t> memory_usage(bool resets_peak) {
  return AclAllocator<false>::instance().usage(resets_peak);
}

void empty_cache() { freed_blocks().release_all_but(0); }

}  // namespace

c10::Allocator* device_allocator() { return &AclAllocator<false>::instance(); }
c10::Allocator* pinned_allocator() { return &AclAllocator<true>::instance(); }
bool is_pinned(const void* data) { return AclAllocator<true>::instance().owns(data); }

void resize_storage(const c10::Storage& storage, size_t bytes) {
  TORCH_CHECK(storage.resizable(), "this storage cannot be resized");
  c10::DataPtr resized = device_allocator()->allocate(bytes);
  if (const size_t kept = std::min(bytes, storage.nbytes()); kept != 0)
    device_allocator()->copy_data(resized.get(), storage.data(), kept);
  storage.set_data_ptr_noswap(std::move(resized));
  storage.set_nbytes(bytes);
}

TORCH_LIBRARY_FRAGMENT(hostcore_npu, library) {
  library.def("memory_usage", memory_usage);
  library.def("empty_cache", empty_cache);
}

}  // namespace hostcore_npu
