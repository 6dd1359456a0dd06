#include <algorithm>

#include "ops/registers/function.h"
#include "ops/registers/ub_access.h"

// Loads and stores of registers, in each of their distributions.
namespace hostcore {

using namespace registers;

namespace {

using detail::Distribution;
using detail::UnalignedCarry;
using Kind = Distribution::Kind;

// A distribution as it applies to one register.
struct LaneLayout {
  LaneLayout(Distribution how, const RegisterRef& ref, const RegisterRef* second, const char* api)
      : kind(how.kind),
        element(how.element_bytes != 0 ? how.element_bytes : ref.lane_bytes),
        ratio(how.ratio),
        size(size_of(ref)) {
    if ((kind == Kind::Interleaved) != (second != nullptr)) {
      raise(
          FaultId::ParameterRange, ref.site,
          message("{} takes two registers with an interleaving distribution, and only then", api));
    }
    if (kind != Kind::Plain && ref.parts != 1) refuse_type(api, ref);
    if (second != nullptr) require_same_lanes(api, ref, *second);
  }

  std::uint32_t ub_bytes() const {
    switch (kind) {
      case Kind::OneElement:
        return element;
      case Kind::EachTwice:
        return size / 2;
      case Kind::EveryOther:
      case Kind::Interleaved:
        return 2 * size;
      case Kind::OneBlock:
        return kBlockBytes;
      case Kind::ElementForEachBlock:
        return 8 * element;
      default:
        return size / ratio;
    }
  }
  std::uint32_t alignment() const { return std::min(ub_bytes(), kBlockBytes); }

  // Fills the first or the second register from UB's bytes.
  void spread(std::uint8_t* lanes, const std::uint8_t* ub, std::uint32_t which) const {
    if (kind == Kind::Plain) return void(std::memcpy(lanes, ub, size));
    with_width(element, [&]<class T>(T) {
      constexpr std::uint32_t kCount = kRegisterBytes / sizeof(T);
      constexpr std::uint32_t kBlock = kBlockBytes / sizeof(T);
      T* __restrict out = reinterpret_cast<T*>(lanes);
      const T* __restrict in = reinterpret_cast<const T*>(ub);
      const auto each = [&](auto source) {
        for (std::uint32_t i = 0; i < kCount; ++i) out[i] = in[source(i)];
      };
      if (kind == Kind::OneElement) return each([](std::uint32_t) { return 0; });
      if (kind == Kind::EachTwice) return each([](std::uint32_t i) { return i / 2; });
      if (kind == Kind::OneBlock) return each([](std::uint32_t i) { return i % kBlock; });
      if (kind == Kind::ElementForEachBlock)
        return each([](std::uint32_t i) { return i / kBlock; });
      if (kind != Kind::Packed) return each([&](std::uint32_t i) { return 2 * i + which; });
      std::fill_n(out, kCount, 0);
      for (std::uint32_t i = 0, lane = 0; lane < kCount; ++i, lane += ratio) out[lane] = in[i];
    });
  }

  // The reverse, from both registers at once.
  void collect(std::uint8_t* ub, const std::uint8_t* first, const std::uint8_t* second) const {
    if (kind == Kind::Plain || kind == Kind::OneElement)
      return void(std::memcpy(ub, first, ub_bytes()));
    with_width(element, [&]<class T>(T) {
      T* __restrict out = reinterpret_cast<T*>(ub);
      for (std::uint32_t i = 0, lane = 0; lane < kRegisterBytes / sizeof(T); lane += ratio) {
        out[i++] = reinterpret_cast<const T*>(first)[lane];
        if (kind == Kind::Interleaved) out[i++] = reinterpret_cast<const T*>(second)[lane];
      }
    });
  }

  Kind kind;
  std::uint32_t element;
  std::uint32_t ratio;
  std::uint32_t size;
};

void load(const char* api, const RegisterRef& dst, const RegisterRef* second,
          const std::uint8_t* from, const LaneLayout& layout, std::uint32_t alignment) {
  UbAccess ub(api, dst);
  const std::uint8_t* bytes = ub.read(from, layout.ub_bytes(), alignment);
  const std::uint8_t* marks = ub.finish_load();
  for (const RegisterRef* target : {&dst, second}) {
    if (target == nullptr) break;
    const std::uint32_t which = target == second ? 1 : 0;
    if (marks != nullptr) layout.spread(data_of(*target), marks, which);
    target->header->undefined =
        marks != nullptr ? condense(data_of(*target), layout.size) : ByteMask{};
    layout.spread(data_of(*target), bytes, which);
  }
}

// A register's bytes, and beside them which are undefined.
struct Marked {
  explicit Marked(const RegisterRef& ref) : data(data_of(ref)) {
    expand(ref.header->undefined, marks, size_of(ref));
  }

