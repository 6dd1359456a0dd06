#include "observers/check/stores.h"

namespace hostcore::check {

void DeadStores::after(const Step& step, const Footprint& footprint) {
  using Shared = std::shared_ptr<Result>;
  for (const Piece& piece : footprint.reads) {
    results_.visit(piece.begin, piece.end,
                   [](std::uint64_t, std::uint64_t, const Shared& old) { old->was_read = true; });
  }
  if (footprint.accumulates) return;
  // A constant is a clearing, which is there to be overwritten.
  const Shared result =
      footprint.reads.empty() ? nullptr : std::make_shared<Result>(Result{step.call, 0});
  for (const Piece& piece : footprint.writes) {
    // Another core may read GM.
    if (piece.in_gm()) continue;
    results_.visit(
        piece.begin, piece.end, [&](std::uint64_t from, std::uint64_t to, const Shared& old) {
          old->live_bytes -= to - from;
          if (old->live_bytes != 0 || old->was_read) return;
          const Mistake mistake{FaultId::DeadStore, Severity::Warning, old->call, step.call};
          step.context.findings.add(mistake, step.core.slot(), [&] {
            return Words{
                message("nothing reads the result of {}", step.context.calls.api(old->call)),
                message("{} overwrites {}", step.describe(step.call), describe(piece, from, to))};
          });
        });
    if (result == nullptr) {
      results_.erase(piece.begin, piece.end);
    } else {
      result->live_bytes += piece.end - piece.begin;
      results_.assign(piece.begin, piece.end, result);
    }
  }
}

void Provenance::after(const Step& step, const Footprint& footprint) {
  std::optional<Writer> writer;
  for (const Piece& piece : footprint.writes) {
    if (!piece.in_gm()) continue;
    const std::uint32_t slot = step.core.slot();
    if (!writer) writer = Writer{slot, stores_so_far_[{slot, piece.range}]++, step.call};
    writers_.assign(piece.begin, piece.inside().end, *writer);
  }
}

std::vector<GmStore> Provenance::list(const Context& context) const {
  std::vector<GmStore> stores;
  writers_.visit(0, UINT64_MAX, [&](std::uint64_t begin, std::uint64_t end, const Writer& writer) {
    const CoreIdentity core = context.team.identity_of(writer.slot);
    const Site site = context.calls.site(writer.call);
    stores.push_back({begin, end - begin, static_cast<std::int32_t>(core.block_index),
                      core.kind == CoreKind::Cube, writer.tile, site.file, site.line});
  });
  return stores;
}

}  // namespace hostcore::check
