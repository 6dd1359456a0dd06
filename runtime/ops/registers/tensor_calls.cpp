#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>

#include "base/convert.h"
#include "hostcore/blocks.h"
#include "hostcore/detail/register_tensors.h"
#include "machine/guess.h"
#include "ops/call.h"

namespace hostcore {
namespace {

constexpr Types kOn950 = on_950_only();

const Op kElementwise({.name = "register calls element by element", .types = kOn950});
const Op kSort({.name = "Sort with a SortConfig", .types = kOn950, .overlap = Overlap::Forbidden});
const Op kBroadcast({.name = "Broadcast with a BroadcastTiling",
                     .types = kOn950,
                     .overlap = Overlap::Forbidden});
const Op kPhilox({.name = "register calls for random words",
                  .types = on_950_only(type_set(DType::Float32, DType::Int32, DType::UInt32))});

std::uint64_t repeats_for(const Operand& operand) { return divide_up(operand.bytes, kRepeatBytes); }

// After the other operands.
void add_leftovers(Call& call, const detail::TensorCall& given) {
  call.spoils(given.scratch);
  if (given.may_reuse_source)
    rests_on_guess(call.site(), "the 950's own calls on tensors keep a source with isReuseSource");
}

// Unsigned numbers in the order of the elements.
std::vector<std::uint64_t> sort_keys(DType type, const std::uint8_t* elements,
                                     std::uint32_t count) {
  const std::uint64_t size = bytes_of(type);
  const std::uint64_t sign = 1ULL << (8 * size - 1);
  std::vector<std::uint64_t> keys(count);
  for (std::uint64_t& key : keys) {
    std::memcpy(&key, std::exchange(elements, elements + size), size);
    if (is_float(type) && key >= sign) {
      key ^= sign | (sign - 1);
    } else if (is_float(type) || is_signed_integer(type)) {
      key ^= sign;
    }
  }
  return keys;
}

std::array<std::uint32_t, 4> philox(const detail::RandomWords& words, std::uint64_t index) {
  __extension__ unsigned __int128 counter = 0;
  std::memcpy(&counter, words.counter, sizeof(counter));
  auto state = std::bit_cast<std::array<std::uint32_t, 4>>(counter + index);
  for (std::uint32_t round = 0; round < words.rounds; ++round) {
    const std::uint64_t first = 0xD2511F53ULL * state[0];
    const std::uint64_t second = 0xCD9E8D57ULL * state[2];
    state = {
        static_cast<std::uint32_t>(second >> 32) ^ state[1] ^ (words.key[0] + round * 0x9E3779B9),
        static_cast<std::uint32_t>(second),
        static_cast<std::uint32_t>(first >> 32) ^ state[3] ^ (words.key[1] + round * 0xBB67AE85),
        static_cast<std::uint32_t>(first)};
  }
  return state;
}

}  // namespace

void detail::compute_elements(TensorCall given, std::initializer_list<Elements> operands,
                              std::uint32_t count, ElementWork work, const void* context,
                              Site site) {
  Call call(kElementwise, DType::Opaque, site, given.api);
  if (call.is_ignored() || count == 0) return;
  std::array<const Operand*, 4> added{};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Elements& one = operands.begin()[i];
    if (one.bytes == 0) continue;
    added.at(i) =
        &call.operand(i == 0 ? Use::Write : Use::Read, one.place, std::uint64_t{count} * one.bytes,
                      i == 0 ? "dst" : "src", {.lane_bits = 8 * one.bytes});
  }
  add_leftovers(call, given);
  const auto run = [&] {
    std::array<std::uint8_t*, 4> data{};
    std::ranges::transform(added, data.begin(),
                           [](const Operand* one) { return one != nullptr ? one->data : nullptr; });
    work(context, data.data());
  };
  call.run(repeats_for(*added[0]), run, [&](Tracer& tracer) {
    // Every call has a tensor among its sources, which stands in for those that are none.
    const Operand* any = *std::find_if(added.begin() + 1, added.end(), std::identity());
    const auto lanes = [&](std::size_t i) {
      const Operand& operand = added[i] != nullptr ? *added[i] : *any;
      return operand.all(operand.lane_bits);
    };
    tracer.write(Flow::Lanes, lanes(0), {lanes(1), lanes(2), lanes(3)});
  });
}

