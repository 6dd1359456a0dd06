#include "operator/launch_buffers.h"

#include <algorithm>
#include <cstring>

#include "base/message.h"

namespace hostcore::project {
namespace {

constexpr std::size_t kUsualBuffers = 8;
constexpr std::size_t kMostIdleAllocations = 32;
constexpr std::size_t kMostKeptBytes = 256 << 10;

}  // namespace

LaunchBuffers::LaunchBuffers() {
  declared_.reserve(kUsualBuffers);
  owned_.reserve(kUsualBuffers);
  inputs_.reserve(kUsualBuffers);
}

LaunchBuffers::~LaunchBuffers() {
  std::vector<Allocation>& idle = idle_allocations();
  for (Allocation& allocation : owned_) {
    if (!allocation.is_kept) continue;
    if (idle.size() == kMostIdleAllocations) idle.erase(idle.begin());
    idle.push_back(std::move(allocation));
  }
}

// Oldest first.
std::vector<LaunchBuffers::Allocation>& LaunchBuffers::idle_allocations() {
  thread_local std::vector<Allocation> idle;
  return idle;
}

// Only an allocation of the very same size will do, because its end bounds the kernel's accesses.
std::uint8_t* LaunchBuffers::take(std::size_t bytes, std::size_t extra_padding, bool is_kept) {
  std::vector<Allocation>& idle = idle_allocations();
  const auto found = std::ranges::find_if(idle, [&](const Allocation& one) {
    return one.bytes == bytes && one.extra_padding == extra_padding;
  });
  if (is_kept && found != idle.end()) {
    owned_.push_back(std::move(*found));
    idle.erase(found);
  } else {
    void* data = gm_allocate(std::max<std::size_t>(bytes, 1), extra_padding);
    if (data == nullptr) reject("there is no memory for a buffer of {} bytes", bytes);
    owned_.push_back({GmPointer(static_cast<std::uint8_t*>(data)), bytes, extra_padding, is_kept});
  }
  return owned_.back().data.get();
}

std::uint8_t* LaunchBuffers::allocate(std::size_t bytes, std::size_t extra_padding) {
  const bool is_kept = bytes <= kMostKeptBytes;
  std::uint8_t* data = take(bytes, extra_padding, is_kept);
  if (is_kept) std::memset(data, 0, bytes + device_padding(bytes) - 32 + extra_padding);
  return data;
}

std::uint8_t* LaunchBuffers::allocate_untouched(std::size_t bytes) { return take(bytes, 32, true); }

void LaunchBuffers::declare(const void* data, std::size_t bytes, std::string_view name, GmRole role,
                            std::size_t padding) {
  // A caller may pass one tensor twice, or as input and output.
  const auto same = std::ranges::find(declared_, data, &GmBuffer::data);
  if (same == declared_.end()) {
    auto* kept = static_cast<char*>(arena_.allocate(name.size() + 1, 1));
    kept[name.copy(kept, name.size())] = '\0';
    declared_.push_back({.data = data,
                         .bytes = bytes,
                         .name = kept,
                         .role = role,
                         .padding = padding,
                         .is_private = true});
    return;
  }
  if (same->role != role) same->role = GmRole::InOut;
  if (bytes <= same->bytes) return;
  same->bytes = bytes;
  same->padding = padding;
}

// A read-only tensor is always copied, since nothing stops a store through a raw pointer.
std::uint8_t* LaunchBuffers::place(const TensorMemory& memory, std::size_t bytes,
                                   std::string_view name, GmRole role) {
  const bool is_output = role == GmRole::Output || role == GmRole::InOut;
  for (const Placed& input : inputs_) {
    if (input.home == memory.data && input.bytes == bytes && input.role == role)
      return input.in_use;
  }
  auto* data = static_cast<std::uint8_t*>(memory.data);
  std::size_t padding = memory.padding;
  if (data == nullptr || padding < device_padding(bytes) || memory.read_only ||
      memory.drops_stores) {
    data = allocate(bytes);
    padding = device_padding(bytes);
    if (bytes != 0) std::memcpy(data, memory.data, bytes);
    if (bytes != 0 && !is_output && !memory.drops_stores)
      inputs_.push_back({memory.data, data, bytes, role});
  }
  if (is_output) outputs_.push_back({memory.data, data, bytes, role});
  declare(data, bytes, name, role, padding);
  return data;
}

// Tensors may overlap, so every input is compared before anything is written.
void LaunchBuffers::copy_back(LaunchResult& result, const char* kernel) {
  std::erase_if(inputs_, [](const Placed& input) {
    return std::memcmp(input.home, input.in_use, input.bytes) == 0;
  });
  for (const Placed& input : inputs_) {
    if (input.role != GmRole::ReadOnly) {
      std::memcpy(input.home, input.in_use, input.bytes);
    } else if (result.ok()) {
      const char* name = std::ranges::find(declared_, input.in_use, &GmBuffer::data)->name;
      result.findings.push_back(
          {.id = FaultId::GmBounds,
           .message = message("the kernel stores to {}, which is read-only", name),
           .kernel = kernel});
    }
  }
  for (const Placed& output : outputs_) {
    if (output.in_use != output.home && output.bytes != 0)
      std::memcpy(output.home, output.in_use, output.bytes);
  }
}

}  // namespace hostcore::project
