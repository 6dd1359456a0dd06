#include <cstring>
#include <random>

#include "support/kernel_test.h"
#include "support/shortcuts.h"

// A chain must give the bits of its instructions' own loops, which other tests hold against maths.
namespace hostcore::testing {
namespace {

using namespace AscendC;
using detail::Shortcuts;

constexpr std::uint32_t kSlotFloats = 4096;
constexpr std::uint32_t kSlots = 8;
constexpr std::uint32_t kGmFloats = 16 * kSlotFloats;

// A random loop body, run on several tiles, so that the chain also learns what to store.
class RandomProgram {
 public:
  explicit RandomProgram(unsigned seed) : seed_(seed) {}

  void run(float* input, float* output) {
    input_.SetGlobalBuffer(input);
    output_.SetGlobalBuffer(output);
    TPipe pipe;
    const auto shared = make_local<float>(pipe, kSlots / 2 * kSlotFloats);
    for (std::uint32_t i = 0; i < kSlots; ++i)
      slots_[i] = i < kSlots / 2 ? shared[i * kSlotFloats] : make_local<float>(pipe, kSlotFloats);
    random_.seed(seed_);
    const std::uint32_t steps = 4 + pick(24);
    constexpr std::int32_t kCounts[] = {2048, 2056, 3000, 4096};
    const std::int32_t usual = kCounts[pick(4)];
    const std::uint32_t rarity = 2 << pick(6);
    for (tile_ = 0; tile_ < 5; ++tile_) {
      random_.seed(seed_ + 1);
      for (std::uint32_t i = 0; i < steps; ++i) {
        constexpr std::int32_t kOthers[] = {1, 64, 2048, 2304};
        count_ = pick(rarity) == 0 ? kOthers[pick(4)] : tile_ == 4 ? 2048 : usual;
        step();
      }
    }
    for (std::uint32_t i = 0; i < kSlots; ++i)
      DataCopy(output_[(8 + i) * kSlotFloats], slots_[i], kSlotFloats);
  }

 private:
  using Floats = LocalTensor<float>;

  std::uint32_t pick(std::uint32_t choices) { return random_() % choices; }
  const Floats& slot() { return slots_[pick(kSlots)]; }

  template <class T>
  void cast(const Floats& dst, const Floats& src, bool widens) {
    if (&dst == &src && widens) return;
    if (widens) return Cast(dst, src.ReinterpretCast<T>(), RoundMode::CAST_NONE, count_);
    const RoundMode mode = pick(4) == 0 ? RoundMode::CAST_FLOOR : RoundMode::CAST_RINT;
    Cast(dst.ReinterpretCast<T>(), src, mode, count_);
    if (pick(2) == 0) copy_out(dst, count_ * sizeof(T));
  }

  void copy_out(const Floats& src, std::uint32_t bytes) {
    // Now and then the kernel works in place.
    const GlobalTensor<float>& gm = pick(40) == 0 ? input_ : output_;
    const std::uint32_t at = tile_ * kSlotFloats + (pick(2) == 0 ? 0 : pick(64));
    DataCopyPad(gm[at], src,
                DataCopyExtParams(1, pick(6) == 0 ? bytes / 4 * 2 + 2 : bytes, 0, 0, 0));
  }

  void compute(const Floats& dst, const Floats& a, const Floats& b) {
    switch (pick(21)) {
      case 0:
        return Add(dst, a, b, count_);
      case 1:
        return Sub(dst, b, a, count_);
      case 2:
        return Mul(dst, a, pick(2) == 0 ? a : b, count_);
      case 3:
        return Div(dst, b, a, count_);
      case 4:
        return pick(2) == 0 ? Max(dst, a, b, count_) : Min(dst, b, a, count_);
      case 5:
        return Adds(dst, a, 0.5F * tile_, count_);
      case 6:
        return pick(2) == 0 ? Muls(dst, a, -0.75F, count_) : LeakyRelu(dst, a, 0.1F, count_);
      case 7:
        return pick(2) == 0 ? Maxs(dst, a, 0.0F, count_) : Mins(dst, a, 2.0F, count_);
      case 8:
        return pick(3) != 0 ? Exp(dst, a, count_) : Sqrt(dst, a, count_);
      case 9:
        return pick(2) == 0 ? Abs(dst, a, count_) : Relu(dst, a, count_);
      case 10:
        return Axpy(dst, a, 0.25F, count_);
      case 11:
        return pick(2) == 0 ? MulAddDst(dst, a, b, count_) : FusedMulAdd(dst, b, a, count_);
      case 12:
        return pick(2) == 0 ? Gelu(dst, a, count_) : Tanh(dst, a, count_);
      case 13:
        return Duplicate(dst, 1.0F + tile_, count_);
      case 14:
        return Add(dst.ReinterpretCast<int32_t>(), a.ReinterpretCast<int32_t>(),
                   b.ReinterpretCast<int32_t>(), count_);
      case 15:
        return Axpy(dst.ReinterpretCast<half>(), a.ReinterpretCast<half>(), half(2), count_);
      case 20:
        return Sub(dst, a, b, 64, 32, {1, 1, &b == &dst, 16, 16, 16});
      case 16:
      case 17:
        return cast<half>(dst, a, pick(2) == 0);
      default:
        return cast<bfloat16_t>(dst, a, pick(2) == 0);
    }
  }

