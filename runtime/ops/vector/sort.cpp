#include "hostcore/detail/sort.h"

#include "ops/high_level/rules.h"
#include "ops/vector/sort_key.h"

namespace hostcore {
namespace {

using detail::MergedCounts;
using detail::Merging;
using detail::RecordFormat;

constexpr std::uint32_t kIndexBytes = 4;
constexpr std::uint32_t kScoreField = 4;
constexpr std::uint32_t kProposalFields = 6;
constexpr std::uint32_t kLongestList = 4095;

constexpr Types kWithSortApi = Types(kFloats).without(arch_set(Arch::Ascend310B, Arch::Ascend910A));
// These two are in the order of RecordFormat.
const Op kSorts[] = {Op({.name = "Sort32", .types = kFloats, .cost = Cost::Sort}),
                     Op({.name = "RpSort16", .types = kFloats, .cost = Cost::Sort}),
                     Op({.name = "Sort", .types = kFloats, .cost = Cost::Two})};
const Op kMerges[] = {
    Op({.name = "MrgSort with MrgSort4Info",
        .types = Types(kFloats).without(arch_set(Arch::Ascend310P, Arch::Ascend910A)),
        .cost = Cost::Sort}),
    Op({.name = "MrgSort4", .types = kFloats, .cost = Cost::Sort}),
    Op({.name = "MrgSort", .types = kWithSortApi, .cost = Cost::Sort})};
const Op kProposalConcat({.name = "ProposalConcat", .types = kFloats});
const Op kProposalExtract({.name = "ProposalExtract", .types = kFloats});
const Op kExtract({.name = "Extract", .types = kWithSortApi, .cost = Cost::Two});

struct Records {
  Records(const Core& core, RecordFormat format, std::uint32_t element_bytes)
      : are_pairs(format == RecordFormat::OfChip
                      ? !core.chip().is_in(arch_set(Arch::Ascend310P, Arch::Ascend910A))
                      : format == RecordFormat::Pair),
        size(element_bytes),
        bytes(are_pairs ? 8 : 8 * size),
        score_at(are_pairs ? 0 : kScoreField * size),
        index_at(bytes - kIndexBytes),
        per_repeat(are_pairs ? 32 : 16) {}

  bool are_pairs;
  std::uint32_t size;  // of a score
  std::uint32_t bytes;
  std::uint32_t score_at;
  std::uint32_t index_at;
  std::uint32_t per_repeat;
};

// Items of `bytes` each, `pitch` apart, that start `offset` into a tensor.
struct Field {
  std::uint64_t reach(std::uint64_t count) const { return offset + (count - 1) * pitch + bytes; }
  Extent extent(std::uint64_t i) const { return Extent::of(tensor, offset + i * pitch, bytes); }

