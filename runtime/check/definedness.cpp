#include "check/definedness.h"

#include "hostcore/blocks.h"
#include "hostcore/detail/copy.h"

namespace hostcore::check {
namespace {

using Cause = Taint::Cause;

constexpr std::uint64_t kBitsInBlock = kBlockBytes * 8;

std::uint64_t first_bit(const Extent& extent) { return key_of(extent.memory, extent.address) * 8; }
std::uint64_t first_bit(const Buffer& buffer) { return key_of(buffer.memory, buffer.address) * 8; }

// The bits of the extent that are not in a GM buffer's padding.
std::uint64_t bits_inside(const Extent& extent) {
  if (extent.range == nullptr) return extent.bytes * 8;
  const std::uint64_t end = extent.range->end;
  return std::min(extent.bytes, end - std::min(end, extent.address)) * 8;
}

}  // namespace

// Replays an instruction that meets undefined bits, piece by piece.
class Definedness::Follower final : public Tracer {
 public:
  Follower(const Step& step, Taints& local, GmContents& gm, const GmRaces& races)
      : step_(step), local_(local), gm_(gm), races_(races) {}

  void write(Flow flow, const Extent& dst, std::initializer_list<Extent> sources) override {
    const std::uint64_t bits = bits_inside(dst);
    found_.clear();
    if (flow == Flow::Unspecified) {
      found_.push_back({0, bits, {.cause = Cause::Unspecified, .origin = step_.call}});
    }
    for (const Extent& source : sources) {
      for_each_taint(source, [&](std::uint64_t from, std::uint64_t to, const Taint& taint) {
        if (flow == Flow::Mix) {
          if (found_.empty()) found_.push_back({0, bits, taint});
        } else if (flow == Flow::Copy) {
          found_.push_back({from, to, taint});
        } else {
          found_.push_back({from / source.lane_bits * dst.lane_bits,
                            divide_up(to, source.lane_bits) * dst.lane_bits, taint});
        }
      });
    }
    if (flow == Flow::Accumulate) {
      for_each_taint(dst, [&](std::uint64_t from, std::uint64_t to, Taint taint) {
        if (taint.cause == Cause::Unwritten && dst.range != nullptr)
          taint.cause = Cause::Accumulated;
        found_.push_back({from, to, taint});
      });
    }
    const std::uint64_t base = first_bit(dst);
    Taints& target = taints_of(dst);
    target.erase(base, base + bits);
    for (Found& found : found_) {
      if (dst.range != nullptr) note_store(dst, found);
      target.assign(base + found.from, base + std::min(found.to, bits), found.taint);
    }
  }

  void use(const Extent& source) override {
    for_each_taint(source, [&](std::uint64_t from, std::uint64_t to, const Taint& taint) {
      step_.report(FaultId::UndefinedData, GmContents::severity_of(taint, races_), taint.origin,
                   "used", [&] {
                     const std::uint64_t base = first_bit(source) / 8;
                     const Piece piece{base, base + source.bytes, source.buffer, source.range};
                     return Words{message("{} reads undefined data", step_.summary.name),
                                  message("{} are undefined", describe(piece, base + from / 8,
                                                                       base + divide_up(to, 8))),
                                  GmContents::explain(taint, step_.context.calls)};
                   });
    });
  }

  void touch(const Extent& /*source*/) override {}

 private:
  // In bits from the destination's start.
  struct Found {
    std::uint64_t from;
    std::uint64_t to;
    Taint taint;
  };

  Taints& taints_of(const Extent& extent) const {
    return extent.memory == Memory::GM ? gm_.taints : local_;
  }

