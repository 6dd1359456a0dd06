#pragma once

#include <random>

#include "kernel_operator.h"
#include "support/kernel_test.h"

// Random loop bodies. Each runs on several tiles, so that the chain learns and repeats itself.
namespace hostcore::testing {

using namespace AscendC;

inline constexpr std::uint32_t kSlotFloats = 4096;
inline constexpr std::uint32_t kSlots = 8;
inline constexpr std::uint32_t kGmFloats = 16 * kSlotFloats;

class RandomProgram {
 public:
  explicit RandomProgram(unsigned seed) : seed_(seed) {}
  virtual ~RandomProgram() = default;

  void run(float* input, float* output) {
    input_.SetGlobalBuffer(input);
    output_.SetGlobalBuffer(output);
    TPipe pipe;
    const auto shared = make_local<float>(pipe, kSlots / 2 * kSlotFloats);
    for (std::uint32_t i = 0; i < kSlots; ++i)
      slots_[i] = i < kSlots / 2 ? shared[i * kSlotFloats] : make_local<float>(pipe, kSlotFloats);
    for (tile_ = 0; tile_ < 5; ++tile_) {
      // Buffers may come to alias, and then be reached by pointer.
      if (seed_ % 5 == 0 && tile_ == seed_ % 3)
        slots_[1] = Floats(TPosition::VECCALC, kSlotFloats * sizeof(float), kSlotFloats);
      if (seed_ % 10 == 0 && tile_ >= 3) slots_[2](5) += 1;
      random_.seed(seed_);
      const std::uint32_t steps = 4 + pick(24);
      begin_tile();
      for (std::uint32_t i = 0; i < steps; ++i) {
        // Most steps go on from the one before, as in real kernels.
        const Floats& source = pick(4) != 0 ? *latest_ : slot();
        const Floats& dst = pick(3) == 0 ? source : slot();
        step(dst, source, slot());
        latest_ = &dst;
      }
    }
    for (std::uint32_t i = 0; i < kSlots; ++i)
      DataCopy(output_[(8 + i) * kSlotFloats], slots_[i], kSlotFloats);
  }

 protected:
  using Floats = LocalTensor<float>;

  virtual void begin_tile() = 0;
  virtual void step(const Floats& dst, const Floats& source, const Floats& other) = 0;

  std::uint32_t pick(std::uint32_t choices) { return random_() % choices; }
  const Floats& slot() { return slots_[pick(kSlots)]; }
  float tile() const { return static_cast<float>(tile_); }

  void copy_in(const Floats& dst, std::uint32_t count) {
    DataCopy(dst, input_[(tile_ + pick(8)) * kSlotFloats], AlignUp(count, 8));
  }

  void copy_out(const Floats& src, std::uint32_t bytes) {
    // Now and then the kernel works in place.
    const GlobalTensor<float>& gm = pick(40) == 0 ? input_ : output_;
    const std::uint32_t at = tile_ * kSlotFloats + (pick(2) == 0 ? 0 : pick(64));
    DataCopyPad(gm[at], src,
                DataCopyExtParams(1, pick(6) == 0 ? bytes / 4 * 2 + 2 : bytes, 0, 0, 0));
  }

  std::uint32_t tile_ = 0;
  Floats slots_[kSlots];

 private:
  unsigned seed_;
  std::mt19937 random_;
  GlobalTensor<float> input_, output_;
  const Floats* latest_ = slots_;
};

// Many operations, on whole tensors of a few lengths.
class CountedProgram : public RandomProgram {
 public:
  using RandomProgram::RandomProgram;

 private:
  void begin_tile() override {
    constexpr std::int32_t kCounts[] = {768, 2048, 2056, 3000, 4096};
    const std::int32_t usual = kCounts[pick(5)];
    usual_ = tile_ == 4 ? 2048 : usual;
    rarity_ = 2 << pick(6);
  }

