#include "hostcore/detail/sort.h"
#include "ops/high_level/rows.h"
#include "ops/high_level/rules.h"
#include "ops/vector/sort_key.h"

namespace hostcore {
namespace {

const Op kTopK({.name = "TopK", .types = Types(kFloats).without(k310BAnd910A), .cost = Cost::Two});

void check_rules(Call& call, const detail::Selection& in) {
  constexpr std::int32_t kUnit = 32;
  constexpr std::int32_t kLongestRow = 4096;
  if (in.pitch % kUnit != 0)
    break_rule(call, kDocumented, "inner",
               message("inner is {}, but must be a multiple of {}", in.pitch, kUnit));
  if (in.has_short_rows && (in.pitch != kUnit || in.finished != nullptr))
    break_rule(call, kDocumented, "short-rows",
               "TOPK_NSMALL needs an inner of 32, and takes no finish flags");
  if (in.pitch > kLongestRow)
    break_rule(call, kUnconfirmed, "long-rows",
               message("inner is {}, but is probably limited to {}", in.pitch, kLongestRow));
  if (in.k == 0 || in.k > in.columns)
    break_rule(call, kUnconfirmed, "k",
               message("k is {}, but probably has to be from 1 to its n of {}", in.k, in.columns));
  // The device takes its loop counts and the pitch of its results from the tiling.
  if (in.tiled_pitch != 0 &&
      (in.tiled_pitch != round_down(in.pitch, kUnit) || in.tiled_k != round_up(in.k, 8))) {
    break_rule(
        call, kUnconfirmed, "tiling",
        message("inner is {} and its k {}, but its tiling was made for {} and a k of up to {}",
                in.pitch, in.k, in.tiled_pitch, in.tiled_k));
  }
}

}  // namespace

void detail::top_k(const Selection& in, Site site) {
  constexpr std::uint32_t kIndexBytes = 4;
  Call call(kTopK, in.type, site);
  if (call.is_ignored()) return;
  const std::uint32_t size = call.element_bytes();
  const std::uint32_t pitch = call.count(in.pitch, "inner");
  const Matrix src{call.count(in.rows, "outter"), call.count(in.columns, "n", pitch), pitch};
  const std::uint32_t wanted = call.count(in.k, "k");
  if (call.is_checked()) check_rules(call, in);
  // Results past a row's last element are left as they were.
  const std::uint32_t k = std::min(wanted, src.columns);
  if (src.rows == 0 || k == 0) return;
  const auto results = [&](std::uint32_t bytes) {
    return Matrix{src.rows, k, in.has_short_rows ? wanted : round_up(wanted, kBlockBytes / bytes)};
  };
  const Matrix values = results(size);
  const Matrix indices = results(kIndexBytes);
  // Long rows all share one row of indices.
  const Matrix given{src.rows, src.columns, in.has_short_rows ? src.pitch : 0};
  call.writes(in.values, reach_of(values, in.type), "dstValue");
  call.reads(in.src, reach_of(src, in.type), "src");
  call.writes(in.indices, reach_of(indices, DType::Int32), "dstIndex");
  if (in.src_indices != nullptr) {
    call.reads(*in.src_indices, reach_of(given, DType::Int32), "srcIndex");
  }
  if (in.finished != nullptr) call.reads(*in.finished, src.rows, "finish");
  take_scratch(call, in.scratch, kPerhapsSome);
  leave_mask(call.core().registers, nullptr, 0);

  // All is chosen before any is stored, so that the results may overwrite the inputs.
  struct Chosen {
    std::uint32_t index;
    std::uint32_t value;
  };
  Chosen* chosen = working_memory<Selection, Chosen>(std::size_t{src.rows} * k);
  const auto work = [&] {
    LocalMemory& memory = call.memory();
    const Reducer format(call.core(), in.type, Fold::Max);
    const std::uint8_t* scores = memory.read(in.src, reach_of(src, in.type));
    const std::uint8_t* labels = in.src_indices != nullptr
                                     ? memory.read(*in.src_indices, reach_of(given, DType::Int32))
                                     : nullptr;
    const std::uint8_t* finished =
        in.finished != nullptr ? memory.read(*in.finished, src.rows) : nullptr;
    std::uint64_t* order = working_memory<Selection, std::uint64_t>(src.columns);
    for (std::uint32_t i = 0; i < src.rows; ++i, scores += src.pitch * size) {
      for (std::uint32_t j = 0; j < src.columns; ++j) {
        const std::uint32_t key = descending_key(scores + j * size, size);
        order[j] = ranked(in.largest ? key : ~key, j);
      }
      std::partial_sort(order, order + k, order + src.columns);
      for (std::uint32_t j = 0; j < k; ++j) {
        const std::uint32_t column = position_in(order[j]);
        Chosen& one = chosen[i * k + j] = {column, format.load(scores + column * size)};
        if (labels != nullptr) {
          std::memcpy(&one.index, labels + (i * given.pitch + column) * kIndexBytes, kIndexBytes);
        }
        if (finished != nullptr && finished[i] != 0) one.index = src.columns;
      }
    }
    std::uint8_t* to_values = memory.modify(in.values, reach_of(values, in.type));
    std::uint8_t* to_indices = memory.modify(in.indices, reach_of(indices, DType::Int32));
    for (std::uint32_t at = 0; at < src.rows * k; ++at) {
      format.store(to_values + (at / k * values.pitch + at % k) * size, chosen[at].value);
      std::memcpy(to_indices + (at / k * indices.pitch + at % k) * kIndexBytes, &chosen[at].index,
                  kIndexBytes);
    }
  };
  call.run(repeats_over(src, 32), work, [&](Tracer& tracer) {
    if (in.finished != nullptr) tracer.use(Extent::of(*in.finished, 0, src.rows));
    for (std::uint32_t i = 0; i < src.rows; ++i) {
      const Extent row = row_extent(in.src, src, i, size);
      const Extent labels =
          in.src_indices != nullptr ? row_extent(*in.src_indices, given, i, kIndexBytes) : row;
      tracer.write(Flow::Mix, row_extent(in.indices, indices, i, kIndexBytes), {row, labels});
      tracer.write(Flow::Mix, row_extent(in.values, values, i, size), {row});
    }
  });
}

}  // namespace hostcore
