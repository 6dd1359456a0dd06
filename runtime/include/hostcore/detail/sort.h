#pragma once

#include "hostcore/detail/instruction.h"

// Sorting works on records, largest score first; docs/reductions.md has their formats.
namespace hostcore::detail {

enum class RecordFormat : std::uint8_t {
  Pair,      // 8 bytes: the score, and an index in the last four
  Proposal,  // 8 elements, of which the fifth is the score
  OfChip     // what Concat, Sort, MrgSort and Extract use on the chip in use
};

// The elements of `element_bytes` that one record of the chip's format takes.
HOSTCORE_API std::uint32_t sort_record_length(std::uint32_t element_bytes, Site site);

// Sorts each repeat's records, 32 pairs or 16 proposals, or with `merges` all of them. Pairs are
// made from a tensor of scores; proposals are given whole. Null `indices` keeps what they hold.
struct Sorting {
  const char* api;
  DType type;
  RecordFormat format;
  Local dst;
  Local src;
  const Local* indices;
  const Local* scratch;
  std::int64_t times;
  bool merges;
};
HOSTCORE_API void sort_records(const Sorting& sorting, Site site);

struct Merging {
  const char* api;
  DType type;
  RecordFormat format;
  Local dst;
  Local lists[4];
  const std::uint16_t* lengths;
  bool stops_when_one_ends;
  std::uint32_t valid_bits;
  std::int64_t times;
};
struct MergedCounts {
  std::uint32_t taken[4] = {};
};
// Both say how many records the last merge took from each list.
HOSTCORE_API MergedCounts merge_records(const Merging& merging, Site site);
HOSTCORE_API MergedCounts last_merged_counts(Site site);

// Moves one field of 16 proposals per repeat, from or to consecutive elements.
HOSTCORE_API void move_proposal_field(bool into_proposals, DType type, Local dst, Local src,
                                      std::int64_t times, std::int64_t field, Site site);
// Returns what Sort takes as its source.
HOSTCORE_API Local concat_scores(DType type, Local src, Local scratch, std::int64_t times,
                                 Site site);
HOSTCORE_API void extract_records(DType type, Local scores, Local indices, Local records,
                                  std::int64_t times, Site site);

struct Selection {
  DType type;
  Local values;
  Local indices;
  Local src;
  const Local* src_indices;
  const Local* finished;
  const Local* scratch;
  std::int32_t k;
  std::int32_t rows;
  std::int32_t pitch;
  std::int32_t columns;
  bool has_short_rows;  // TOPK_NSMALL
  bool largest;
  // What the tiling was made for, or 0: the pitch, and k rounded up to 8.
  std::uint32_t tiled_pitch;
  std::uint32_t tiled_k;
};
HOSTCORE_API void top_k(const Selection& selection, Site site);

}  // namespace hostcore::detail
