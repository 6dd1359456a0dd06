#include "simd/fused/lowering.h"

#include <tuple>
#include <utility>

// The lane functions are built once more here, with vectors that record.
#define HOSTCORE_ISA recording
#define HOSTCORE_RECORDS
#include "simd/activations.h"
#include "simd/float_lanes.h"

namespace hostcore::simd::recording {
namespace {

using detail::LaneOp;

template <bool kHasHalfDst, bool kHasHalfSources>
struct Operands {
  static constexpr bool kToHalf = kHasHalfDst;
  static constexpr bool kFromHalf = kHasHalfSources;

  Floats src0, src1, scalar, dst;
};

template <Floats (*kFunction)(Floats)>
constexpr auto kOfSource = [](auto in) { return kFunction(in.src0); };

constexpr auto kScalar = [](auto in) { return in.scalar; };

// A cast is only the rounding of its result.
template <class In>
Floats compute(LaneOp op, const In& in) {
#define HOSTCORE_COMPUTE(Name, Kind, ...) \
  if (op == LaneOp::Name) return __VA_ARGS__(in);
  HOSTCORE_FUSED_OPERATIONS(HOSTCORE_COMPUTE)
#undef HOSTCORE_COMPUTE
  return in.src0;
}

Value add(Opcode opcode, Value a, Value b, Value table = kNoValue) {
  return recorder->add({opcode, {a, b, table, kNoValue}});
}

// By a tree of neighbours.
Value combined(Opcode opcode, std::span<const Value> values) {
  if (values.size() == 1) return values[0];
  const Value first = combined(opcode, values.first(values.size() / 2));
  return add(opcode, first, combined(opcode, values.subspan(values.size() / 2)));
}

Value combined(Opcode opcode, const Floats& values) {
  return combined(opcode, std::span(values.part).first(recorder->width()));
}

std::pair<Value, Value> halves_combined(Opcode opcode, const Floats& values) {
  const std::size_t half = recorder->width() / 2;
  return {combined(opcode, std::span(values.part).first(half)),
          combined(opcode, std::span(values.part).subspan(half, half))};
}

void require(Comparison comparison, Value a, Value b) {
  recorder->add(
      {Opcode::Require, {a, b, kNoValue, kNoValue}, {}, static_cast<std::uint32_t>(comparison)});
}

// One form of one section.
class SectionWriter {
 public:
  SectionWriter(const Formula& formula, const Encoder& encoder, std::uint32_t section,
                bool is_careful)
      : formula_(formula),
        encoder_(encoder),
        lanes_(vector_lanes_of(formula.outline.isa)),
        section_(section),
        is_careful_(is_careful) {}

  void write() {
    const std::uint32_t count = formula_.outline.count;
    const Ending ending = formula_.outline.ending;
    for (std::uint32_t i = 0; i < count; ++i) add_term(i);
    for (std::uint32_t i = 0; i < count; ++i) {
      if (formula_.first[i].is_stored) settle(results_[i]);
    }
    Result& last = results_.back();
    if (ending != Ending::Sum && ending != Ending::None) settle(last);

    for (std::uint32_t i = 0; i < count; ++i) {
      const Term& term = formula_.first[i];
      if (term.is_stored) store(results_[i], slot_of(i, offsetof(TermData, dst)), term.pitches[2]);
    }
    if (ending == Ending::Sum) add_sums(last.values);
    if (ending == Ending::Max || ending == Ending::Min) update_extremes(ending, last.values);
    if (copies(ending))
      store(last, kOutlet, formula_.outline.outlet_pitch, ending == Ending::Stream);
  }

 private:
  static constexpr Address kOutlet{Address::kFrame, offsetof(Frame, outlet)};

  struct Result {
    Floats values;  // not yet rounded to the type
    DType type;
    bool is_settled;  // any NaN in it is canonical
  };

  static Address slot_of(std::size_t term, std::size_t field) {
    return {Address::kData, static_cast<std::uint32_t>(term * sizeof(TermData) + field)};
  }

