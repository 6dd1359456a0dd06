#include "observers/check/definedness.h"

#include <optional>

#include "hostcore/blocks.h"
#include "machine/taint_tracer.h"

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
class Definedness::Follower final : public TaintTracer {
 public:
  Follower(const Step& step, Taints& local, const Foreign& foreign, GmContents& gm,
           const GmRaces& races)
      : step_(step), local_(local), foreign_(foreign), gm_(gm), races_(races) {}

  void write(Flow flow, const Extent& dst, std::initializer_list<Extent> sources) override {
    const std::uint64_t bits = bits_inside(dst);
    found_.clear();
    if (flow == Flow::Unspecified) {
      found_.push_back(
          {0,
           bits,
           {.cause = is_lent(dst) ? Cause::Lent : Cause::Unspecified, .origin = step_.call}});
    }
    if (flow == Flow::Mix) {
      mix(bits, sources);
    } else if (!plan_.gives_constant) {
      follow_lanes(flow == Flow::Copy || plan_.info.is_bitwise, dst, sources);
    }
    if (flow == Flow::Accumulate) {
      for_each_taint(dst, [&](std::uint64_t from, std::uint64_t to, Taint taint) {
        if (taint.cause == Cause::Unwritten && dst.range != nullptr)
          taint.cause = Cause::Accumulated;
        found_.push_back({from, to, taint});
      });
      put_gravest_last();
    }
    const std::uint64_t base = first_bit(dst);
    Taints& target = taints_of(dst);
    target.erase(base, base + bits);
    if (dst.range != nullptr && plan_.whole_blocks) mark_fillers(dst);
    for (Found& found : found_) {
      if (dst.range != nullptr) {
        found.taint.store = step_.call;
        found.taint.slot = step_.core.slot();
      }
      target.assign(base + found.from, base + std::min(found.to, bits), found.taint);
    }
  }

  void use(const Extent& source) override {
    for_each_taint(source, [&](std::uint64_t from, std::uint64_t to, const Taint& taint) {
      if (taint.cause == Cause::Overrun)
        return Overruns::escalate(step_.context.findings, taint,
                                  step_.describe(step_.call) + " uses them");
      // The overrun is the cause.
      if (foreign_to(source).overlaps(first_bit(source) + from, first_bit(source) + to)) return;
      if (taint.cause == Cause::Repeated && !is_whole_scalar(source, from, to)) return;
      Severity severity = GmContents::severity_of(taint, races_);
      if (may_be_discarded(source, taint)) severity = std::max(severity, Severity::Warning);
      const Mistake mistake{
          FaultId::UndefinedData, severity, step_.call, taint.origin, "", 0, true};
      step_.context.findings.add(mistake, step_.core.slot(), [&] {
        const std::uint64_t base = first_bit(source) / 8;
        const Piece piece{base, base + source.bytes, source.buffer, source.range};
        return Words{
            message("{} reads undefined data", plan_.name),
            message("{} are undefined", describe(piece, base + from / 8, base + divide_up(to, 8))),
            GmContents::explain(taint, step_.context.calls)};
      });
    });
  }

  void touch(const Extent& /*source*/) override {}

  std::uint64_t undefined_bits(const Extent& extent) const override {
    std::uint64_t bits = 0;
    for_each_taint(extent, [&](std::uint64_t from, std::uint64_t to, const Taint& taint) {
      if (taint.cause != Cause::Repeated) bits += to - from;
    });
    return bits;
  }

 private:
  // In bits from the destination's start.
  struct Found {
    std::uint64_t from;
    std::uint64_t to;
    Taint taint;
  };

  const Taints& foreign_to(const Extent& extent) const {
    static const Taints kNone;
    const auto found = foreign_.find(extent.buffer);
    return found != foreign_.end() ? found->second : kNone;
  }

