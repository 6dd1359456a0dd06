#include "observers/check/overruns.h"

#include <algorithm>

namespace hostcore::check {
namespace {

constexpr std::string_view kRule = "buffer";

// The part of the piece that is in its own buffer. It may be empty.
std::pair<std::uint64_t, std::uint64_t> inside_of(const Piece& piece) {
  const std::uint64_t start = key_of(piece.buffer->memory, piece.buffer->address);
  return {std::clamp(start, piece.begin, piece.end),
          std::clamp(start + piece.buffer->bytes, piece.begin, piece.end)};
}

}  // namespace

void Overruns::on_mistake(Context& context, std::uint32_t slot, CallId call, const Buffer& buffer,
                          const Words& words) {
  has_overrun_ = true;
  const CallId allocation = context.calls.id_of(buffer.site, "InitBuffer");
  context.findings.add({FaultId::LocalBounds, Severity::Warning, call, allocation, kRule, 0, true},
                       slot, [&] { return words; });
}

void Overruns::escalate(Findings& findings, const Taint& taint, const std::string& harm) {
  findings.escalate(FaultId::LocalBounds, kRule, taint.origin,
                    [&] { return "bytes of two buffers are mixed up, and " + harm; });
}

void Overruns::follow(const Step& step, const Footprint& footprint) {
  foreign_.clear();
  const auto taint_from = [](CallId call) {
    return Taint{.cause = Taint::Cause::Overrun, .origin = call};
  };
  for (const Piece& piece : footprint.reads) {
    if (piece.buffer == nullptr) continue;
    const auto [begin, end] = inside_of(piece);
    Taints& foreign = foreign_[piece.buffer];
    foreign.assign(piece.begin * 8, begin * 8, taint_from(step.call));
    foreign.assign(end * 8, piece.end * 8, taint_from(step.call));
    spills_.visit(piece.begin, piece.end,
                  [&](std::uint64_t from, std::uint64_t to, const Spill& spill) {
                    if (spill.buffer == piece.buffer) return foreign.erase(from * 8, to * 8);
                    foreign.assign(from * 8, to * 8, taint_from(spill.call));
                  });
  }
  std::erase_if(foreign_, [](const auto& entry) { return entry.second.empty(); });
  for (const Piece& piece : footprint.writes) {
    if (piece.buffer == nullptr) continue;
    const auto [begin, end] = inside_of(piece);
    spills_.assign(piece.begin, piece.end, {piece.buffer, step.call});
    spills_.erase(begin, end);
  }
}

}  // namespace hostcore::check
