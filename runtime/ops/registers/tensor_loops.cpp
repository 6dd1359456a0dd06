#include "ops/registers/tensor_loops.h"

#include <algorithm>

#include "ops/registers/arithmetic.h"
#include "ops/registers/function.h"

namespace hostcore::registers {
namespace {

using detail::LaneKey;
using detail::LaneOp;
using detail::RegisterOp;

struct Twin {
  LaneOp tensor_op;
  RegisterOp op;
  std::uint8_t sources;
  bool takes_scalar = false;
  bool takes_integers = true;
};

constexpr Twin kTwins[] = {{LaneOp::Add, RegisterOp::Add, 2},
                           {LaneOp::Sub, RegisterOp::Sub, 2},
                           {LaneOp::Mul, RegisterOp::Mul, 2},
                           {LaneOp::Div, RegisterOp::Div, 2},
                           {LaneOp::Max, RegisterOp::Max, 2},
                           {LaneOp::Min, RegisterOp::Min, 2},
                           {LaneOp::And, RegisterOp::And, 2},
                           {LaneOp::Or, RegisterOp::Or, 2},
                           {LaneOp::Xor, RegisterOp::Xor, 2},
                           {LaneOp::Adds, RegisterOp::Add, 1, true},
                           {LaneOp::Muls, RegisterOp::Mul, 1, true},
                           {LaneOp::Maxs, RegisterOp::Max, 1, true},
                           {LaneOp::Mins, RegisterOp::Min, 1, true},
                           {LaneOp::ShiftLeft, RegisterOp::ShiftLeft, 1, true},
                           {LaneOp::ShiftRight, RegisterOp::ShiftRight, 1, true},
                           {LaneOp::Not, RegisterOp::Not, 1},
                           {LaneOp::Abs, RegisterOp::Abs, 1},
                           {LaneOp::Relu, RegisterOp::Relu, 1},
                           {LaneOp::Copy, RegisterOp::Move, 1},
                           {LaneOp::CopyCount, RegisterOp::Move, 1},
                           {LaneOp::Duplicate, RegisterOp::Move, 0, true},
                           {LaneOp::Exp, RegisterOp::Exp, 1, false, false},
                           {LaneOp::Ln, RegisterOp::Ln, 1, false, false},
                           {LaneOp::Sqrt, RegisterOp::Sqrt, 1, false, false},
                           {LaneOp::Rsqrt, RegisterOp::Rsqrt, 1, false, false},
                           {LaneOp::Reciprocal, RegisterOp::Reciprocal, 1, false, false}};

// A loop is a bare function, so what it is to do waits on the core.
struct Chosen {
  simd::LaneLoop loop{};
  const Twin* twin = nullptr;
  Site site = Site::nowhere();
};

void run_cast(std::uint8_t* dst, const std::uint8_t* src, const std::uint8_t* /*unused*/,
              std::size_t count, std::uint64_t is_hybrid, bool /*stream*/) {
  Core& core = *Core::current_or_null();
  const Chosen& chosen = core.attachments.get<Chosen>();
  const LaneKey key = chosen.loop.key;
  const bool saturates = is_integer(key.dst()) || (core.saturates() && key.dst() != DType::Float32);
  convert_on(core, dst, src, count, key.src(), key.dst(),
             is_hybrid != 0 && key.dst() == DType::HiFloat8 ? Rounding::Hybrid
                                                            : static_cast<Rounding>(key.op()),
             saturates, chosen.site);
}

void run_twin(std::uint8_t* dst, const std::uint8_t* src0, const std::uint8_t* src1,
              std::size_t count, std::uint64_t scalar, bool /*stream*/) {
  Core& core = *Core::current_or_null();
  const Chosen& chosen = core.attachments.get<Chosen>();
  const Twin& twin = *chosen.twin;
  const RegisterRef like(chosen.loop.key.dst(), chosen.site);
  alignas(32) std::uint8_t a[kRegisterBytes] = {};
  alignas(32) std::uint8_t b[kRegisterBytes] = {};
  if (twin.takes_scalar) fill_with(like, b, scalar);
  const std::size_t bytes = count * like.lane_bytes;
  for (std::size_t at = 0; at < bytes; at += kRegisterBytes) {
    const std::size_t part = std::min<std::size_t>(kRegisterBytes, bytes - at);
    std::memcpy(a, twin.sources == 0 ? b : src0 + at, part);
    if (twin.sources == 2) std::memcpy(b, src1 + at, part);
    compute_lanes(core, twin.op, like, a, a, b, {});
    std::memcpy(dst + at, a, part);
  }
}

}  // namespace

bool is_changed_by_control(const Core& core, LaneKey key) {
  const VectorState* state = core.attachments.find<VectorState>();
  // A Cast from float to float rounds to a whole number, and one from an integer meets no NaN.
  const bool has_no_effect =
      key.dst() == key.src() || (is_integer(key.src()) && !is_integer(key.dst()));
  return state != nullptr && key.op() <= LaneOp::CastOdd && !has_no_effect &&
         state->control.changes_cast_to(key.dst());
}

const simd::LaneLoop* tensor_loop(Core& core, LaneKey key, Site site) {
  for (const DType type : {key.dst(), key.src()}) {
    if (type == DType::Opaque || type == DType::Float64) return nullptr;
  }
  Chosen& chosen = core.attachments.get<Chosen>();
  chosen = {{run_cast, bits_of(key.dst()), bits_of(key.src()), key, 1, false, false,
             arch_set(Arch::Ascend950)},
            nullptr,
            site};
  if (key.op() <= LaneOp::CastOdd) {
    if (is_small_float(key.dst()) && bits_of(key.dst()) == 8 && !core.saturates())
      rests_on_guess(site, "a tensor's Cast to an 8-bit float overflows to infinity or NaN");
    return &chosen.loop;
  }
  chosen.twin = std::ranges::find(kTwins, key.op(), &Twin::tensor_op);
  if (chosen.twin == std::end(kTwins) || key.dst() != key.src() || bits_of(key.dst()) < 8 ||
      (!chosen.twin->takes_integers && !is_float(key.dst()))) {
    return nullptr;
  }
  chosen.loop.run = run_twin;
  chosen.loop.sources = chosen.twin->sources;
  return &chosen.loop;
}

}  // namespace hostcore::registers
