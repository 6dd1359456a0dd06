#include "ops/registers/ub_access.h"

#include <algorithm>

#include "hostcore/detail/buffers.h"
#include "machine/taint_tracer.h"
#include "ops/call.h"

namespace hostcore::registers {
namespace {

const Op kTransfer({.name = "register load or store",
                    .types = on_950_only(),
                    .always_runs = true,
                    .is_in_function = true,
                    .fills_registers = true});

// A pointer this close to UB has run out of it, and is no array of the kernel's.
constexpr std::int64_t kNearBytes = 1 << 20;

// A kernel may also give an offset into UB as a pointer.
std::int64_t address_in_ub(const VectorState& state, const std::uint8_t* pointer) {
  const auto value = reinterpret_cast<std::intptr_t>(pointer);
  return std::abs(value) < kNearBytes ? value : value - reinterpret_cast<std::intptr_t>(state.ub);
}

bool is_in_gm(const Core& core, const std::uint8_t* pointer) {
  const GmRange& range = core.range_of({const_cast<std::uint8_t*>(pointer)});
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  return range.known && address >= range.begin && address < range.read_end;
}

// The tensor that starts at `address`, in the buffer that holds the most from there.
Local tensor_at(Core& core, std::uint32_t address, Site site) {
  Local best;
  for (std::size_t i = 0; i < core.memory.buffers().size(); ++i) {
    auto& buffer = const_cast<Buffer&>(core.memory.buffers()[i]);
    const std::uint32_t offset = address - buffer.address;
    if (buffer.memory == Memory::UB && offset < buffer.bytes && buffer.bytes - offset >= best.bytes)
      best = {&buffer, offset, buffer.bytes - offset};
  }
  return best.bytes != 0 ? best : detail::tensor_at(core.memory.arena(Memory::UB) + address, site);
}

void mark_undefined(const TaintTracer& tracer, Extent extent, std::uint8_t* marks) {
  if (tracer.undefined_bits(extent) == 0) return;
  if (extent.bytes == 1) return void(*marks = 0xFF);
  const std::uint64_t half = extent.bytes / 2;
  mark_undefined(tracer, {Memory::UB, extent.address, half}, marks);
  mark_undefined(tracer, {Memory::UB, extent.address + half, extent.bytes - half}, marks + half);
}

}  // namespace

void UbAccess::misaligned(const std::uint8_t* pointer, std::uint32_t alignment) const {
  const std::int64_t address = address_in_ub(state_, pointer);
  if (address < 0 || address >= state_.ub_bytes) return;
  raise(FaultId::Alignment, site_,
        message("{}'s address is {} bytes past a {}-byte boundary", api_, address % alignment,
                alignment),
        {message("it is address {} in UB", address),
         "LoadUnAlign and StoreUnAlign take any element's address"});
}

std::uint8_t* UbAccess::locate_closely(const std::uint8_t* pointer, std::uint32_t bytes) {
  const std::int64_t address = address_in_ub(state_, pointer);
  const std::uint32_t first_mark = std::exchange(bytes_, bytes_ + bytes);
  if (address >= 0 && address + bytes <= state_.ub_bytes) {
    if (is_observed()) pieces_.push_back({static_cast<std::uint32_t>(address), bytes, first_mark});
    return state_.ub + address;
  }
  if (is_in_gm(core_, pointer)) {
    raise(FaultId::BufferProtocol, site_,
          message("{}'s address is in GM, but a register reaches only UB", api_),
          {"copy the data into UB first, or use a SIMT function"});
  }
  if (address > -kNearBytes && address < state_.ub_bytes + kNearBytes) {
    raise(FaultId::LocalBounds, site_,
          message("{} covers bytes [{}, {}) of a UB of {}", api_, address, address + bytes,
                  state_.ub_bytes));
  }
  return const_cast<std::uint8_t*>(pointer);
}

// A pointer has no length, so the operand's own is that of the access.
void UbAccess::add_to_plan(Call& call, Use use, const char* role) const {
  const std::uint32_t begin = std::ranges::min(pieces_, {}, &Piece::address).address;
  Local place = tensor_at(core_, begin, site_);
  place.bytes = 0;
  for (const Piece& piece : pieces_)
    place.bytes = std::max(place.bytes, piece.address + piece.bytes - begin);
  call.unchecked(use, place, place.bytes, role);
}

const std::uint8_t* UbAccess::observe_load() {
  Call call(kTransfer, DType::Opaque, site_, api_);
  if (pieces_.empty() || call.is_ignored()) return nullptr;
  for (const VectorState::Store& store : state_.unordered) {
    const auto meets = [&](const Piece& piece) {
      return piece.address < store.end && store.begin <= piece.address;
    };
    if (store.from_register == owner_ || std::ranges::none_of(pieces_, meets)) continue;
    call.complain(FaultId::PipeRace, Severity::Warning, "order",
                  {message("{} may run before the store at {}, whose bytes it reads", api_,
                           to_string(store.site)),
                   "within a vector function, only accesses through one register keep their order",
                   "put LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>() between them"});
    break;
  }
  // A load takes a whole register even on a tail, and may so reach bytes that another pipe is
  // writing. Only its first block is sure to be wanted.
  const auto wanted = [](const Piece& piece) { return std::min(piece.bytes, kBlockBytes); };
  add_to_plan(call, Use::Read, "src");
  marks_.assign(bytes_, 0);
  call.run(
      1, [] {},
      [&](Tracer& tracer) {
        const auto* taints = dynamic_cast<const TaintTracer*>(&tracer);
        for (const Piece& piece : pieces_) {
          tracer.touch(Extent::of(tensor_at(core_, piece.address, site_), 0, wanted(piece)));
          if (taints != nullptr)
            mark_undefined(*taints, {Memory::UB, piece.address, piece.bytes},
                           &marks_[piece.first_mark]);
        }
      });
  return std::ranges::count(marks_, 0) == bytes_ ? nullptr : marks_.data();
}

void UbAccess::observe_store() {
  Call call(kTransfer, DType::Opaque, site_, api_);
  if (pieces_.empty() || call.is_ignored()) return;
  for (const Piece& piece : pieces_) {
    LocalMemory::check(tensor_at(core_, piece.address, site_), piece.bytes, Memory::UB,
                       {api_, "dst", site_}, 1);
    if (state_.open_functions == 0) continue;
    VectorState::Store* last = state_.unordered.empty() ? nullptr : &state_.unordered.back();
    if (last != nullptr && last->from_register == owner_ && last->end == piece.address) {
      last->end += piece.bytes;
    } else {
      state_.unordered.push_back({piece.address, piece.address + piece.bytes, owner_, site_});
    }
  }
  add_to_plan(call, Use::Write, "dst");
  const auto work = [&] {
    for (const Piece& piece : pieces_)
      std::memcpy(state_.ub + piece.address, &data_[piece.first_mark], piece.bytes);
  };
  call.run(1, work, [&](Tracer& tracer) {
    for (const Piece& piece : pieces_) {
      const Local place = tensor_at(core_, piece.address, site_);
      const std::uint8_t* marks = &marks_[piece.first_mark];
      for (std::uint32_t begin = 0, end = 0; begin < piece.bytes; begin = end) {
        while (end < piece.bytes && marks[end] == marks[begin]) ++end;
        tracer.write(marks[begin] != 0 ? Flow::Unspecified : Flow::Lanes,
                     Extent::of(place, begin, end - begin), {});
      }
    }
  });
}

}  // namespace hostcore::registers