  const std::uint8_t* data;
  alignas(32) std::uint8_t marks[kPairBytes];
};

bool has_block(const ByteMask& mask, std::uint32_t block) {
  return static_cast<std::uint32_t>(mask.words[block / 2] >> block % 2 * 32) != 0;
}

bool has_every_block(const ByteMask& mask) {
  return std::ranges::all_of(mask.words,
                             [](auto word) { return word >> 32 != 0 && word << 32 != 0; });
}

// Loads pieces of `bytes` to every `pitch` bytes of dst. place(i) is null for one that is left out.
template <class Place>
void load_pieces(const char* api, const RegisterRef& dst, std::uint32_t bytes, std::uint32_t pitch,
                 Place place) {
  UbAccess ub(api, dst);
  alignas(32) std::uint8_t result[kPairBytes] = {};
  const std::uint32_t count = size_of(dst) / pitch;
  for (std::uint32_t i = 0; i < count; ++i) {
    if (const std::uint8_t* from = place(i))
      std::memcpy(result + i * pitch, ub.read(from, bytes, bytes), bytes);
  }
  dst.header->undefined = {};
  if (const std::uint8_t* marks = ub.finish_load()) {
    alignas(32) std::uint8_t placed[kPairBytes] = {};
    for (std::uint32_t i = 0; i < count; ++i) {
      if (place(i) != nullptr)
        std::memcpy(placed + i * pitch, std::exchange(marks, marks + bytes), bytes);
    }
    dst.header->undefined = condense(placed, size_of(dst));
  }
  std::memcpy(data_of(dst), result, size_of(dst));
}

std::uint64_t index_at(const RegisterRef& index, std::uint32_t lane) {
  std::uint64_t value = 0;
  std::memcpy(&value, data_of(index) + lane * index.lane_bytes, index.lane_bytes);
  // An address has 32 bits, so a negative index steps back.
  return index.lane_bytes >= 4 ? static_cast<std::int32_t>(value) : value;
}

void require_indices(const char* api, const RegisterRef& data, const RegisterRef& index,
                     std::uint32_t lanes) {
  if (index.lane_bytes == 1 || count_of(index) < lanes) refuse_unlike(api, data, index);
}

}  // namespace

void detail::load_register(const RegisterRef& dst, const RegisterRef* second,
                           const std::uint8_t* from, Distribution how) {
  const LaneLayout layout(how, dst, second, "LoadAlign");
  load("LoadAlign", dst, second, from, layout, layout.alignment());
}

void detail::store_register(std::uint8_t* to, const RegisterRef& src, const RegisterRef* second,
                            const ByteMask& mask, Distribution how) {
  const LaneLayout layout(how, src, second, "StoreAlign");
  UbAccess ub("StoreAlign", src);
  ub.require_aligned(to, layout.alignment());
  const std::uint32_t step = layout.element * layout.ratio / src.parts;
  const bool ignores_mask = layout.kind == Kind::OneElement || layout.kind == Kind::Interleaved;
  if (ignores_mask &&
      !(layout.kind == Kind::OneElement ? bit_of(mask, 0) : has_every_lane(mask, step)))
    rests_on_guess(src.site,
                   "an interleaving store, or one of the first element, ignores its mask");
  const RegisterRef& other = second != nullptr ? *second : src;
  alignas(32) std::uint8_t bytes[kPairBytes];
  alignas(32) std::uint8_t marks[kPairBytes];
  layout.collect(bytes, data_of(src), data_of(other));
  if (ub.is_observed()) layout.collect(marks, Marked(src).marks, Marked(other).marks);
  if (ignores_mask || has_every_lane(mask, step)) {
    ub.write(to, bytes, marks, layout.ub_bytes());
  } else {
    for_each_active_run(mask, step, [&](std::uint32_t first, std::uint32_t lanes) {
      const std::uint32_t at = first * layout.element;
      ub.write(to + at, bytes + at, marks + at, lanes * layout.element);
    });
  }
  ub.finish_store();
}

void detail::load_blocks(const RegisterRef& dst, const std::uint8_t* from, std::uint32_t stride,
                         const ByteMask& mask) {
  if (dst.parts != 1) refuse_type("LoadAlign", dst);
  if (!has_every_block(mask)) rests_on_guess(dst.site, "a block with no active lane loads as 0");
  load_pieces("LoadAlign", dst, kBlockBytes, kBlockBytes, [&](std::uint32_t block) {
    return has_block(mask, block) ? from + std::uint64_t{block} * stride * kBlockBytes : nullptr;
  });
}

void detail::store_blocks(std::uint8_t* to, const RegisterRef& src, std::uint32_t stride,
                          const ByteMask& mask) {
  if (src.parts != 1) refuse_type("StoreAlign", src);
  UbAccess ub("StoreAlign", src);
  ub.require_aligned(to, kBlockBytes);
  const Marked source(src);
  for (std::uint32_t block = 0; block < kRegisterBytes / kBlockBytes; ++block) {
    const std::uint32_t at = block * kBlockBytes;
    if (has_block(mask, block))
      ub.write(to + std::uint64_t{at} * stride, source.data + at, source.marks + at, kBlockBytes);
  }
  ub.finish_store();
}

void detail::load_mask(ByteMask& dst, const std::uint8_t* from, std::uint32_t bytes, Site site) {
  UbAccess ub("LoadAlign", &dst, site);
  const std::uint8_t* in = ub.read(from, bytes, std::min(bytes, kBlockBytes));
  ub.finish_load();
  for (std::uint32_t bit = 0; bit < kRegisterBytes; ++bit) {
    const std::uint32_t source = bit * bytes / sizeof(ByteMask);
    set_bits(dst, bit, 1, (in[source / 8] >> source % 8 & 1) != 0);
  }
}

void detail::store_mask(std::uint8_t* to, const ByteMask& src, std::uint32_t bytes, Site site) {
  UbAccess ub("StoreAlign", &src, site);
  ub.require_aligned(to, bytes);
  ByteMask out;
  for (std::uint32_t bit = 0; bit < 8 * bytes; ++bit)
    set_bits(out, bit, 1, bit_of(src, bit * sizeof(ByteMask) / bytes));
  constexpr std::uint8_t kAllDefined[sizeof(ByteMask)] = {};
  ub.write(to, reinterpret_cast<const std::uint8_t*>(out.words), kAllDefined, bytes);
  ub.finish_store();
}

void detail::gather_lanes(const RegisterRef& dst, const std::uint8_t* from,
                          std::uint32_t element_bytes, const RegisterRef& index,
                          const ByteMask& mask) {
  // Bytes are gathered into 16-bit lanes, and with 32-bit indices, so are halves into 32-bit ones.
  const std::uint32_t lanes = std::min(count_of(dst), count_of(index));
  const std::uint32_t pitch = size_of(dst) / lanes;
  require_indices("Gather", dst, index, lanes);
  if (element_bytes > pitch) refuse_unlike("Gather", dst, index);
  rests_on_guess(dst.site, "Gather's indices count elements, and an inactive lane gets 0");
  if (element_bytes != pitch)
    rests_on_guess(dst.site, "Gather puts a narrow element in the low part of a lane");
  const ByteMask unsure = index.header->undefined;
  load_pieces("Gather", dst, element_bytes, pitch, [&](std::uint32_t lane) {
    const bool is_active = bit_of(mask, lane * (kRegisterBytes / lanes));
    return is_active ? from + index_at(index, lane) * element_bytes : nullptr;
  });
  for (std::uint32_t lane = 0, step = kRegisterBytes / lanes; lane < lanes && !is_empty(unsure);
       ++lane) {
    if (bit_of(mask, lane * step) && bit_of(unsure, lane * step_of(index)))
      set_bits(dst.header->undefined, lane * step, step, true);
  }
}

void detail::gather_blocks(const RegisterRef& dst, const std::uint8_t* from,
                           const RegisterRef& index, const ByteMask& mask) {
  if (dst.parts != 1 || index.lane_bytes != 4) refuse_unlike("GatherB", dst, index);
  rests_on_guess(dst.site, "GatherB's indices count bytes");
  load_pieces("GatherB", dst, kBlockBytes, kBlockBytes, [&](std::uint32_t block) {
    return has_block(mask, block) ? from + index_at(index, block) : nullptr;
  });
}

void detail::scatter_lanes(std::uint8_t* to, const RegisterRef& src, const RegisterRef& index,
                           const ByteMask& mask) {
  // Bytes are scattered from 16-bit lanes.
  const std::uint32_t lanes = std::min(count_of(src), kRegisterBytes / 2);
  require_indices("Scatter", src, index, lanes);
  rests_on_guess(src.site, "Scatter's indices count elements, and of equal ones the last wins");
  UbAccess ub("Scatter", src);
  const Marked source(src);
  for (std::uint32_t lane = 0; lane < lanes; ++lane) {
    if (!bit_of(mask, lane * (kRegisterBytes / lanes))) continue;
    const std::uint32_t at = lane * (size_of(src) / lanes);
    ub.write(to + index_at(index, lane) * src.lane_bytes, source.data + at, source.marks + at,
             src.lane_bytes);
  }
  ub.finish_store();
}

void detail::load_unaligned(const RegisterRef& dst, UnalignedCarry* carry, const std::uint8_t* from,
                            std::int64_t step) {
  load("LoadUnAlign", dst, nullptr, from, {{Kind::Plain, 0}, dst, nullptr, "LoadUnAlign"},
       dst.lane_bytes);
  // Without LoadUnAlignPre, the device has nothing for the rest of the first block.
  const auto into_block =
      static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(from) % kBlockBytes);
  if (carry == nullptr) return;
  const std::uint8_t* expected = std::exchange(carry->primed_for, from + step);
  if (into_block == 0 || expected == from) return;
  if (expected == nullptr)
    return set_bits(dst.header->undefined, 0, (kBlockBytes - into_block) / dst.parts, true);
  rests_on_guess(dst.site,
                 "LoadUnAlign needs no new Pre where it does not follow on from the last");
}