  template <class T>
  void cast(const Floats& dst, const Floats& src, bool widens) {
    if (&dst == &src && widens) return;
    if (widens) return Cast(dst, src.ReinterpretCast<T>(), RoundMode::CAST_NONE, count_);
    const RoundMode mode = pick(4) == 0 ? RoundMode::CAST_FLOOR : RoundMode::CAST_RINT;
    Cast(dst.ReinterpretCast<T>(), src, mode, count_);
    if (pick(2) == 0) copy_out(dst, count_ * sizeof(T));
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
        return Adds(dst, a, 0.5F * tile(), count_);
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
        return Duplicate(dst, pick(8) == 0 && tile_ == 3 ? kOddNan : 1 + tile(), count_);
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

  void step(const Floats& dst, const Floats& source, const Floats& other) override {
    constexpr std::int32_t kOthers[] = {1, 7, 64, 2048, 2304};
    count_ = pick(rarity_) == 0 ? kOthers[pick(5)] : usual_;
    switch (pick(17)) {
      case 0:
      case 1:
      case 2:
        return copy_in(dst, count_);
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
      case 8:
        return DataCopy(dst, source, count_);
      default:
        compute(dst, source, other);
    }
  }

  static constexpr auto kOddNan = __builtin_bit_cast(float, 0xFFC04321);

  std::int32_t usual_ = 0;
  std::uint32_t rarity_ = 0;
  std::int32_t count_ = 0;
};

// A few operations, on the rows and the columns of a matrix.
class MatrixProgram : public RandomProgram {
 public:
  using RandomProgram::RandomProgram;

 private:
  void begin_tile() override {
    constexpr std::uint32_t kColumns[] = {128, 192, 256, 512, 1024};
    columns_ = kColumns[pick(5)];
    rows_ = kSlotFloats / columns_ / (pick(4) == 0 ? 2 : 1);
  }

  std::uint32_t count() const { return rows_ * columns_; }
  template <class T>
  std::uint8_t row_blocks() const {
    return columns_ * sizeof(T) / 32;
  }
  // Mostly all of them, in order.
  template <class Visit>
  void for_some(std::uint32_t count, Visit visit) {
    const bool takes_all = pick(4) != 0;
    const bool is_backwards = pick(8) == 0;
    for (std::uint32_t i = 0; i < count; ++i) {
      if (takes_all || pick(2) == 0) visit(is_backwards ? count - 1 - i : i);
    }
  }

  // The shape is a count, or a mask with its repeats and strides.
  template <class T, class... Shape>
  static void combine(std::uint32_t which, const LocalTensor<T>& dst, const LocalTensor<T>& a,
                      const LocalTensor<T>& b, const Shape&... shape) {
    if (which == 0) Add(dst, a, b, shape...);
    if (which == 1) Mul(dst, a, b, shape...);
    if (which == 2) Max(dst, a, b, shape...);
    if (which == 3) Div(dst, a, b, shape...);
    if (which == 4) MulAddDst(dst, a, b, shape...);
  }

  template <class T, class... Shape>
  void change(std::uint32_t which, const LocalTensor<T>& dst, const LocalTensor<T>& a,
              const Shape&... shape) const {
    if (which == 0) Adds(dst, a, T(tile()), shape...);
    if (which == 1) Muls(dst, a, T(0.25F), shape...);
    if (which == 2) Exp(dst, a, shape...);
    if (which == 3) Relu(dst, a, shape...);
    if (which == 4) Reciprocal(dst, a, shape...);
  }

  template <class T>
  void by_columns(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b) {
    const std::uint8_t pitch = row_blocks<T>();
    const std::uint64_t lanes = sizeof(T) == 2 && columns_ % 128 == 0 ? 128 : 64;
    const std::uint32_t which = pick(5);
    // The others would overlap in part.
    const bool is_a_apart =
        dst.place().buffer != a.place().buffer || dst.place().offset != a.place().offset;
    const bool is_b_apart =
        dst.place().buffer != b.place().buffer || dst.place().offset != b.place().offset;
    std::uint32_t form = pick(8);
    if (!is_b_apart && form <= 3) form = 0;
    if (!is_a_apart && (form == 4 || form == 5)) form = 6;
    for_some(columns_ / lanes, [&](std::uint32_t column) {
      const std::uint32_t at = column * lanes;
      using Strides = BinaryRepeatParams;
      if (form == 0)
        combine(which, dst[at], a[at], b[at], lanes, rows_, Strides{1, 1, 1, pitch, pitch, pitch});
      if (form == 1)
        combine(which, dst[at], a[at], b, lanes, rows_, Strides{1, 1, 0, pitch, pitch, 1});
      if (form == 2)
        combine(which, dst[at], b, a[at], lanes, rows_, Strides{1, 0, 1, pitch, 1, pitch});
      if (form == 3)
        combine(which, dst[at], a[at], b[at], lanes, rows_, Strides{1, 1, 1, pitch, pitch, 0});
      if (form == 4) combine(which, dst, dst, a[at], lanes, rows_, Strides{1, 1, 1, 8, 8, pitch});
      if (form == 5) combine(which, dst, a[at], dst, lanes, rows_, Strides{1, 1, 1, 0, pitch, 0});
      if (form == 6)
        change(which, dst[at], a[at], lanes, rows_, UnaryRepeatParams{1, 1, pitch, pitch});
      if (form == 7)
        change(which, dst[at], a[(at + lanes) % (columns_ / lanes * lanes)], lanes, rows_,
               UnaryRepeatParams{1, 1, pitch, pitch});
    });
  }