void detail::sort_elements(TensorCall given, DType type, Local dst, Local src, Elements dst_index,
                           Elements src_index, std::uint32_t count, bool descends, Site site) {
  Call call(kSort, type, site, given.api);
  if (!is_float(type) && (!is_integer(type) || type == DType::Int4)) call.refuse_type();
  if (call.is_ignored() || count == 0) return;
  rests_on_guess(site, "Sort with a SortConfig is stable, and orders floats by their bits");
  const std::uint64_t size = bytes_of(type);
  const Operand& to = call.writes(dst, count * size, "dst");
  const Operand& from = call.reads(src, count * size, "src");
  const auto add = [&](Use use, const Elements& index, const char* role) {
    return index.bytes != 0
               ? &call.operand(use, index.place, std::uint64_t{count} * index.bytes, role)
               : nullptr;
  };
  const Operand* index_to = add(Use::Write, dst_index, "dstIndex");
  const Operand* index_from = add(Use::Read, src_index, "srcIndex");
  add_leftovers(call, given);
  const auto work = [&] {
    const std::vector<std::uint64_t> keys = sort_keys(type, from.data, count);
    std::vector<std::uint64_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {},
                             [&](std::uint64_t i) { return descends ? ~keys[i] : keys[i]; });
    for (std::uint64_t i = 0; i < count; ++i) {
      std::memcpy(to.data + i * size, from.data + order[i] * size, size);
      if (index_to == nullptr) continue;
      const void* index = &order[i];
      if (index_from != nullptr) index = index_from->data + order[i] * src_index.bytes;
      std::memcpy(index_to->data + i * dst_index.bytes, index, dst_index.bytes);
    }
  };
  call.run(repeats_for(to) * 8 * size, work, [&](Tracer& tracer) {
    tracer.write(Flow::Mix, to.all(), {from.all()});
    if (index_to != nullptr)
      tracer.write(Flow::Mix, index_to->all(),
                   {from.all(), (index_from != nullptr ? *index_from : from).all()});
  });
}

void detail::broadcast_along_axes(Local dst, Elements src, const std::uint32_t* dst_shape,
                                  const std::uint32_t* src_shape, std::uint32_t rank,
                                  bool pads_rows, Site site) {
  Call call(kBroadcast, DType::Opaque, site, "Broadcast");
  if (call.is_ignored()) return;
  if (rank == 0 || rank > 9) call.refuse(message("rank is {}, but can be 1 to 9", rank));
  // The bytes from one element of src to the next along each axis of dst.
  std::vector<std::uint64_t> steps(rank);
  std::uint64_t count = 1;
  std::uint64_t step = src.bytes;
  std::uint64_t reach = src.bytes;
  for (std::uint32_t axis = rank; axis-- != 0;) {
    if (src_shape[axis] != 1 && src_shape[axis] != dst_shape[axis]) {
      call.refuse(message("axis {} has {} elements in src and {} in dst", axis, src_shape[axis],
                          dst_shape[axis]));
    }
    if (dst_shape[axis] == 0) return;
    count = call.count(static_cast<std::int64_t>(count * dst_shape[axis]), "count");
    steps[axis] = src_shape[axis] == 1 ? 0 : step;
    reach += (src_shape[axis] - 1) * step;
    step *= src_shape[axis];
    if (pads_rows && axis == rank - 1) step = round_up(step, kBlockBytes);
  }
  const Operand& to = call.writes(dst, count * src.bytes, "dst");
  const Operand& from = call.reads(src.place, reach, "src");
  const std::uint64_t run = steps.back() == 0 ? 1 : dst_shape[rank - 1];
  const auto for_each_run = [&](const auto& visit) {
    for (std::uint64_t first = 0; first < count; first += run) {
      std::uint64_t source = 0;
      std::uint64_t rest = first;
      for (std::uint32_t axis = rank; axis-- != 0; rest /= dst_shape[axis])
        source += rest % dst_shape[axis] * steps[axis];
      visit(first * src.bytes, source, run * src.bytes);
    }
  };
  using Size = std::uint64_t;
  const auto work = [&] {
    for_each_run([&](Size at, Size source, Size bytes) {
      std::memcpy(to.data + at, from.data + source, bytes);
    });
  };
  call.run(repeats_for(to), work, [&](Tracer& tracer) {
    for_each_run([&](Size at, Size source, Size bytes) {
      tracer.write(Flow::Copy, to.part(at, bytes), {from.part(source, bytes)});
    });
  });
}

void detail::fill_with_random(DType type, Local dst, const RandomWords& words, Site site) {
  Call call(kPhilox, type, site, "PhiloxRandom");
  const std::uint64_t count = std::uint64_t{words.rows} * words.columns;
  if (call.is_ignored() || count == 0) return;
  rests_on_guess(
      site, "PhiloxRandom gives each counter's four words in order, and a float their low 23 bits");
  const Operand& to = call.writes(dst, count * 4, "dst");
  const auto work = [&] {
    for (std::uint64_t i = 0; i < count; ++i) {
      const std::uint64_t at = i / words.columns * words.row_step + i % words.columns;
      std::uint32_t word = philox(words, at / 4)[at % 4];
      if (type == DType::Float32)
        word = std::bit_cast<std::uint32_t>(static_cast<float>(word & 0x7FFFFF) * 0x1p-23F);
      std::memcpy(to.data + 4 * i, &word, 4);
    }
  };
  call.run(repeats_for(to) * words.rounds, work,
           [&](Tracer& tracer) { tracer.write(Flow::Lanes, to.all(), {}); });
}

}  // namespace hostcore