void detail::store_unaligned(std::uint8_t* to, const RegisterRef& src, UnalignedCarry& carry,
                             std::uint32_t lanes) {
  if (lanes > count_of(src)) {
    raise(
        FaultId::ParameterRange, src.site,
        message("StoreUnAlign's count is {}, but the register has {} lanes", lanes, count_of(src)));
  }
  UbAccess ub("StoreUnAlign", src);
  ub.require_aligned(to, src.lane_bytes);
  // What waits belongs just before this store, or else it is lost.
  const std::uint32_t waiting = carry.address + carry.bytes == to ? carry.bytes : 0;
  const std::uint32_t total = waiting + lanes * src.lane_bytes;
  std::uint8_t bytes[kBlockBytes + kPairBytes];
  std::uint8_t marks[kBlockBytes + kPairBytes];
  std::memcpy(bytes, carry.data, kBlockBytes);
  std::memcpy(marks, carry.marks, kBlockBytes);
  std::memcpy(bytes + waiting, data_of(src), size_of(src));
  expand(src.header->undefined, marks + waiting, size_of(src));
  std::uint8_t* start = to - waiting;
  carry.bytes =
      std::min<std::uint32_t>(total, reinterpret_cast<std::uintptr_t>(start + total) % kBlockBytes);
  const std::uint32_t now = total - carry.bytes;
  carry.address = start + now;
  std::memcpy(carry.data, bytes + now, carry.bytes);
  std::memcpy(carry.marks, marks + now, carry.bytes);
  ub.write(start, bytes, marks, now);
  ub.finish_store();
}

