#include "observers/probes/raw_access.h"

#include <algorithm>
#include <cstring>

#include "hostcore/detail/buffers.h"
#include "machine/team.h"
#include "observers/probes/misuse.h"
#include "ops/call.h"

namespace hostcore::probes {
namespace {

constexpr OpInfo row_on(Pipe pipe, const char* name) {
  return {.name = name,
          .pipe = pipe,
          .always_runs = true,
          .element = ElementAccess::Value,
          .is_in_function = pipe == Pipe::V};
}

constexpr OpInfo kRawLoad = row_on(Pipe::S, "raw load");
constexpr OpInfo kRawStore = row_on(Pipe::S, "raw store");
// SIMT threads are the vector unit's, and do not go through the scalar cache.
constexpr OpInfo kThreadLoad = row_on(Pipe::V, "SIMT load");
constexpr OpInfo kThreadStore = row_on(Pipe::V, "SIMT store");

// The buffer that the pointer came from, or else the newest that holds the address.
std::optional<Local> find_in_ub(Core& core, const RawAccess& access) {
  Buffer* buffer = has_buffer(access.mark) ? buffer_of(access.mark) : nullptr;
  const auto offset_in = [&](const Buffer& one) {
    return access.address - reinterpret_cast<std::uintptr_t>(one.storage);
  };
  // Further than this from a buffer, a pointer is no longer into local memory at all.
  constexpr std::uint64_t kReach = 1U << 30;
  if (buffer != nullptr && buffer->memory != Memory::UB) return std::nullopt;
  if (buffer != nullptr && buffer->storage != nullptr && offset_in(*buffer) + kReach < 2 * kReach)
    return Local{buffer, static_cast<std::uint32_t>(offset_in(*buffer))};

  const auto* address = reinterpret_cast<const void*>(access.address);
  if (!core.memory.holds(Memory::UB, address)) return std::nullopt;
  const auto& buffers = core.memory.buffers();
  for (std::size_t i = buffers.size(); i-- > 0;) {
    Buffer& one = buffers[i];
    // Which of two pools' queues is meant cannot be told, so a freed tensor is not blamed.
    if (one.memory == Memory::UB && one.state != Buffer::State::Free &&
        offset_in(one) < one.bytes && access.bytes <= one.bytes - offset_in(one)) {
      return Local{&one, static_cast<std::uint32_t>(offset_in(one))};
    }
  }
  return detail::tensor_at(address, Site::nowhere());
}

const GmRange* find_in_gm(Probes& probes, std::uintptr_t address) {
  const auto holds = [&](const GmRange& range) {
    return address >= range.begin && address < range.read_end;
  };
  if (probes.last_range != nullptr && holds(*probes.last_range)) return probes.last_range;
  GmMap& gm = probes.core->team().gm();
  const auto* pointer = reinterpret_cast<const void*>(address);
  if (address < GmRange().begin) return &gm.find(nullptr);
  if (std::ranges::none_of(gm.ranges(), holds)) {
    constexpr int kPageBits = 12;
    if (address >> kPageBits == probes.last_page_outside) return nullptr;
    if (!gm_find(pointer)) {
      probes.last_page_outside = address >> kPageBits;
      return nullptr;
    }
  }
  return probes.last_range = &gm.find(pointer);
}

bool is_inside(const GmRange& range, const RawAccess& access) {
  return access.address >= range.begin &&
         access.address + access.bytes <= (access.stores ? range.write_end : range.read_end);
}

// Observers see the plan of a GetValue or a SetValue.
template <class Place>
void issue(const OpInfo& row, Place place, const Point& point, const RawAccess& access) {
  // The instruction does the store too, so that races can compare values. One of unknown bytes
  // leaves what is there.
  auto* address = reinterpret_cast<void*>(access.address);
  const void* value = access.value != nullptr ? access.value : address;
  Call call(row, access.is_float ? DType::Float32 : DType::Opaque, site_of(point));
  const Operand* element = nullptr;
  if constexpr (std::is_same_v<Place, Local>) {
    element = &call.operand(access.stores ? Use::Write : Use::Read, place, access.bytes, "element",
                            {.alignment = 1});
  } else {
    element = &call.operand(access.stores ? GmAccess::Write : GmAccess::Read, place, access.bytes,
                            "element");
  }
  if (access.stores) call.plan().stored = value;
  call.plan().alignment = static_cast<std::uint8_t>(point.bytes);
  const auto work = [&] {
    if (access.value != nullptr) std::memmove(address, value, access.bytes);
    if (!access.stores && element->memory == Memory::GM && row.pipe == Pipe::S)
      call.core().polls.note_small_read(call.core(), address, access.bytes, call.site());
  };
  call.run(0, work, [&](Tracer& tracer) {
    if (access.stores) return tracer.write(Flow::Lanes, element->all(), {});
    // A struct may have padding.
    access.bytes <= sizeof(std::uint64_t) ? tracer.use(element->all())
                                          : tracer.touch(element->all());
  });
}

}  // namespace

bool announce(Probes& probes, const Point& point, RawAccess access) {
  Core& core = *probes.core;
  const std::optional<Local> local = find_in_ub(core, access);
  const GmRange* range = local ? nullptr : find_in_gm(probes, access.address);
  if (!local && range == nullptr) return false;
  if (access.bytes == 0 || access.bytes > UINT32_MAX) return true;
  // Only the checker may stop what the default mode lets pass, or have a store done twice: with
  // cores side by side, another's could come between.
  if (probes.root == nullptr) {
    if (local ? !is_in_buffer(*local, access.bytes) : !is_inside(*range, access)) return true;
    access.value = nullptr;
  }
  const OpInfo& row = probes.block->is_running ? (access.stores ? kThreadStore : kThreadLoad)
                                               : (access.stores ? kRawStore : kRawLoad);
  if (local) {
    issue(row, *local, point, access);
  } else {
    const Global place{reinterpret_cast<std::uint8_t*>(access.address), range};
    issue(row, place, point, access);
  }
  return true;
}

}  // namespace hostcore::probes
