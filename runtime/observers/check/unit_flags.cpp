#include "observers/check/unit_flags.h"

namespace hostcore::check {
namespace {

constexpr std::uint8_t kGivesUp = 3;

bool is_in_l0c(const Piece& piece) {
  return piece.buffer != nullptr && piece.buffer->memory == Memory::L0C;
}

}  // namespace

void UnitFlags::after(const Step& step, const Footprint& footprint) {
  const std::uint8_t flag = step.plan.unit_flag;
  if (step.plan.pipe == Pipe::M) {
    for (const Piece& piece : footprint.writes) {
      if (is_in_l0c(piece)) after_product(step, piece, flag);
    }
  } else if (flag != 0) {
    for (const Piece& piece : footprint.reads) {
      if (is_in_l0c(piece)) after_fixpipe(step, piece, flag);
    }
  }
}

void UnitFlags::after_product(const Step& step, const Piece& piece, std::uint8_t flag) {
  // A Fixpipe with fewer rows gives up whole fractals all the same, so the first bytes decide.
  turns_.visit(piece.begin, piece.begin + 1, [&](std::uint64_t, std::uint64_t, const Turn& turn) {
    if (flag == 0 || !turn.is_fixpipes) return;
    step.report(FaultId::Deadlock, Severity::Warning, turn.call, "unit flag", [&] {
      return Words{"Mmad is likely to wait for ever for L0C, which no Fixpipe has given back",
                   message("{} handed it over with unitFlag 3", step.describe(turn.call)),
                   "give 3 only to the last Mmad of a sum, and to the last Fixpipe of its result"};
    });
  });
  turns_.assign(piece.begin, piece.end, {flag == kGivesUp, flag, step.call});
}

void UnitFlags::after_fixpipe(const Step& step, const Piece& piece, std::uint8_t flag) {
  turns_.visit(piece.begin, piece.end, [&](std::uint64_t, std::uint64_t, const Turn& turn) {
    if (turn.is_fixpipes) return;
    // What the device does when only one side has flags is not published.
    step.report(
        FaultId::Deadlock, turn.flag != 0 ? Severity::Error : Severity::Warning, turn.call,
        "unit flag", [&] {
          return Words{
              message("{} waits for L0C, which no Mmad hands over", step.plan.name),
              message("{} is the last, and has unitFlag {}", step.describe(turn.call), turn.flag),
              "give the last Mmad of a sum unitFlag 3"};
        });
  });
  if (flag == kGivesUp) turns_.erase(piece.begin, piece.end);
}

}  // namespace hostcore::check