void detail::store_squeezed(std::uint8_t* to, const RegisterRef& src, UnalignedCarry& carry) {
  VectorState& state = state_of(Core::current(src.site), src.site);
  if (state.unstored.empty()) {
    raise(FaultId::ParameterRange, src.site,
          "StoreUnAlign without a count needs a Squeeze with STORE_REG before it");
  }
  const VectorState::Squeezed oldest = state.unstored.front();
  state.unstored.pop_front();
  store_unaligned(to + oldest.offset, src, carry, oldest.lanes);
  carry.is_appended = true;
}

void detail::store_mask_unaligned(std::uint8_t* to, const ByteMask& src, std::uint32_t lane_bytes,
                                  UnalignedCarry& carry, Site site) {
  rests_on_guess(site, "an unaligned store of a mask writes one bit for each lane");
  struct {
    RegisterHeader header;
    ByteMask lanes[kRegisterBytes / sizeof(ByteMask)];
  } packed{};
  for (std::uint32_t lane = 0; lane < kRegisterBytes / lane_bytes; ++lane)
    set_bits(packed.lanes[0], lane, 1, bit_of(src, lane * lane_bytes));
  RegisterRef bytes(DType::UInt8, site);
  bytes.header = &packed.header;
  store_unaligned(to, bytes, carry, sizeof(ByteMask) / lane_bytes);
}

void detail::flush_unaligned(UnalignedCarry& carry, const std::uint8_t* end, Site site) {
  if (!std::exchange(carry.is_appended, false) && carry.bytes != 0 && end != nullptr &&
      end != carry.address + carry.bytes)
    rests_on_guess(site, "StoreUnAlignPost ends the last store, whatever address it is given");
  UbAccess ub("StoreUnAlignPost", &carry, site);
  ub.write(carry.address, carry.data, carry.marks, std::exchange(carry.bytes, 0));
  ub.finish_store();
}

}  // namespace hostcore
