#include "observers/check/views.h"

#include <algorithm>

#include "hostcore/blocks.h"

namespace hostcore::check {
namespace {

// Calls visitor(part) for what lies in the operand and in its buffer. Overruns sees to the rest.
template <class Visitor>
void for_parts_of(const Operand& operand, const std::vector<Piece>& pieces, Visitor visitor) {
  const Buffer& buffer = *operand.buffer;
  const std::uint64_t begin = key_of(operand.memory, operand.address);
  const std::uint64_t end =
      std::min(begin + operand.bytes, key_of(buffer.memory, buffer.address + buffer.bytes));
  for (const Piece& piece : pieces) {
    const Piece part{std::max(piece.begin, begin), std::min(piece.end, end), operand.buffer,
                     nullptr};
    if (piece.buffer == operand.buffer && part.begin < part.end) visitor(part);
  }
}

bool may_be_view(const Operand& operand) {
  return operand.buffer != nullptr && operand.buffer->queue == nullptr;
}

// 0 for a tensor that has no length left, as a scalar's place or a slice from past the end.
std::uint64_t view_end_of(const Operand& operand) {
  if (operand.declared_end <= operand.address) return 0;
  return key_of(operand.memory, round_up(operand.declared_end, kBlockBytes));
}

}  // namespace

void Views::after(const Step& step, const Footprint& footprint) {
  for (const Operand& operand : step.plan.operands()) {
    if (!may_be_view(operand) || (operand.use != Use::Read && operand.use != Use::Update)) continue;
    for_parts_of(operand, footprint.reads,
                 [&](const Piece& part) { read(step, part, view_end_of(operand)); });
  }
  for (const Operand& operand : step.plan.operands()) {
    if (!may_be_view(operand) || operand.use == Use::Read) continue;
    const bool is_data = operand.is_result() && !footprint.reads.empty();
    const Unread data{operand.is_result() ? view_end_of(operand) : 0, step.call, !is_data};
    for_parts_of(operand, footprint.writes, [&](const Piece& part) { write(step, part, data); });
  }
}

void Views::read(const Step& step, const Piece& piece, std::uint64_t view_end) {
  unread_.erase(piece.begin, piece.end);
  lost_.visit(piece.begin, piece.end, [&](std::uint64_t from, std::uint64_t to, const Lost& lost) {
    if (lost.data.view_end != view_end) return;
    const CallId blamed = lost.had_left_its_view ? lost.data.call : lost.overwritten_by;
    // A constant may have been only a clearing.
    const Severity severity = lost.data.is_constant ? Severity::Warning : Severity::Error;
    step.context.findings.add(
        {FaultId::LocalBounds, severity, blamed, 0, "view"}, step.core.slot(), [&] {
          return Words{message("{}'s tensor runs into another of the same buffer",
                               step.context.calls.api(blamed)),
                       message("{} overwrites {}, which {} had filled and {} then reads",
                               step.describe(lost.overwritten_by), describe(piece, from, to),
                               step.describe(lost.data.call), step.describe(step.call)),
                       "a view's length counts elements, and its offset bytes"};
        });
  });
}

void Views::write(const Step& step, const Piece& piece, const Unread& data) {
  lost_.erase(piece.begin, piece.end);
  if (data.view_end == 0) return unread_.erase(piece.begin, piece.end);
  unread_.visit(
      piece.begin, piece.end, [&](std::uint64_t from, std::uint64_t to, const Unread& old) {
        if (old.view_end == data.view_end) return;
        const bool views_overlap = piece.begin < old.view_end &&
                                   old.view_end < std::min(piece.end, data.view_end) &&
                                   from == piece.begin && unread_.overlaps(from - 1, from);
        if (to > data.view_end && old.view_end > data.view_end) {
          lost_.assign(std::max(from, data.view_end), to, {old, step.call, false});
        } else if (!old.is_constant && !data.is_constant && (to > old.view_end || views_overlap)) {
          lost_.assign(from, to, {old, step.call, to > old.view_end});
        }
      });
  unread_.assign(piece.begin, piece.end, data);
}

}  // namespace hostcore::check
