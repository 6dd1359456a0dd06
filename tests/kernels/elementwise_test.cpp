#include "hostcore/elementwise.h"

#include <sys/mman.h>

#include <cmath>
#include <random>

#include "hostcore/input_error.h"
#include "support/kernel_test.h"

namespace hostcore::testing {
namespace {

// Memory with an inaccessible page on each side.
class Guarded {
 public:
  Guarded()
      : start_(static_cast<std::uint8_t*>(
            mmap(nullptr, 3 * kBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    mprotect(start_ + kBytes, kBytes, PROT_READ | PROT_WRITE);
  }
  ~Guarded() { munmap(start_, 3 * kBytes); }

  // `count` elements that touch the last guard, or the first.
  template <class T>
  T* place(std::size_t count, bool at_end) const {
    return reinterpret_cast<T*>(start_ + (at_end ? 2 * kBytes - count * sizeof(T) : kBytes));
  }

 private:
  static constexpr std::size_t kBytes = 65536;
  std::uint8_t* start_;
};

template <class T>
std::vector<T> random_values(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<T> values(count);
  for (T& value : values)
    value = static_cast<T>(std::uniform_real_distribution<float>(-999, 999)(random));
  return values;
}

constexpr std::uint32_t kLongest = 4096;

// Lengths take turns at the core counts, buffering, modes, placements and in-place calls.
template <class T, class Call>
void try_every_length(Tail tail, const std::vector<T>& expected, const std::vector<T>& x,
                      Call call) {
  const Guarded input;
  const Guarded output;
  for (std::uint32_t count = 0; count <= kLongest; ++count) {
    const bool at_end = count % 5 != 0;
    T* in = input.place<T>(count, at_end);
    T* out = count % 7 < 3 ? in : output.place<T>(count, at_end);
    std::memcpy(in, x.data(), count * sizeof(T));
    const TilingChoice tiling{.cores = 1 + count % 11,
                              .tile_elements = 64 * (1 + count % 3),
                              .buffers = 1 + count / 3 % 2,
                              .tail = tail};
    ASSERT_TRUE(
        succeeded(call(in, out, count, tiling,
                       RunOptions{.mode = count / 13 % 2 != 0 ? Mode::Fast : Mode::Exact})));
    ASSERT_EQ(std::memcmp(out, expected.data(), count * sizeof(T)), 0)
        << count << " elements, " << name_of(tail);
  }
}

template <class T>
void add_at_every_length(Tail tail) {
  const auto x = random_values<T>(kLongest, 1);
  const auto y = random_values<T>(kLongest, 2);
  std::vector<T> expected(kLongest);
  for (std::size_t i = 0; i < kLongest; ++i)
    expected[i] = static_cast<T>(static_cast<double>(x[i]) + static_cast<double>(y[i]));
  const Guarded second;
  try_every_length(tail, expected, x,
                   [&](T* in, T* out, std::uint32_t count, auto tiling, auto options) {
                     T* other = second.place<T>(count, true);
                     std::memcpy(other, y.data(), count * sizeof(T));
                     return add(in, other, out, count, tiling, options);
                   });
}

template <class T>
void ceil_at_every_length(Tail tail) {
  const auto x = random_values<T>(kLongest, 3);
  std::vector<T> expected(kLongest);
  for (std::size_t i = 0; i < kLongest; ++i) expected[i] = std::ceil(static_cast<float>(x[i]));
  try_every_length(tail, expected, x,
                   [](T* in, T* out, std::uint32_t count, auto tiling, auto options) {
                     return ceil(in, out, count, tiling, options);
                   });
}

class EveryTail : public ::testing::TestWithParam<Tail> {};
INSTANTIATE_TEST_SUITE_P(Elementwise, EveryTail,
                         ::testing::Values(Tail::Exact, Tail::Padded, Tail::StepBack));

TEST_P(EveryTail, AddStaysBetweenGuardPagesAtEveryLength) {
  add_at_every_length<Half>(GetParam());
  add_at_every_length<float>(GetParam());
  add_at_every_length<std::int16_t>(GetParam());
  add_at_every_length<std::int32_t>(GetParam());
}

TEST_P(EveryTail, CeilStaysBetweenGuardPagesAtEveryLength) {
  ceil_at_every_length<Half>(GetParam());
  ceil_at_every_length<float>(GetParam());
}

TEST(Add, RefusesAnOutputThatPartlyOverlapsAnInput) {
  std::vector<float> data(100, 1.0F);
  EXPECT_THROW((void)add(data.data(), data.data(), data.data() + 1, 99), InputError);
  EXPECT_EQ(data, std::vector<float>(100, 1.0F));
}

TEST(Add, WrapsIntegers) {
  const std::int16_t x[] = {32767, -32768};
  const std::int16_t y[] = {1, -1};
  std::int16_t z[2];
  ASSERT_TRUE(succeeded(add(x, y, z, 2)));
  EXPECT_EQ(z[0], -32768);
  EXPECT_EQ(z[1], 32767);
}

TEST(Add, GivesTheSameBitsOnEveryIsaThreadCountAndMode) {
  constexpr std::size_t kCount = 200003;
  std::mt19937 random(4);
  std::vector<Half> x(kCount), y(kCount), expected(kCount);
  for (std::size_t i = 0; i < kCount; ++i) {
    x[i] = Half::from_bits(static_cast<std::uint16_t>(random()));
    y[i] = Half::from_bits(static_cast<std::uint16_t>(random()));
    expected[i] = static_cast<double>(x[i]) + static_cast<double>(y[i]);
  }
  for (const Isa isa : available_isas()) {
    for (const std::uint32_t threads : {1, 2, 7}) {
      for (const Mode mode : {Mode::Exact, Mode::Fast}) {
        std::vector<Half> z(kCount);
        ASSERT_TRUE(succeeded(add(x.data(), y.data(), z.data(), kCount, {.cores = 48},
                                  {.mode = mode, .threads = threads, .isa = isa})));
        EXPECT_EQ(std::memcmp(z.data(), expected.data(), kCount * sizeof(Half)), 0) << name_of(isa);
      }
    }
  }
}

// Beyond the cache, stores stream and tiles are prefetched.
TEST(Add, IsRightOnLargeTensorsAtAnyAlignment) {
  constexpr std::size_t kCount = (12 << 20) + 5;
  const GmArray<std::int32_t> x(kCount + 1), z(kCount + 9);
  std::vector<std::int32_t> expected(kCount);
  std::int32_t* in = x.data() + 1;
  std::int32_t* doubled = expected.data();
  for (std::int32_t i = 0; i < std::int32_t{kCount}; ++i) doubled[i] = 2 * (in[i] = i);
  for (const std::size_t offset : {0, 3, 8}) {
    const RunOptions options{.mode = offset == 8 ? Mode::Exact : Mode::Fast};
    ASSERT_TRUE(succeeded(add(in, in, z.data() + offset, kCount, {&default_chip()}, options)));
    EXPECT_EQ(std::memcmp(z.data() + offset, doubled, kCount * 4), 0) << offset;
  }
}

}  // namespace
}  // namespace hostcore::testing
