#include "hostcore/detail/kernel_image.h"

#include <algorithm>
#include <span>

#include "base/raise.h"
#include "machine/core.h"
#include "machine/function_type.h"
#include "machine/globals.h"
#include "machine/repeated_entry.h"
#include "machine/team.h"

namespace hostcore {
namespace {

using detail::ImageEntry;
using detail::KernelImage;

KernelType declared_type(const ImageEntry& entry, std::uint64_t key) {
  const std::span keyed(entry.keyed_types, entry.keyed_type_count);
  const auto found = std::ranges::find(keyed, key, &detail::TypeMark::key);
  return static_cast<KernelType>(found != keyed.end() ? found->type : entry.declared_type);
}

// What the kernel declares comes first, then what the launch asks for, then what its code shows.
void require_cores(Core& core, const KernelImage& image, const ImageEntry& entry) {
  Team& team = core.team();
  KernelType type = declared_type(entry, core.identity.tiling_key);
  core.has_declared_type = type != KernelType::Inferred;
  if (!core.has_declared_type) type = team.type();
  if (type == KernelType::Inferred) {
    type = entry.can_be_cube_only != 0
               ? type_for_matmul(true, core.identity.block_count, core.chip())
               : static_cast<KernelType>(entry.inferred_type);
  }
  if (!core.chip().is_split() && entry.for_cube_core != entry.for_vector_core &&
      type != KernelType::Inferred && type != KernelType::VectorOnly) {
    raise(FaultId::Unsupported, Site::nowhere(),
          message(
              "the kernel was built in two sides for architecture {}, but {} has one kind of core",
              image.npu_arch, core.chip().name),
          {"build it for that chip"});
  }
  team.require({type, image.auto_sync != 0});
}

[[gnu::noinline]] detail::Way consult(const KernelImage& image, const void* door, Core* core,
                                      RepeatedEntry* repeated) {
  using detail::AnyFunction, detail::kImageVersion;
  if (image.version != kImageVersion) {
    raise(FaultId::Unsupported, Site::nowhere(),
          message("the kernel's image has version {}, but this hostcore runs version {}",
                  image.version, kImageVersion),
          {"build the kernel again"});
  }
  const std::span entries(image.entries, image.entry_count);
  const auto entry = std::ranges::find(entries, door, &ImageEntry::door);
  if (entry == entries.end() || (!entry->for_vector_core && !entry->for_cube_core)) {
    raise(FaultId::Unsupported, Site::nowhere(), "the device's passes have no code for this kernel",
          {"a template is compiled for the device only where those passes see its launch"});
  }
  if (core != nullptr) {
    require_cores(*core, image, *entry);
    if (entry->variable_count != 0) take_globals({entry->variables, entry->variable_count});
  }
  const bool is_cube = core != nullptr && core->identity.kind == CoreKind::Cube;
  const AnyFunction function = is_cube ? entry->for_cube_core : entry->for_vector_core;
  const bool is_here = function == entry->function;
  if (is_here && core != nullptr && !core->observed())
    core->memory.limit_shortcuts(entry->shortcuts);
  if (repeated != nullptr) *repeated = {door, {is_here, function}};
  return {is_here, function};
}

}  // namespace

detail::Way detail::enter_kernel(const KernelImage& image, const void* door) {
  Core* core = Core::current_or_null();
  RepeatedEntry* repeated = core != nullptr ? core->attachments.find<RepeatedEntry>() : nullptr;
  if (repeated != nullptr && repeated->door == door) return repeated->way;
  return consult(image, door, core, repeated);
}

}  // namespace hostcore