  void step() {
    // Most steps go on from the one before, as in real kernels.
    const Floats& source = pick(4) != 0 ? *latest_ : slot();
    const Floats& dst = pick(3) == 0 ? source : slot();
    const Floats& other = slot();
    switch (pick(16)) {
      case 0:
      case 1:
      case 2:
        DataCopy(dst, input_[(tile_ + pick(8)) * kSlotFloats], AlignUp(count_, 8));
        break;
      case 3:
      case 4:
        return copy_out(source, count_ * sizeof(float));
      case 5:
      case 6: {
        const std::uint32_t fold = pick(4);
        if (fold == 0) ReduceMax(dst, source, other, count_);
        if (fold == 1) ReduceMin(dst, source, other, count_);
        if (fold >= 2) ReduceSum(dst, source, other, count_);
        return Muls(other, other, dst.GetValue(0), count_);
      }
      case 7:
        if (pick(2) == 0)
          return dst.SetValue(pick(2) * pick(count_), source.GetValue(pick(count_)));
        // A slice, and two sources that overlap.
        return Add(slots_[4], slots_[0][pick(2) * 8], slots_[0][8 * pick(1024)], count_);
      default:
        compute(dst, source, other);
    }
    latest_ = &dst;
  }

  unsigned seed_;
  std::mt19937 random_;
  std::uint32_t tile_ = 0;
  std::int32_t count_ = 0;
  GlobalTensor<float> input_, output_;
  Floats slots_[kSlots];
  const Floats* latest_ = slots_;
};

std::vector<float> random_input(bool has_specials) {
  std::mt19937 random(1);
  std::vector<float> values(kGmFloats);
  for (float& value : values) {
    constexpr std::uint32_t kSpecials[] = {0xFFC01234, 0x7F800001, 0x7F800000,
                                           0x80000000, 1,          0x42C80000};
    value = has_specials && random() % 300 == 0 ? __builtin_bit_cast(float, kSpecials[random() % 6])
                                                : std::normal_distribution<float>()(random);
  }
  return values;
}

// The bits of the input and the output, afterwards.
template <Shortcuts kShortcuts>
std::vector<float> result_of(unsigned seed, RunOptions options) {
  static const std::vector<float> inputs[] = {random_input(false), random_input(true)};
  std::vector<float> memory = inputs[seed % 2];
  // An output that no cache holds is stored past the cache. Only its start is ever touched.
  static const GmArray<float> outputs[] = {GmArray<float>(kGmFloats), GmArray<float>(1 << 27)};
  float* output = &outputs[seed / 2 % 2][0];
  std::fill_n(output, kGmFloats, 0);
  // Each kernel has an allowance for planning.
  const std::string name = "program " + std::to_string(seed);
  const GmBuffer buffers[] = {{memory.data(), kGmFloats * sizeof(float)}};
  EXPECT_TRUE(succeeded(launch(
      {.kernel = name, .buffers = buffers, .options = options},
      [&](float* gm) {
        enter_with<kShortcuts>();
        RandomProgram(seed).run(memory.data(), gm);
      },
      output)))
      << "seed " << seed;
  memory.insert(memory.end(), output, output + kGmFloats);
  return memory;
}

void expect_same_bits(unsigned first_seed, unsigned seeds) {
  for (unsigned seed = first_seed; seed < first_seed + seeds; ++seed) {
    const Isa isa = available_isas()[seed / 4 % available_isas().size()];
    const std::vector<float> expected = result_of<Shortcuts::None>(seed, {.isa = isa});
    for (const auto& result :
         {result_of<Shortcuts::Chains>(seed, {.isa = isa}),
          result_of<Shortcuts::Views>(seed, {.isa = isa}),
          result_of<Shortcuts::Chains>(seed, {.mode = Mode::Fast, .isa = isa})}) {
      ASSERT_EQ(std::memcmp(result.data(), expected.data(), expected.size() * sizeof(float)), 0)
          << "seed " << seed;
    }
  }
}

TEST(Chain, GivesTheBitsOfOneInstructionAfterAnother) { expect_same_bits(0, 120); }
TEST(SlowChain, GivesTheBitsOfOneInstructionAfterAnother) { expect_same_bits(1000, 3000); }

}  // namespace
}  // namespace hostcore::testing
