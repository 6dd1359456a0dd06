#include "machine/function_type.h"

#include <unwind.h>

#include <algorithm>
#include <atomic>
#include <span>

#include "base/process.h"
#include "base/raise.h"

namespace hostcore {
namespace {

using detail::PlacedMark;
using detail::TypeMark;

struct MarkedFunction {
  const detail::PlacedMarks* owner;
  const void* function;
  TypeMark mark;
};

struct MarkedFunctions {
  ForkSafeMutex mutex;
  std::vector<MarkedFunction> list;
};

// Most programs have none, and their launches then take no lock.
std::atomic<bool> has_rows = false;

MarkedFunctions& rows() {
  static MarkedFunctions& all = *new MarkedFunctions;
  return all;
}

// A KERNEL_TASK_TYPE_DEFAULT runs before the KERNEL_TASK_TYPE that overrides it.
bool key_asks_for_these_cores(const Team& team) {
  const std::lock_guard lock(rows().mutex);
  return std::ranges::any_of(rows().list, [&](const MarkedFunction& row) {
    return row.mark.kind == TypeMark::Keyed && row.mark.key == team.launch().tiling_key &&
           team.has_cores_of(static_cast<KernelType>(row.mark.type));
  });
}

[[noreturn]] void refuse_cores(KernelType type, Site site) {
  constexpr const char* kNames[] = {"Inferred", "VectorOnly", "CubeOnly", "Mix1To1", "Mix1To2"};
  raise(FaultId::Unsupported, site,
        message("the kernel needs the cores of KernelType::{}, but its launch started others",
                kNames[static_cast<int>(type)]),
        {"a launch sees this statement only in the very function that it is given; give the launch "
         "that type, or build the kernel as an entry with hostcore cc"});
}

}  // namespace

detail::PlacedMarks::PlacedMarks(const PlacedMark* begin, const PlacedMark* end) {
  std::vector<MarkedFunction> own;
  for (const PlacedMark& placed : std::span(begin, end))
    own.push_back({this, _Unwind_FindEnclosingFunction(placed.code), placed.mark});
  const std::lock_guard lock(rows().mutex);
  rows().list.insert(rows().list.end(), own.begin(), own.end());
  has_rows = true;
}

detail::PlacedMarks::~PlacedMarks() {
  const std::lock_guard lock(rows().mutex);
  std::erase_if(rows().list, [&](const MarkedFunction& row) { return row.owner == this; });
}

KernelType type_of_function(const Launch& launch, const Chip& chip, detail::AnyFunction function) {
  if (function == nullptr || !has_rows) return launch.type;
  KernelType declared = launch.type;
  KernelType inferred = KernelType::Inferred;
  const std::lock_guard lock(rows().mutex);
  for (const auto& [owner, place, mark] : rows().list) {
    if (place != reinterpret_cast<const void*>(function)) continue;
    const auto type = static_cast<KernelType>(mark.type);
    if (mark.kind == TypeMark::Keyed && mark.key == launch.tiling_key) return type;
    if (mark.kind == TypeMark::Default) declared = type;
    if (mark.kind == TypeMark::Matmul)
      inferred = type_for_matmul(type == KernelType::CubeOnly, launch.block_dim, chip);
  }
  return declared != KernelType::Inferred ? declared : inferred;
}

void detail::declare_kernel_type(KernelType type, Site site) {
  Core& core = Core::current(site);
  if (!core.team().has_cores_of(type) && !key_asks_for_these_cores(core.team()))
    refuse_cores(type, site);
  core.has_declared_type = true;
}

void require_cores_for_matmul(const Core& core, bool on_cube_core, Site site) {
  const KernelType type = type_for_matmul(on_cube_core, core.identity.block_count, core.chip());
  if (!core.has_declared_type && core.team().type() == KernelType::Inferred &&
      !core.team().has_cores_of(type)) {
    refuse_cores(type, site);
  }
}

}  // namespace hostcore