  Local tensor;
  std::uint32_t bytes;
  std::uint32_t pitch;
  std::uint32_t offset = 0;
};

void copy_item(std::uint8_t* to, const std::uint8_t* from, std::uint32_t bytes) {
  if (bytes == 4) {
    std::memmove(to, from, 4);
  } else if (bytes == 8) {
    std::memmove(to, from, 8);
  } else {
    bytes == 2 ? std::memmove(to, from, 2) : std::memmove(to, from, bytes);
  }
}

void copy_field(std::uint8_t* target, const Field& to, const std::uint8_t* source,
                const Field& from, std::uint64_t count) {
  for (std::uint64_t i = 0; i < count; ++i) {
    copy_item(target + to.offset + i * to.pitch, source + from.offset + i * from.pitch, to.bytes);
  }
}

// Where a merge's records come from, in their order in dst: bytes from the start of a list.
struct Taken {
  std::uint32_t list;
  std::uint32_t offset;
};

// Plans one repeat, whose lists start `start` bytes on.
MergedCounts plan_merge(const Merging& in, const Records& records,
                        const std::uint8_t* const (&lists)[4], std::uint32_t start,
                        std::vector<Taken>& order) {
  constexpr std::uint64_t kEnded = UINT64_MAX;
  MergedCounts counts;
  const auto offset_in = [&](std::uint32_t i) { return start + counts.taken[i] * records.bytes; };
  const auto head_of = [&](std::uint32_t i) {
    if (lists[i] == nullptr || counts.taken[i] == in.lengths[i]) return kEnded;
    return ranked(descending_key(lists[i] + offset_in(i) + records.score_at, records.size), i);
  };
  std::uint64_t heads[4] = {head_of(0), head_of(1), head_of(2), head_of(3)};
  while (true) {
    const std::uint64_t best = std::min({heads[0], heads[1], heads[2], heads[3]});
    if (best == kEnded) return counts;
    const std::uint32_t list = position_in(best);
    order.push_back({list, offset_in(list)});
    ++counts.taken[list];
    heads[list] = head_of(list);
    if (heads[list] == kEnded && in.stops_when_one_ends) return counts;
  }
}

}  // namespace

std::uint32_t detail::sort_record_length(std::uint32_t element_bytes, Site site) {
  return Records(Core::current(site), RecordFormat::OfChip, element_bytes).bytes / element_bytes;
}

void detail::sort_records(const Sorting& in, Site site) {
  Call call(kSorts[static_cast<int>(in.format)], in.type, site, in.api);
  if (call.is_ignored()) return;
  const Records records(call.core(), in.format, call.element_bytes());
  const std::uint64_t repeats = in.format == RecordFormat::OfChip
                                    ? call.count(in.times, "repeatTimes")
                                    : call.unmasked_repeats(in.times);
  const std::uint64_t count = repeats * records.per_repeat;
  if (count == 0) return;
  const std::uint32_t given_bytes = records.are_pairs ? records.size : records.bytes;
  const Field given{in.src, given_bytes, given_bytes};
  const Field sorted{in.dst, records.bytes, records.bytes};
  const Operand& dst = call.writes(in.dst, sorted.reach(count), "dst");
  const Operand& src = call.reads(in.src, given.reach(count), "src");
  // Sort may be given no indices, when only the scores matter.
  const bool has_indices = in.indices != nullptr &&
                           (in.format != RecordFormat::OfChip || in.indices->buffer != &no_buffer);
  const Operand* labels =
      has_indices ? &call.reads(*in.indices, count * kIndexBytes, "indices") : nullptr;
  if (in.merges) call.spoils(in.scratch, sorted.reach(count));

  std::uint64_t* order = working_memory<Sorting, std::uint64_t>(count);
  const auto work = [&] {
    const std::uint8_t* from = apart_from(dst, src);
    const std::uint8_t* indices = has_indices ? apart_from<Records>(dst, *labels) : nullptr;
    for (std::uint32_t i = 0; i < count; ++i) {
      order[i] = ranked(descending_key(from + i * given_bytes + records.score_at, records.size), i);
    }
    const std::uint64_t group = in.merges ? count : records.per_repeat;
    for (std::uint64_t at = 0; at < count; at += group) std::sort(order + at, order + at + group);
    std::uint8_t* to = dst.data;
    for (std::uint32_t i = 0; i < count; ++i, to += records.bytes) {
      const std::uint32_t position = position_in(order[i]);
      std::memset(to, 0, 8);
      copy_item(to, from + position * given_bytes, given_bytes);
      if (has_indices) copy_item(to + records.index_at, indices + position * kIndexBytes, 4);
    }
  };
  // Each fourfold growth of the sorted runs is one more merge of everything.
  const std::uint64_t passes = in.merges ? 1 + (65 - __builtin_clzll(repeats)) / 2 : 1;
  call.run(in.format == RecordFormat::OfChip ? repeats * passes * 8 : repeats, work,
           [&](Tracer& tracer) {
             for (std::uint32_t i = 0; i < count; ++i) {
               const std::uint32_t position = position_in(order[i]);
               const Extent record = sorted.extent(i);
               tracer.write(records.are_pairs ? Flow::Mix : Flow::Copy, record,
                            {given.extent(position)});
               if (!has_indices) continue;
               tracer.write(Flow::Copy, Extent::of(in.dst, i * records.bytes + records.index_at, 4),
                            {Extent::of(*in.indices, position * kIndexBytes, kIndexBytes)});
             }
           });
}

MergedCounts detail::merge_records(const Merging& in, Site site) {
  Call call(kMerges[static_cast<int>(in.format)], in.type, site, in.api);
  if (call.is_ignored()) return {};
  if (in.valid_bits != 3 && in.valid_bits != 7 && in.valid_bits != 15) {
    const std::string what =
        message("validBit is {}; 3, 7 and 15 merge two, three and four lists", in.valid_bits);
    if (in.valid_bits == 0 || in.valid_bits > 15) call.refuse(what);
    break_rule(call, kDocumented, "lists", what);
  }
  const Records records(call.core(), in.format, call.element_bytes());
  const std::uint32_t repeats = call.unmasked_repeats(in.times);
  const auto length_of = [&](std::uint32_t i) -> std::uint32_t {
    return (in.valid_bits >> i & 1) != 0 ? in.lengths[i] : 0;
  };
  const std::uint64_t pitch =
      std::uint64_t{length_of(0) + length_of(1) + length_of(2) + length_of(3)} * records.bytes;
  auto& counts = call.core().attachments.get<MergedCounts>();
  counts = {};
  if (repeats == 0 || pitch == 0) return counts;

  // The plan comes first, since a merge that stops early may have a dst that is only that long.
  constexpr const char* kRoles[] = {"src1", "src2", "src3", "src4"};
  const std::uint8_t* lists[4] = {};
  for (std::uint32_t i = 0; i < 4; ++i) {
    if (length_of(i) == 0) continue;
    const std::uint64_t reach = (repeats - 1) * pitch + length_of(i) * records.bytes;
    call.count(length_of(i), "element count of a list", kLongestList);
    call.reads(in.lists[i], reach, kRoles[i], {.alignment = 8});
    lists[i] = call.memory().read(in.lists[i], reach);
  }
  std::vector<Taken> order;
  std::vector<std::uint32_t> places;
  for (std::uint32_t repeat = 0; repeat < repeats; ++repeat) {
    auto place = static_cast<std::uint32_t>(repeat * pitch);
    counts = plan_merge(in, records, lists, place, order);
    for (; places.size() < order.size(); place += records.bytes) places.push_back(place);
  }
  const std::uint64_t reach = places.back() + records.bytes;
  const Operand& dst = call.writes(in.dst, reach, "dst");

  const auto work = [&] {
    std::uint8_t* merged = working_memory<Merging>(order.size() * records.bytes);
    for (std::size_t i = 0; i < order.size(); ++i) {
      copy_item(merged + i * records.bytes, lists[order[i].list] + order[i].offset, records.bytes);
    }
    for (std::size_t i = 0; i < order.size(); ++i) {
      copy_item(dst.data + places[i], merged + i * records.bytes, records.bytes);
    }
  };
  call.run(divide_up(order.size() * records.bytes, kRepeatBytes), work, [&](Tracer& tracer) {
    for (std::size_t i = 0; i < order.size(); ++i) {
      tracer.write(Flow::Copy, Extent::of(in.dst, places[i], records.bytes),
                   {Extent::of(in.lists[order[i].list], order[i].offset, records.bytes)});
    }
  });
  return counts;
}

MergedCounts detail::last_merged_counts(Site site) {
  return Core::current(site).attachments.get<MergedCounts>();
}

void detail::move_proposal_field(bool into_proposals, DType type, Local dst, Local src,
                                 std::int64_t times, std::int64_t field, Site site) {
  Call call(into_proposals ? kProposalConcat : kProposalExtract, type, site);
  if (call.is_ignored()) return;
  const Records records(call.core(), RecordFormat::Proposal, call.element_bytes());
  const std::uint32_t offset = call.count(field, "modeNumber", kProposalFields - 1) * records.size;
  const std::uint32_t repeats = call.unmasked_repeats(times);
  const std::uint32_t count = repeats * records.per_repeat;
  if (count == 0) return;
  const Field proposals{into_proposals ? dst : src, records.size, records.bytes, offset};
  const Field elements{into_proposals ? src : dst, records.size, records.size};
  const Field& to = into_proposals ? proposals : elements;
  const Field& from = into_proposals ? elements : proposals;
  const Operand& result = call.writes(dst, to.reach(count), "dst");
  const Operand& source = call.reads(src, from.reach(count), "src");
  call.run(
      repeats, [&] { copy_field(result.data, to, apart_from(result, source), from, count); },
      [&](Tracer& tracer) {
        for (std::uint32_t i = 0; i < count; ++i) {
          tracer.write(Flow::Copy, to.extent(i), {from.extent(i)});
        }
      });
}

Local detail::concat_scores(DType type, Local src, Local scratch, std::int64_t times, Site site) {
  if (Records(Core::current(site), RecordFormat::OfChip, 4).are_pairs) return src;
  move_proposal_field(true, type, scratch, src, times, kScoreField, site);
  return scratch;
}

void detail::extract_records(DType type, Local scores, Local indices, Local src, std::int64_t times,
                             Site site) {
  Call call(kExtract, type, site);
  if (call.is_ignored()) return;
  const Records records(call.core(), RecordFormat::OfChip, call.element_bytes());
  const std::uint64_t count = std::uint64_t{call.count(times, "repeatTimes")} * records.per_repeat;
  if (count == 0) return;
  if (times > UINT8_MAX)
    break_rule(call, kDocumented, "repeats",
               message("repeatTimes is {}, but can be from 0 to 255", times));
  const Field to[] = {{scores, records.size, records.size}, {indices, kIndexBytes, kIndexBytes}};
  const Field from[] = {{src, records.size, records.bytes, records.score_at},
                        {src, kIndexBytes, records.bytes, records.index_at}};
  const Operand& values = call.writes(scores, to[0].reach(count), "dstValue");
  const Operand& sorted = call.reads(src, count * records.bytes, "sorted");
  const Operand& labels = call.writes(indices, to[1].reach(count), "dstIndex");
  const auto work = [&] {
    const std::uint8_t* source = apart_from(values.meets(sorted) ? values : labels, sorted);
    copy_field(values.data, to[0], source, from[0], count);
    copy_field(labels.data, to[1], source, from[1], count);
  };
  call.run(2 * count / records.per_repeat, work, [&](Tracer& tracer) {
    for (std::uint32_t i = 0; i < 2 * count; ++i) {
      tracer.write(Flow::Copy, to[i % 2].extent(i / 2), {from[i % 2].extent(i / 2)});
    }
  });
}

}  // namespace hostcore
