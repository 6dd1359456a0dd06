#include <cstring>
#include <random>

#include "support/kernel_test.h"
#include "support/shortcuts.h"

// Each operation that fuses, in compiled code and in its own loop, which other tests hold against
// maths.
namespace hostcore::testing {
namespace {

using namespace AscendC;
using detail::LaneKey;
using detail::LaneOp;
using detail::Shortcuts;
using detail::Site;

constexpr std::uint32_t kLanes = 4096;

// Ordinary numbers first, which stay in a loop's quick form. Then any bits, and pairs of edges.
std::vector<std::uint32_t> words_of(DType type, unsigned operand) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  constexpr float kEdges[] = {0.0F,    -0.0F,       kInfinity, -kInfinity, NAN,     -NAN,
                              1e-40F,  6e-8F,       65520.0F,  86.0F,      -86.01F, 88.8F,
                              -104.0F, 1.00390625F, 1.0F,      -1.0F};
  std::mt19937 random(operand);
  std::vector<std::uint32_t> words(kLanes);
  for (std::uint32_t i = 0; i < kLanes; ++i) {
    const float value = i < kLanes / 2 ? 3 * std::normal_distribution<float>()(random)
                                       : kEdges[i >> 4 * operand & 15];
    std::uint32_t bits = type == DType::Float32   ? __builtin_bit_cast(std::uint32_t, value)
                         : type == DType::Float16 ? half(value).bits()
                                                  : bfloat16_t(value).bits();
    if (i / (kLanes / 4) == 2) bits = random();
    std::memcpy(reinterpret_cast<char*>(words.data()) + bytes_of(type, i), &bits, bytes_of(type));
  }
  return words;
}

// With `is_second`, its source is the result of another step, and so is in a register.
template <Shortcuts kShortcuts>
std::vector<std::uint32_t> result_of(LaneKey key, float scalar, bool is_second, Isa isa) {
  std::vector<std::uint32_t> memory[] = {words_of(key.src(), 0), words_of(key.src(), 1),
                                         words_of(key.dst(), 2)};
  const auto kernel = [&] {
    enter_with<kShortcuts>();
    TPipe pipe;
    GlobalTensor<std::uint32_t> gm;
    detail::Local places[3];
    LocalTensor<std::uint32_t> tensor;
    for (int i = 0; i < 3; ++i) {
      gm.SetGlobalBuffer(memory[i].data());
      tensor = make_local<std::uint32_t>(pipe, kLanes);
      DataCopy(tensor, gm, kLanes);
      places[i] = tensor.place();
    }
    const auto [src0, src1, dst] = places;
    const auto bits_of = [&](float value) {
      return key.src() == DType::Float16 ? detail::scalar_bits(half(value))
                                         : detail::scalar_bits(value);
    };
    if (is_second) {
      detail::issue_lanes({LaneOp::Muls, key.src(), key.src()}, src0, src0, src0, bits_of(1.5F),
                          kLanes, Site::here());
    }
    detail::issue_lanes(key, dst, src0, src1, bits_of(scalar), kLanes, Site::here());
    DataCopy(gm, tensor, bytes_of(key.dst(), kLanes) / sizeof(std::uint32_t));
  };
  const std::string name = "operation " + std::to_string(key.index);
  EXPECT_TRUE(succeeded(launch({.kernel = name, .options = {.isa = isa}}, kernel)));
  return memory[2];
}

void expect_same_bits(LaneKey key, std::initializer_list<float> scalars = {0.3F}) {
  for (const Isa isa : available_isas()) {
    for (const float scalar : scalars) {
      for (const bool is_second : {false, key.src() != DType::BFloat16}) {
        EXPECT_TRUE(result_of<Shortcuts::Chains>(key, scalar, is_second, isa) ==
                    result_of<Shortcuts::None>(key, scalar, is_second, isa))
            << "operation " << static_cast<int>(key.op()) << " to " << name_of(key.dst())
            << " with " << scalar << " on " << name_of(isa);
      }
    }
  }
}

TEST(Fusion, KeepsTheBitsOfEachOperationOnTensors) {
  using enum LaneOp;
  for (const LaneOp op :
       {Add,     Sub,  Mul,  Div,        Max,  Min,       AddRelu,     SubRelu,
        Exp,     Ln,   Sqrt, Abs,        Relu, MulAddDst, FusedMulAdd, FusedMulAddRelu,
        Sigmoid, Silu, Gelu, FasterGelu, Tanh, Erf}) {
    for (const DType type : {DType::Float32, DType::Float16}) expect_same_bits({op, type, type});
  }
  expect_same_bits({MulAddDst, DType::Float32, DType::Float16});
}

TEST(Fusion, KeepsTheBitsOfEachOperationWithAScalar) {
  using enum LaneOp;
  for (const LaneOp op :
       {Duplicate, Adds, Muls, Maxs, Mins, ClampMin, ClampMax, LeakyRelu, Axpy, Swish}) {
    for (const DType type : {DType::Float32, DType::Float16})
      expect_same_bits({op, type, type}, {0.3F, 0.0F, -0.0F, -NAN});
  }
  expect_same_bits({Axpy, DType::Float32, DType::Float16});
}

TEST(Fusion, KeepsTheBitsOfEachCast) {
  for (const DType narrow : {DType::Float16, DType::BFloat16}) {
    expect_same_bits({LaneOp::CastNone, DType::Float32, narrow});
    expect_same_bits({LaneOp::CastRint, narrow, DType::Float32});
  }
  expect_same_bits({LaneOp::CastNone, DType::Float16, DType::Float32});
}

}  // namespace
}  // namespace hostcore::testing
