#include "ops/copy/atomic.h"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "base/process.h"
#include "base/raise.h"
#include "simd/dispatch/lane_index.h"

namespace hostcore {
namespace {

// Each stretch of GM has its lock, so that cores adding to different rows do not meet.
constexpr std::uint64_t kStretchBytes = 4096;
constexpr std::size_t kLocks = 256;

struct alignas(64) Lock {
  ForkSafeMutex mutex;
};
Lock locks[kLocks];

__attribute__((no_sanitize("thread"))) void touch(std::uintptr_t address) {
  [[maybe_unused]] const std::uint8_t byte = *reinterpret_cast<volatile std::uint8_t*>(address);
}

// For the types that the vector unit cannot add.
template <class T>
void combine_scalars(Atomic op, std::uint8_t* dst, const std::uint8_t* src, std::uint64_t count) {
  for (std::uint64_t i = 0; i < count * sizeof(T); i += sizeof(T)) {
    T old_value;
    T value;
    std::memcpy(&old_value, dst + i, sizeof(T));
    std::memcpy(&value, src + i, sizeof(T));
    if (op == Atomic::Add) {
      value = static_cast<T>(old_value + value);
    } else if (__builtin_isnan(static_cast<float>(old_value)) ||
               (op == Atomic::Max ? old_value > value : old_value < value)) {
      value = old_value;
    }
    std::memcpy(dst + i, &value, sizeof(T));
  }
}

}  // namespace

void check_atomic_type(const Core& core, DType type, Site site) {
  ArchSet archs = 0;
  if (type == DType::Float32) archs = kEveryArch;
  if (type == DType::Float16 || type == DType::Int16)
    archs = kEveryArch & ~arch_set(Arch::Ascend910A);
  if (type == DType::Int32) archs = arch_set(Arch::A2, Arch::Ascend950, Arch::Ascend310B);
  if (type == DType::Int8 || type == DType::BFloat16) archs = arch_set(Arch::A2, Arch::Ascend950);
  if (!core.chip().is_in(archs)) {
    raise(FaultId::Unsupported, site,
          message("{} has no atomics on {}", core.chip().name, name_of(type)));
  }
}

void combine_atomically(const Core& core, std::uint8_t* dst, const std::uint8_t* src,
                        std::uint64_t bytes) {
  const Atomic op = core.registers.atomic;
  const DType type = core.registers.atomic_type;
  const std::uint64_t size = bytes_of(type);
  const LaneOp lane_op = op == Atomic::Add   ? LaneOp::Add
                         : op == Atomic::Max ? LaneOp::Max
                                             : LaneOp::Min;
  const simd::LaneLoop* loop = find_lane_loop(core.isa(), {lane_op, type, type});
  while (bytes >= size) {
    const auto address = reinterpret_cast<std::uintptr_t>(dst);
    const std::uint64_t count =
        std::max<std::uint64_t>(1, std::min(bytes, kStretchBytes - address % kStretchBytes) / size);
    // A stray address has to crash here, where it does not leave the lock taken.
    touch(address);
    const std::lock_guard lock(locks[address / kStretchBytes % kLocks].mutex);
    if (type == DType::Int8) {
      combine_scalars<std::int8_t>(op, dst, src, count);
    } else if (type == DType::BFloat16) {
      combine_scalars<BFloat16>(op, dst, src, count);
    } else {
      loop->run(dst, dst, src, count, 0, false);
    }
    dst += count * size;
    src += count * size;
    bytes -= count * size;
  }
}

}  // namespace hostcore