  Taints& taints_of(const Extent& extent) const {
    return extent.memory == Memory::GM ? gm_.taints() : local_;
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
    if (extent.range == nullptr) {
      foreign_to(extent).visit(base, base + inside,
                               [&](std::uint64_t from, std::uint64_t to, const Taint& taint) {
                                 visitor(from - base, to - base, taint);
                               });
    }
    if (inside == extent.bytes * 8) return;
    visitor(inside, extent.bytes * 8,
            Taint{.cause = Cause::PastEnd, .origin = step_.call, .range = extent.range});
  }

  bool is_lent(const Extent& scratch) const {
    const Operand* source = plan_.source(0);
    return source != nullptr && plan_.operands().back().use == Use::Scratch &&
           plan_.operands().back().address == scratch.address && source->buffer == scratch.buffer &&
           scratch.address - source->address < source->bytes;
  }

  bool is_whole_scalar(const Extent& source, std::uint64_t from, std::uint64_t to) const {
    return plan_.pipe == Pipe::S && source.memory != Memory::GM && to - from == source.bytes * 8;
  }

  // A scalar loop over a rounded-up tile takes in what its copy read past the end of the input, and
  // a word of packed bits those that follow the last lane. Neither is followed any further.
  bool may_be_discarded(const Extent& source, const Taint& taint) const {
    if (plan_.pipe != Pipe::S || source.memory == Memory::GM) return false;
    if (taint.cause == Cause::PastEnd && taint.mixed_by == 0) return true;
    const std::uint64_t begin = first_bit(source);
    return !is_float(plan_.type) && !local_.overlaps(begin, begin + 1);
  }

  void mix(std::uint64_t bits, std::initializer_list<Extent> sources) {
    std::optional<Taint> gravest;
    for (const Extent& source : sources) {
      for_each_taint(source, [&](std::uint64_t from, std::uint64_t to, Taint taint) {
        if (taint.cause == Cause::Repeated) {
          // Beside their original they change no maximum. Alone, as in a broadcast, they stand in
          // for data.
          const bool is_alone =
              sources.size() == 1 && to - from == source.bytes * 8 && !plan_.fills_blocks;
          if (!plan_.info.sums && !is_alone) return;
          if (plan_.info.sums) taint.cause = Cause::Summed;
        }
        if (!gravest || taint.gravity() > gravest->gravity()) gravest = taint;
      });
    }
    if (gravest) {
      if (gravest->mixed_by == 0) gravest->mixed_by = step_.call;
      found_.push_back({0, bits, *gravest});
    } else if (plan_.fills_blocks) {
      found_.push_back({0, bits, {.cause = Cause::Repeated, .origin = step_.call}});
    }
  }

  void follow_lanes(bool bit_by_bit, const Extent& dst, std::initializer_list<Extent> sources) {
    std::size_t with_repeats = 0;
    for (const Extent& source : sources) {
      bool has_repeats = false;
      for_each_taint(source, [&](std::uint64_t from, std::uint64_t to, const Taint& taint) {
        has_repeats = has_repeats || taint.cause == Cause::Repeated;
        if (bit_by_bit) return found_.push_back({from, to, taint});
        found_.push_back({from / source.lane_bits * dst.lane_bits,
                          divide_up(to, source.lane_bits) * dst.lane_bits, taint});
      });
      with_repeats += has_repeats ? 1 : 0;
    }
    const bool may_mask = plan_.info.can_mask || plan_.has_zero_factor;
    // Repeats are ordinary numbers: a mask may turn them into zeros.
    if (may_mask && with_repeats < 2) {
      std::erase_if(found_, [](const Found& one) { return one.taint.cause == Cause::Repeated; });
    }
    if (sources.size() > 1 || !foreign_.empty()) put_gravest_last();
  }

  // Where they overlap, the last one stays.
  void put_gravest_last() {
    std::ranges::sort(found_, {}, [](const Found& one) {
      return std::tuple(one.taint.gravity(), one.from, one.taint.origin);
    });
  }

