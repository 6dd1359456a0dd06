#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <cstring>
#include <thread>
#include <typeinfo>

#include "random_programs.h"
#include "support/shortcuts.h"

// A chain must give the bits of its instructions' own loops, which other tests hold against maths.
namespace hostcore::testing {
namespace {

using detail::Shortcuts;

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
template <class Program, Shortcuts kShortcuts>
std::vector<float> result_of(unsigned seed, RunOptions options) {
  static const std::vector<float> inputs[] = {random_input(false), random_input(true)};
  std::vector<float> memory = inputs[seed % 2];
  // An output that no cache holds is stored past the cache. Only its start is ever touched.
  static const GmArray<float> outputs[] = {GmArray<float>(kGmFloats), GmArray<float>(1 << 27)};
  float* output = &outputs[seed / 2 % 2][0];
  std::fill_n(output, kGmFloats, 0);
  // Each name has an allowance for planning.
  const std::string name = typeid(Program).name() + std::to_string(seed);
  const GmBuffer buffers[] = {{memory.data(), kGmFloats * sizeof(float)}};
  EXPECT_TRUE(succeeded(launch(
      {.kernel = name, .buffers = buffers, .options = options},
      [&](float* gm) {
        enter_with<kShortcuts>();
        Program(seed).run(memory.data(), gm);
      },
      output)))
      << "seed " << seed;
  memory.insert(memory.end(), output, output + kGmFloats);
  return memory;
}

template <class Program>
bool gives_same_bits(unsigned seed, Isa isa) {
  const std::vector<float> expected =
      result_of<Program, Shortcuts::None>(seed, {.isa = available_isas().front()});
  const auto is_expected = [&](const std::vector<float>& result) {
    return std::memcmp(result.data(), expected.data(), expected.size() * sizeof(float)) == 0;
  };
  return is_expected(result_of<Program, Shortcuts::Chains>(seed, {.isa = isa})) &&
         is_expected(result_of<Program, Shortcuts::Views>(seed, {.isa = isa})) &&
         is_expected(result_of<Program, Shortcuts::Chains>(seed, {.mode = Mode::Fast, .isa = isa}));
}

template <class Program>
void expect_same_bits(unsigned first_seed, unsigned seeds) {
  const auto isas = available_isas();
  for (unsigned seed = first_seed; seed < first_seed + seeds; ++seed) {
    // Most go to the fastest.
    const Isa isa = isas[std::min<std::size_t>(seed / 4 % 6, isas.size() - 1)];
    ASSERT_TRUE(gives_same_bits<Program>(seed, isa)) << "seed " << seed;
  }
}

TEST(Chain, GivesTheBitsOfOneInstructionAfterAnother) { expect_same_bits<CountedProgram>(0, 96); }
TEST(Chain, GivesThemOnRowsAndColumnsToo) { expect_same_bits<MatrixProgram>(0, 96); }
TEST(SlowChain, GivesTheBitsOfOneInstructionAfterAnother) {
  expect_same_bits<CountedProgram>(1000, 1500);
}
TEST(SlowChain, GivesThemOnRowsAndColumnsToo) { expect_same_bits<MatrixProgram>(1000, 1500); }

// As a strict SELinux policy does. False if the host cannot, as under qemu.
bool forbid_new_code() {
  sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
                         BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
                         BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const sock_fprog filter{std::size(rules), rules};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

TEST(Chain, GivesThemOnAHostThatAllowsNoNewCode) {
  // The rule binds only the thread that asks for it, and a launch of one core stays on its
  // caller's.
  std::thread([] {
    if (!forbid_new_code()) GTEST_SKIP() << "seccomp is not available";
    expect_same_bits<CountedProgram>(200, 12);
    expect_same_bits<MatrixProgram>(200, 24);
  }).join();
}

TEST(Chain, KeepsEachCoresOwnScalarsAndRowsThoughTheyShareItsPlans) {
  constexpr std::uint32_t kCores = 12, kRows = 6, kColumns = 1024;
  GmArray<float> input(kCores * kRows * kColumns), output(kCores * kRows * kColumns);
  for (std::uint32_t i = 0; i < kCores * kRows * kColumns; ++i) input[i] = static_cast<float>(i);
  const auto kernel = [&] {
    enter_confined();
    TPipe pipe;
    const auto row = make_local<float>(pipe, kColumns);
    const auto result = make_local<float>(pipe, kColumns);
    GlobalTensor<float> from, to;
    from.SetGlobalBuffer(&input[0]);
    to.SetGlobalBuffer(&output[0]);
    for (std::uint32_t i = GetBlockIdx() * kRows; i < (GetBlockIdx() + 1) * kRows; ++i) {
      DataCopy(row, from[i * kColumns], kColumns);
      Muls(result, row, static_cast<float>(i), kColumns);
      if (i % kRows == 2) SyncAll();
      Add(result, result, row, kColumns);
      DataCopy(to[i * kColumns], result, kColumns);
    }
  };
  EXPECT_TRUE(succeeded(launch({.kernel = "shared plans", .block_dim = kCores}, kernel)));
  for (std::uint32_t i = 0; i < kCores * kRows * kColumns; ++i)
    ASSERT_EQ(output[i], i * (i / kColumns + 1)) << i;
}

TEST(Chain, GivesThemForAKernelThatNeverRepeatsItself) {
  constexpr std::uint32_t kRounds = 3300;
  GmArray<float> result(kSlotFloats);
  EXPECT_TRUE(succeeded(launch({.kernel = "ragged"}, [&] {
    TPipe pipe;
    const auto totals = make_local<float>(pipe, kSlotFloats);
    Duplicate(totals, 0.0F, kSlotFloats);
    for (std::uint32_t i = 0; i < kRounds; ++i) Adds(totals, totals, 1.0F, kSlotFloats - i);
    GlobalTensor<float> gm;
    gm.SetGlobalBuffer(&result[0]);
    DataCopy(gm, totals, kSlotFloats);
  })));
  for (std::uint32_t i = 0; i < kSlotFloats; ++i)
    ASSERT_EQ(result[i], std::min(kSlotFloats - i, kRounds)) << i;
}

}  // namespace
}  // namespace hostcore::testing