  Address address_of(Address slot, std::uint32_t pitch, DType type, std::uint32_t part) const {
    const std::uint32_t bytes = lanes_ * bits_of(type) / 8;
    return {recorder->pointer(slot, formula_.outline.is_column ? pitch : kBlockVectors * bytes),
            (section_ * recorder->width() + part) * bytes};
  }

  Value table_for(Opcode opcode) const {
    const std::optional<VectorBits> table = encoder_.table_for(opcode);
    return table ? recorder->constant(*table) : kNoValue;
  }

  Floats load(Address slot, std::uint32_t pitch, DType type, bool is_one_block) const {
    const bool is_twice = is_one_block && lanes_ * sizeof(float) > kBlockBytes;
    const Opcode opcode = type == DType::Float32   ? is_twice ? Opcode::LoadTwice : Opcode::Load
                          : type == DType::Float16 ? Opcode::LoadHalves
                                                   : Opcode::LoadBFloats;
    Floats loaded(kNoParts);
    for (std::uint32_t i = 0; i < recorder->width(); ++i) {
      Address from = address_of(slot, pitch, type, i);
      if (is_one_block) from.offset %= kBlockBytes;
      loaded.part[i] =
          recorder->add({opcode, {kNoValue, kNoValue, table_for(opcode), kNoValue}, from});
    }
    return loaded;
  }

  // No lane function tells one NaN from another, so only what leaves the loop needs this.
  // Infinities that cancel send a section to its careful form too, which does no harm.
  void settle(Result& result) const {
    if (std::exchange(result.is_settled, true)) return;
    if (is_careful_) {
      result.values = canonical(result.values);
    } else {
      const auto [first, second] = halves_combined(Opcode::Add, result.values);
      require(Comparison::Ordered, first, second);
    }
  }

  Floats rounded(Result& result) const {
    if (result.type == DType::Float32) return result.values;
    if (result.type == DType::Float16)
      return Floats(record(Opcode::RoundToHalves, 0, result.values.part));
    settle(result);
    return bits_as<float>(nearest_bfloats(result.values) << 16);
  }

  void add_term(std::uint32_t index) {
    const Term& term = formula_.first[index];
    const auto key = std::bit_cast<detail::LaneKey>(term.key);
    const LaneOp op = key.op();
    const DType dst = key.dst();
    const DType src = key.src();
    Floats scalar;
    scalar.part.fill(
        recorder->add({.opcode = src == DType::Float16 ? Opcode::BroadcastHalf : Opcode::Broadcast,
                       .address = slot_of(index, offsetof(TermData, scalar))}));
    const auto operand = [&](std::size_t which, DType type) {
      const std::uint8_t maker = term.makers[which];
      if (maker == Term::kScalar) return scalar;
      if (maker < kMostTerms) return rounded(results_[maker]);
      return load(slot_of(index, offsetof(TermData, reads) + which * sizeof(void*)),
                  term.pitches[which], type, maker == Term::kOneBlock);
    };
    const Operands<false, false> in{operand(0, src), operand(1, src), scalar, operand(2, dst)};

    if (op == LaneOp::Exp && !is_careful_) {
      const Value largest = combined(Opcode::MaxInts, magnitude_of(in.src0));
      require(Comparison::AtMost, largest, Floats(float{kModerateExponent}).part[0]);
      results_.push_back({exp_of_moderate(in.src0), dst, true});
      return;
    }
    const Floats values = dst == DType::Float16
                              ? compute(op, Operands<true, true>{in.src0, in.src1, scalar, in.dst})
                          : src == DType::Float16
                              ? compute(op, Operands<false, true>{in.src0, in.src1, scalar, in.dst})
                              : compute(op, in);
    results_.push_back({values, dst, false});
  }

