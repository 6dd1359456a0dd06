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

}  // namespace

// Its end is 0 if it has no length left, as a scalar's place or a slice from past the end.
ViewWatch::View ViewWatch::view_of(const Operand& operand) {
  const bool has_length = operand.use != Use::Scratch && operand.declared_end > operand.address;
  return {operand.buffer, key_of(operand.memory, operand.address),
          has_length ? key_of(operand.memory, round_up(operand.declared_end, kBlockBytes)) : 0};
}

void ViewWatch::after(const Step& step, const Footprint& footprint) {
  for (const Operand& operand : step.plan.operands()) {
    if (!may_be_view(operand) || (operand.use != Use::Read && operand.use != Use::Update)) continue;
    for_parts_of(operand, footprint.reads,
                 [&](const Piece& part) { read(step, part, view_of(operand)); });
  }
  for (const Operand& operand : step.plan.operands()) {
    if (!may_be_view(operand) || operand.use == Use::Read) continue;
    const bool is_data = operand.is_result() && !footprint.reads.empty();
    const Unread data{view_of(operand), step.call, !is_data};
    for_parts_of(operand, footprint.writes, [&](const Piece& part) { write(step, part, data); });
  }
}

void ViewWatch::read(const Step& step, const Piece& piece, const View& view) {
  lost_.visit(piece.begin, piece.end, [&](std::uint64_t from, std::uint64_t to, const Lost& lost) {
    const View& owner = lost.data.view;
    bool is_missed = owner.end == view.end;
    if (lost.how == Loss::OtherBuffer) is_missed = owner == view && from == view.begin;
    if (lost.how == Loss::Head) {
      // Kernels do read parts of a result through other slices, but not joined to an older one.
      is_missed = false;
      unread_.visit(to, std::min(to + 1, piece.end),
                    [&](std::uint64_t, std::uint64_t, const Unread& rest) {
                      is_missed = owner == view && rest == lost.data;
                    });
    }
    if (is_missed) report(step, {from, to, piece.buffer, nullptr}, lost);
  });
  unread_.erase(piece.begin, piece.end);
}

void ViewWatch::report(const Step& step, const Piece& part, const Lost& lost) {
  const CallId blamed = lost.how == Loss::Strayed ? lost.data.call : lost.overwritten_by;
  // A constant may have been only a clearing, and only views have lengths of their own.
  const bool is_certain = !lost.data.is_constant && lost.how != Loss::OtherBuffer &&
                          lost.overwriters_end != lost.data.view.end;
  const bool in_one_buffer = lost.how != Loss::OtherBuffer;
  const Mistake mistake{FaultId::LocalBounds, is_certain ? Severity::Error : Severity::Warning,
                        blamed, 0, "view"};
  step.context.findings.add(mistake, step.core.slot(), [&] {
    return Words{message("{}'s tensor runs into another {}", step.context.calls.api(blamed),
                         in_one_buffer ? "of the same buffer" : "that is still in use"),
                 message("{} overwrites {}, which {} had filled and {} then reads",
                         step.describe(lost.overwritten_by), describe(part, part.begin, part.end),
                         step.describe(lost.data.call), step.describe(step.call)),
                 in_one_buffer
                     ? "a view's length and a slice's index count elements; an offset, bytes"
                     : "a Reset, a second TPipe or a shared pool gives the same memory out again"};
  });
}

void ViewWatch::write(const Step& step, const Piece& piece, const Unread& data) {
  lost_.erase(piece.begin, piece.end);
  const std::uint64_t own_end = data.view.end;
  if (own_end == 0) return unread_.erase(piece.begin, piece.end);
  unread_.visit(
      piece.begin, piece.end, [&](std::uint64_t from, std::uint64_t to, const Unread& old) {
        const auto lose = [&](std::uint64_t begin, Loss how) {
          lost_.assign(begin, to, {old, step.call, own_end, how});
        };
        const std::uint64_t old_end = old.view.end;
        const bool are_data = !old.is_constant && !data.is_constant;
        const bool views_overlap = piece.begin < old_end &&
                                   old_end < std::min(piece.end, own_end) && from == piece.begin &&
                                   unread_.overlaps(from - 1, from);
        if (to > own_end && old_end > own_end) {
          lose(std::max(from, own_end), Loss::Overrun);
        } else if (are_data && old_end != own_end && (to > old_end || views_overlap)) {
          lose(from, to > old_end ? Loss::Strayed : Loss::Overrun);
        } else if (are_data && from == old.view.begin && data.view.begin < from &&
                   to == piece.end && old.view.buffer == piece.buffer) {
          lose(from, Loss::Head);
        } else if (!old.is_constant && old.view.buffer != piece.buffer) {
          lose(from, Loss::OtherBuffer);
        }
      });
  unread_.assign(piece.begin, piece.end, data);
}

}  // namespace hostcore::check
