#define __CCE_AICORE__ 310

#include <gtest/gtest.h>

#include "every_shortcut.h"

namespace hostcore::testing {
namespace {

TEST(RegisterShortcuts, GiveTheBitsOfTheLongWay) {
  for (const Isa isa : available_isas()) {
    const std::vector<uint8_t> expected = results_of_shortcuts(Mode::Check, isa);
    const std::vector<uint8_t> found = results_of_shortcuts(Mode::Exact, isa);
    ASSERT_FALSE(expected.empty());
    EXPECT_TRUE(found == expected)
        << "from byte " << std::ranges::mismatch(found, expected).in1 - found.begin();
  }
}

}  // namespace
}  // namespace hostcore::testing