  void store(const Result& result, Address slot, std::uint32_t pitch, bool streams = false) const {
    const bool is_bfloat = result.type == DType::BFloat16;
    const Opcode opcode = is_bfloat                       ? Opcode::StoreShorts
                          : result.type == DType::Float16 ? Opcode::StoreHalves
                                                          : Opcode::Store;
    const Parts part = is_bfloat ? nearest_bfloats(result.values).part : result.values.part;
    for (std::uint32_t i = 0; i < recorder->width(); i += is_bfloat ? 2 : 1) {
      recorder->add({opcode,
                     {part[i], is_bfloat ? part[i + 1] : kNoValue, table_for(opcode), kNoValue},
                     address_of(slot, pitch, result.type, i),
                     streams});
    }
  }

  static void store_vector(Value value, Address to) {
    recorder->add({Opcode::Store, {value, kNoValue, kNoValue, kNoValue}, to});
  }

  void add_sums(Floats values) const {
    const auto finish = [&](Value first, Value second) {
      store_vector(add(Opcode::AddQuads, first, second, table_for(Opcode::AddQuads)),
                   {recorder->pointer(kOutlet, lanes_ * sizeof(float)), 0});
    };
    if (recorder->width() == kBlockVectors)
      return std::apply(finish, halves_combined(Opcode::AddPairs, values));
    const Value quads = combined(Opcode::AddPairs, values);
    const Address kept{Address::kFrame, offsetof(Frame, spare)};
    if (section_ == 0) return store_vector(quads, kept);
    finish(recorder->add({.opcode = Opcode::Load, .address = kept}), quads);
  }

  void update_extremes(Ending ending, Floats values) const {
    const Address kept{recorder->pointer(kOutlet, 0), 0};
    const Value earlier = recorder->add({.opcode = Opcode::Load, .address = kept});
    if (!is_careful_) {
      // The host's instruction keeps a NaN that is its second operand.
      const Opcode opcode = ending == Ending::Max ? Opcode::Max : Opcode::Min;
      return store_vector(add(opcode, combined(opcode, values), earlier), kept);
    }
    Floats extremes(all_parts(earlier));
    for (const Value part : std::span(values.part).first(recorder->width())) {
      const Floats next(all_parts(part));
      extremes = ending == Ending::Max ? maximum(extremes, next) : minimum(extremes, next);
    }
    store_vector(extremes.part[0], kept);
  }

  const Formula& formula_;
  const Encoder& encoder_;
  std::uint32_t lanes_;  // in a vector
  std::uint32_t section_;
  bool is_careful_;
  std::vector<Result> results_;
};

Listing listing_of(const Formula& formula, const Encoder& encoder, std::uint32_t most_vectors) {
  const Outline& outline = formula.outline;
  const std::uint32_t vector_lanes = vector_lanes_of(outline.isa);
  const std::uint32_t lanes = outline.is_column ? kColumnLanes : kBlockVectors * vector_lanes;
  const DType last_type = std::bit_cast<detail::LaneKey>(formula.terms().back().key).dst();
  Listing listing{.outlet_bytes = lanes * bits_of(last_type) / 8,
                  .width = std::min(lanes / vector_lanes, most_vectors)};
  listing.sections.resize(lanes / vector_lanes / listing.width);
  Recorder own(listing);
  recorder = &own;
  for (std::uint32_t i = 0; i < listing.sections.size(); ++i) {
    for (const bool is_careful : {false, true}) {
      own.begin(is_careful ? listing.sections[i].careful : listing.sections[i].quick);
      SectionWriter(formula, encoder, i, is_careful).write();
    }
  }
  recorder = nullptr;
  drop_unused(listing);
  return listing;
}

}  // namespace
}  // namespace hostcore::simd::recording

namespace hostcore::simd {

// More vectors at once hide more waiting, but only while they fit the registers.
Listing listing_of(const Formula& formula, const Encoder& encoder) {
  Listing wide = recording::listing_of(formula, encoder, kBlockVectors);
  if (pressure_of(wide) < encoder.register_count()) return wide;
  return recording::listing_of(formula, encoder, kBlockVectors / 2);
}

}  // namespace hostcore::simd
