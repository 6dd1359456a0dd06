#include "observers/check/footprint.h"

#include <algorithm>

#include "base/message.h"

namespace hostcore::check {
namespace {

[[gnu::always_inline]] inline bool extend(Piece& piece, const Piece& next) {
  if (next.begin < piece.begin || next.begin > piece.end || next.buffer != piece.buffer ||
      next.range != piece.range) {
    return false;
  }
  piece.end = std::max(piece.end, next.end);
  return true;
}

[[gnu::always_inline]] inline void add(std::vector<Piece>& pieces, std::size_t& last,
                                       const Extent& extent) {
  if (extent.bytes == 0) return;
  const std::uint64_t begin = key_of(extent.memory, extent.address);
  const Piece piece{begin, begin + extent.bytes, extent.buffer, extent.range};
  if (last < pieces.size() && extend(pieces[last], piece)) return;
  // Some operations name their whole operands first, and then which parts each result depends on.
  constexpr std::size_t kWholeOperands = 3;
  for (last = 0; last < std::min(pieces.size(), kWholeOperands); ++last) {
    if (extend(pieces[last], piece)) return;
  }
  last = pieces.size();
  pieces.push_back(piece);
}

void merge(std::vector<Piece>& pieces) {
  if (pieces.size() < 2) return;
  const auto by_start = [](const Piece& a, const Piece& b) { return a.begin < b.begin; };
  if (!std::is_sorted(pieces.begin(), pieces.end(), by_start)) {
    std::sort(pieces.begin(), pieces.end(), by_start);
  }
  std::size_t kept = 0;
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    if (!extend(pieces[kept], pieces[i])) pieces[++kept] = pieces[i];
  }
  pieces.erase(pieces.begin() + static_cast<std::ptrdiff_t>(kept) + 1, pieces.end());
}

}  // namespace

std::string describe(const Piece& piece, std::uint64_t begin, std::uint64_t end) {
  if (piece.in_gm() && !piece.range->known) {
    return message("the {} bytes of GM at {:#x}", end - begin, begin);
  }
  const auto memory = static_cast<Memory>(begin >> 32);
  const std::uint64_t base =
      piece.in_gm() ? piece.range->begin
                    : key_of(memory, piece.buffer != nullptr ? piece.buffer->address : 0);
  return message("bytes [{}, {}) of {}", begin - base, end - base,
                 piece.in_gm()             ? hostcore::describe(*piece.range)
                 : piece.buffer != nullptr ? hostcore::describe(*piece.buffer)
                                           : name_of(memory));
}

inline void Footprint::note_place(const Buffer* buffer, const GmRange* range) {
  if (range != nullptr) touches_gm = true;
  if (buffer == nullptr) return;
  if (buffer->state == Buffer::State::Free) touches_freed = true;
  if (buffer->queue == nullptr) touches_plain = true;
}

[[gnu::flatten]] inline void Footprint::take_operands(const AccessPlan& plan) {
  for (const Operand& operand : plan.operands()) {
    const std::uint64_t begin = key_of(operand.memory, operand.address);
    const std::uint64_t end = begin + operand.bytes;
    note_place(operand.buffer, operand.range);
    if (operand.use == Use::Read || operand.use == Use::Update)
      reads.emplace_back(begin, end, operand.buffer, operand.range);
    if (operand.use == Use::Read) continue;
    writes.emplace_back(begin, end, operand.buffer, operand.range);
    bytes_written += operand.bytes;
  }
}

void Footprint::take(const AccessPlan& plan) {
  reads.clear();
  writes.clear();
  bytes_written = 0;
  touches_gm = touches_freed = touches_plain = accumulates = leaves_unspecified = false;
  if (plan.is_dense) return take_operands(plan);
  plan.trace(*this);
  for (std::vector<Piece>* pieces : {&reads, &writes}) {
    merge(*pieces);
    for (const Piece& piece : *pieces) note_place(piece.buffer, piece.range);
  }
}

void Footprint::write(Flow flow, const Extent& dst, std::initializer_list<Extent> sources) {
  accumulates |= flow == Flow::Accumulate;
  leaves_unspecified |= flow == Flow::Unspecified;
  bytes_written += dst.bytes;
  add(writes, last_write_, dst);
  std::size_t stream = 0;
  for (const Extent& source : sources) add(reads, last_read_[stream++ % (kStreams - 1)], source);
}

void Footprint::touch(const Extent& source) { add(reads, last_read_.back(), source); }

}  // namespace hostcore::check