  // Calls visitor(from, to, taint), in bits from the extent's start.
  template <class Visitor>
  void for_each_taint(const Extent& extent, Visitor visitor) const {
    const std::uint64_t base = first_bit(extent);
    const std::uint64_t inside = bits_inside(extent);
    taints_of(extent).visit(base, base + inside,
                            [&](std::uint64_t from, std::uint64_t to, Taint taint) {
                              if (taint.cause == Cause::Unwritten && taint.origin == 0) {
                                taint.origin = step_.call;
                              }
                              taint.store = taint.slot = 0;
                              taint.filler = Taint::Filler::No;
                              visitor(from - base, to - base, taint);
                            });
    if (inside == extent.bytes * 8) return;
    visitor(inside, extent.bytes * 8,
            Taint{.cause = Cause::PastEnd, .origin = step_.call, .range = extent.range});
  }

  void note_store(const Extent& dst, Found& found) const {
    found.taint.store = step_.call;
    found.taint.slot = step_.core.slot();
    const auto* copy = step_.as<detail::GmCopy>(detail::copy_out_unit);
    if (copy == nullptr || copy->form == detail::CopyForm::Padded ||
        found.from % kBitsInBlock == 0 || found.to != round_up(found.from, kBitsInBlock)) {
      return;
    }
    const auto declared_end = reinterpret_cast<std::uintptr_t>(copy->global.declared_end);
    if (declared_end != 0 && dst.address + found.from / 8 >= declared_end) {
      found.taint.filler = Taint::Filler::PastDeclaredSize;
    } else if (found.taint.cause == Cause::Fresh || declared_end == 0) {
      found.taint.filler = Taint::Filler::Yes;
    }
  }

  const Step& step_;
  Taints& local_;
  GmContents& gm_;
  const GmRaces& races_;
  std::vector<Found> found_;
};

Definedness::Definedness() { local_.assign(0, (std::uint64_t{kLocalMemories} << 32) * 8, {}); }

void Definedness::on_buffer_event(const Step& step, const BufferEvent& event) {
  // Kernels hand an L0C tensor back and take it again between the Mmads of one sum.
  const bool is_fresh =
      (event.op == BufferEvent::Op::Alloc && event.buffer->memory != Memory::L0C) ||
      (event.op == BufferEvent::Op::InitBuffer && event.queue == nullptr);
  if (!is_fresh) return;
  const std::uint64_t begin = first_bit(*event.buffer);
  local_.assign(begin, begin + event.buffer->bytes * std::uint64_t{8}, {.origin = step.call});
  forget_raw_buffers();
}

void Definedness::on_raw_access(const detail::LocalScalar& access) {
  const Buffer& buffer = *access.place.buffer;
  if (access.op == detail::ScalarOp::Reference) {
    const std::uint64_t begin = first_bit(buffer) + access.place.offset * std::uint64_t{8};
    return local_.erase(begin, begin + access.bytes * std::uint64_t{8});
  }
  raw_.assign(first_bit(buffer), first_bit(buffer) + buffer.bytes * std::uint64_t{8}, {});
  forget_raw_buffers();
}

void Definedness::forget_raw_buffers() {
  raw_.visit(0, UINT64_MAX, [&](std::uint64_t begin, std::uint64_t end, const Taint&) {
    local_.erase(begin, end);
  });
}

void Definedness::after(const Step& step, const Footprint& footprint, GmContents& gm,
                        const GmRaces& races) {
  bool follows = footprint.leaves_unspecified || footprint.accumulates;
  for (const Piece& piece : footprint.reads) {
    if (!piece.in_gm()) {
      follows = follows || is_undefined(piece.begin, piece.end);
    } else if (gm.taints.overlaps(piece.begin * 8, piece.end * 8)) {
      gm.look_for_raw_stores(*piece.range, piece.begin, piece.inside().end);
      follows = true;
    } else {
      follows = follows || piece.end > piece.range->end;
    }
  }
  if (follows) {
    Follower follower(step, local_, gm, races);
    step.instruction.unit->trace(step.core, step.instruction, follower);
    return forget_raw_buffers();
  }
  for (const Piece& piece : footprint.writes) {
    (piece.in_gm() ? gm.taints : local_).erase(piece.begin * 8, piece.inside().end * 8);
  }
}

}  // namespace hostcore::check
