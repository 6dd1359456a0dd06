#include "base/raise.h"
#include "hostcore/detail/tensor_address.h"
#include "machine/core.h"

// Tensors that a kernel aims by hand: through address_, or as the pointers of raw intrinsics.
namespace hostcore {
namespace {

using detail::AddressPart;

// get_imm gives addresses from UB's start, whichever memory they are meant for.
std::uint64_t offset_of(Core& core, Memory memory, std::uint64_t address, Site site) {
  const std::uint64_t largest = std::max(core.chip().l1_bytes, core.chip().ub_bytes);
  if (address <= largest) return address;
  for (const Memory arena : {memory, Memory::UB}) {
    const std::uint64_t offset =
        address - reinterpret_cast<std::uintptr_t>(core.memory.arena(arena));
    if (offset <= (arena == Memory::UB ? largest : capacity_of(arena, core.chip()))) return offset;
  }
  raise(FaultId::LocalBounds, site,
        message("the address {:#x} is not in {}", address, name_of(memory)));
}

// The two fields come in either order, so until the position is known an address may be past UB.
Local aimed(Core& core, Position position, std::uint64_t address, std::uint32_t bytes, Site site) {
  const Memory memory = position == Position::MAX ? Memory::UB : memory_of(position, core.chip());
  if (memory == Memory::GM) return detail::place_tensor(position, 0, 0, site);
  const auto offset = static_cast<std::uint32_t>(offset_of(core, memory, address, site));
  if (position == Position::MAX && offset > core.chip().ub_bytes)
    return {&detail::no_buffer, offset, bytes};
  Local place = detail::place_tensor(position == Position::MAX ? Position::VECCALC : position,
                                     offset, 0, site);
  place.bytes = bytes;
  return place;
}

}  // namespace

Local detail::tensor_in(Position position, std::uint64_t address, Site site) {
  Local place = aimed(Core::current(site), position, address, 0, site);
  place.bytes = place.buffer->bytes - place.offset;
  return place;
}

std::uint64_t detail::read_address(const Local& place, AddressPart part) {
  if (part == AddressPart::Position) return static_cast<std::uint64_t>(place.buffer->position);
  if (part == AddressPart::Length) return place.bytes;
  if (place.buffer == &no_buffer) return place.offset;
  LocalMemory& memory = Core::current(Site::nowhere()).memory;
  return reinterpret_cast<std::uintptr_t>(memory.arena(place.buffer->memory)) +
         (place.buffer->address + place.offset);
}

Local detail::place_of(const TBuffAddr& address, Site site) {
  Core& core = Core::current(site);
  const auto position = std::min(static_cast<Position>(address.logicPos), Position::MAX);
  const Memory memory = position == Position::MAX ? Memory::GM : memory_of(position, core.chip());
  const std::uint64_t offset =
      memory == Memory::GM ? 0 : offset_of(core, memory, address.bufferAddr, site);
  auto* buffer = reinterpret_cast<Buffer*>(address.bufferHandle);
  if (buffer == nullptr || buffer == &no_buffer || buffer->memory != memory)
    return place_tensor(position, offset, address.dataLen, site);
  return {buffer, static_cast<std::uint32_t>(offset) - buffer->address, address.dataLen};
}

detail::TBuffAddr detail::fields_of(const Local& place) {
  return {place.bytes, read_address(place, AddressPart::Start),
          reinterpret_cast<std::uint8_t*>(place.buffer),
          static_cast<std::uint8_t>(place.buffer->position)};
}

void detail::write_address(Local& place, AddressPart part, std::uint64_t value, Site site) {
  Core& core = Core::current(site);
  if (part == AddressPart::Length) {
    place.bytes = static_cast<std::uint32_t>(value);
  } else if (part == AddressPart::Position) {
    const auto position =
        static_cast<Position>(std::min(value, static_cast<std::uint64_t>(Position::MAX)));
    place = aimed(core, position, place.buffer->address + place.offset, place.bytes, site);
  } else {
    // A tensor that is in UB only because no position was given yet may still leave it.
    const Position position = place.buffer->position;
    place = aimed(core, position == Position::VECCALC ? Position::MAX : position, value,
                  place.bytes, site);
  }
}

}  // namespace hostcore