  // Finds the undefined bits that a DataCopy stores only because it moves whole blocks.
  void mark_fillers(const Extent& dst) {
    const std::uintptr_t declared_end = plan_.result()->declared_end;
    for (std::size_t first = 0, last = 0; first < found_.size(); first = ++last) {
      while (last + 1 < found_.size() && found_[last + 1].from == found_[last].to) ++last;
      const std::uint64_t from = found_[first].from;
      const bool fills_block =
          from % kBitsInBlock != 0 && found_[last].to == round_up(from, kBitsInBlock);
      const bool is_past_size = declared_end != 0 && dst.address + from / 8 >= declared_end;
      for (std::size_t i = first; i <= last; ++i) {
        Taint& taint = found_[i].taint;
        const bool was_loaded =
            taint.cause != Cause::Fresh && step_.context.calls.is_copy(taint.origin);
        if (is_past_size) {
          taint.filler = fills_block ? Taint::Filler::PastDeclaredSize : Taint::Filler::Yes;
        } else if (fills_block &&
                   (!was_loaded || declared_end == 0 || taint.cause == Cause::Repeated)) {
          taint.filler = Taint::Filler::Yes;
        }
      }
    }
  }

  const Step& step_;
  const AccessPlan& plan_ = step_.plan;
  Taints& local_;
  const Foreign& foreign_;
  GmContents& gm_;
  const GmRaces& races_;
  std::vector<Found> found_;
};

Definedness::Definedness() { local_.assign(0, (std::uint64_t{kLocalMemories} << 32) * 8, {}); }

Taints& Definedness::local() {
  for (const Fresh& fresh : fresh_)
    local_.assign(fresh.begin, fresh.end, {.origin = fresh.allocation});
  fresh_.clear();
  return local_;
}

inline void Definedness::define(std::uint64_t begin, std::uint64_t end) {
  for (auto fresh = fresh_.begin(); fresh != fresh_.end(); ++fresh) {
    if (fresh->begin >= end || begin >= fresh->end) continue;
    if (begin > fresh->begin || end > fresh->end) {
      local();
    } else if ((fresh->begin = end) == fresh->end) {
      *fresh = fresh_.back();
      fresh_.pop_back();
    }
    break;
  }
  local_.erase(begin, end);
}

[[gnu::always_inline]] inline void Definedness::add_fresh(const Fresh& added) {
  const auto meets = [&](const Fresh& one) {
    return one.begin < added.end && added.begin < one.end;
  };
  for (Fresh& fresh : fresh_) {
    // What the buffer's last tile left unfilled makes way.
    if (fresh.end == added.end && fresh.begin >= added.begin) {
      fresh = fresh_.back();
      fresh_.pop_back();
      break;
    }
  }
  if (!fresh_.empty() && std::ranges::any_of(fresh_, meets)) local();
  fresh_.push_back(added);
}

void Definedness::on_buffer_event(CallId call, const BufferEvent& event, bool is_probed) {
  const bool was_scratch = !scratch_.empty() && std::erase(scratch_, event.buffer) != 0;
  if (event.op == BufferEvent::Op::Alloc ? event.queue->buffers == 1
                                         : event.op == BufferEvent::Op::Free && was_scratch) {
    scratch_.push_back(event.buffer);
  }
  // Kernels hand an L0C tensor back and take it again between the Mmads of one sum.
  const bool is_fresh =
      (event.op == BufferEvent::Op::Alloc && event.buffer->memory != Memory::L0C) ||
      (event.op == BufferEvent::Op::InitBuffer && event.queue == nullptr);
  if (!is_fresh) return;
  const std::uint64_t begin = first_bit(*event.buffer);
  const std::uint64_t end = begin + event.buffer->bytes * std::uint64_t{8};
  if (!kept_.empty())
    std::erase_if(kept_, [&](const auto& kept) { return kept.first == event.buffer; });
  if (event.op == BufferEvent::Op::InitBuffer) {
    local().assign(begin, end, {.origin = call});
  } else if (was_scratch) {
    mark_kept(*event.buffer, call);
  } else if (begin != end) {
    add_fresh({begin, end, call});
  }
  if (!is_probed && !raw_.empty()) forget_raw_buffers();
}