  template <class T>
  void by_rows(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b) {
    const std::uint32_t which = pick(5);
    const std::uint32_t form = pick(4);
    const auto length = static_cast<std::int32_t>(columns_ * (1 + pick(2)));
    for_some(count() / length, [&](std::uint32_t row) {
      const std::uint32_t at = row * length;
      if (form == 0) combine(which, dst[at], a[at], b, length);
      if (form == 1) change(which, dst[at], a[at], length);
      if (form == 2) combine(which, dst, dst, a[at], length);
      if (form != 3) return;
      which < 3 ? ReduceSum(b, a[at], b, length) : ReduceMax(b, a[at], b, length);
      Muls(dst[at], a[at], b.GetValue(0), length);
    });
  }

  template <class T>
  void compute(const Floats& to, const Floats& first, const Floats& second) {
    const auto dst = to.ReinterpretCast<T>();
    const auto a = first.ReinterpretCast<T>();
    const auto b = second.ReinterpretCast<T>();
    const auto all = static_cast<std::int32_t>(count());
    const std::uint32_t form = pick(8);
    if (form < 3) by_columns(dst, a, b);
    if (form == 3 || form == 4) by_rows(dst, a, b);
    if (form == 5) combine(pick(5), dst, a, b, all);
    if (form == 6) change(pick(5), dst, a, all);
    for (std::int32_t left = all / 2; form == 7 && left % 128 == 0; left /= 2)
      Add(dst, a, a[left], left);
  }

  template <class T>
  void cast(const Floats& dst, const Floats& src) {
    if (&dst == &src) return;
    const std::uint32_t form = pick(4);
    if (form < 2) return Cast(dst, src.ReinterpretCast<T>(), RoundMode::CAST_NONE, count());
    const auto narrow = dst.ReinterpretCast<T>();
    if (form == 2) Cast(narrow, src, RoundMode::CAST_RINT, count());
    for (std::uint32_t at = 0; form == 3 && at < columns_; at += 64) {
      Cast(narrow[at], src[at], RoundMode::CAST_RINT, 64, rows_,
           {1, 1, row_blocks<T>(), row_blocks<float>()});
    }
    if (pick(2) == 0) copy_out(dst, count() * sizeof(T));
  }

  void summarize(const Floats& dst, const Floats& src, const Floats& other) {
    const SoftMaxShapeInfo shape{rows_, columns_, rows_, columns_};
    const auto scratch = other.ReinterpretCast<std::uint8_t>();
    const std::uint32_t form = pick(5);
    if (form == 0) BlockReduceSum(dst, src, count() / 64, 64, 1, 1, 8);
    if (form == 1) WholeReduceSum(dst, src, 64, count() / 64, 1, 1, 8);
    if (&other == &dst || &other == &src) return;
    if (form == 2 && &dst != &src) Brcb(dst, src, 4, {1, 8});
    if (form == 3) SoftMax(dst, src, scratch, SoftMaxTiling{}, shape);
    if (form == 4) RmsNorm(dst, src, slots_[0], scratch, 1e-5F, {1, rows_, columns_, columns_});
  }

  void step(const Floats& dst, const Floats& source, const Floats& other) override {
    const std::uint32_t kind = pick(20);
    if (kind < 3) return copy_in(dst, count());
    if (kind < 5) return copy_out(source, count() * sizeof(float));
    if (kind < 7) return cast<half>(dst, source);
    if (kind < 8) return cast<bfloat16_t>(dst, source);
    if (kind < 10) return summarize(dst, source, other);
    if (kind < 11) return Duplicate(dst, tile(), pick(2) == 0 ? count() : rows_ * 64);
    if (kind < 13) return compute<half>(dst, source, other);
    compute<float>(dst, source, other);
  }

  std::uint32_t rows_ = 0;
  std::uint32_t columns_ = 0;
};

}  // namespace hostcore::testing