[[gnu::noinline]] void Definedness::mark_kept(const Buffer& buffer, CallId allocation) {
  const std::uint64_t begin = first_bit(buffer);
  const std::uint64_t end = begin + buffer.bytes * std::uint64_t{8};
  kept_.emplace_back(&buffer, allocation);
  std::vector<std::tuple<std::uint64_t, std::uint64_t, Taint>> undefined;
  local().visit(begin, end, [&](std::uint64_t from, std::uint64_t to, const Taint& taint) {
    if (taint.gravity() > Taint{Cause::Kept}.gravity()) undefined.emplace_back(from, to, taint);
  });
  local_.assign(begin, end, {.cause = Cause::Kept, .origin = allocation});
  for (const auto& [from, to, taint] : undefined) local_.assign(from, to, taint);
}

// A kernel that starts by writing to the buffer does not mean to keep what is left in it.
[[gnu::noinline]] void Definedness::drop_kept_if_refilled(const Footprint& footprint) {
  std::erase_if(kept_, [&](const auto& kept) {
    const Buffer* buffer = kept.first;
    if (std::ranges::count(footprint.reads, buffer, &Piece::buffer) != 0) return true;
    if (std::ranges::count(footprint.writes, buffer, &Piece::buffer) == 0) return false;
    const std::uint64_t begin = first_bit(*buffer);
    local().assign(begin, begin + buffer->bytes * std::uint64_t{8}, {.origin = kept.second});
    return true;
  });
}

void Definedness::on_reference(const Operand& element) {
  const std::uint64_t begin =
      first_bit(*element.buffer) + element.place().offset * std::uint64_t{8};
  local().erase(begin, begin + element.bytes * 8);
}

void Definedness::on_pointer(const Buffer& buffer, bool is_probed) {
  raw_.assign(first_bit(buffer), first_bit(buffer) + buffer.bytes * std::uint64_t{8}, {});
  if (!is_probed) forget_raw_buffers();
}

[[gnu::noinline]] void Definedness::forget_raw_buffers() {
  raw_.visit(0, UINT64_MAX, [&](std::uint64_t begin, std::uint64_t end, const Taint&) {
    local().erase(begin, end);
  });
}

[[gnu::noinline]] void Definedness::follow(const Step& step, const Foreign& foreign, GmContents& gm,
                                           const GmRaces& races) {
  Follower follower(step, local(), foreign, gm, races);
  step.plan.trace(follower);
}

void Definedness::after(const Step& step, const Footprint& footprint, const Foreign& foreign,
                        GmContents& gm, const GmRaces& races, bool is_probed) {
  if (!kept_.empty()) drop_kept_if_refilled(footprint);
  if (!is_probed && !raw_.empty()) forget_raw_buffers();
  bool follows = !foreign.empty() || footprint.leaves_unspecified || footprint.accumulates ||
                 step.plan.fills_blocks || step.plan.info.fills_registers;
  for (const Piece& piece : footprint.reads) {
    if (!piece.in_gm()) {
      follows = follows || is_undefined(piece.begin, piece.end);
    } else if (gm.is_undefined(piece.begin, piece.end)) {
      gm.look_for_raw_stores(*piece.range, piece.begin, piece.inside().end);
      follows = true;
    } else {
      follows = follows || piece.end > piece.range->end;
    }
  }
  if (follows) return follow(step, foreign, gm, races);
  for (const Piece& piece : footprint.writes) {
    if (piece.in_gm()) {
      gm.define(piece.begin, piece.inside().end);
    } else {
      define(piece.begin * 8, piece.end * 8);
    }
  }
}

}  // namespace hostcore::check
