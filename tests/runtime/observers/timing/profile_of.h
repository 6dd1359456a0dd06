#pragma once

#include "hostcore/profile.h"
#include "support/kernel_test.h"

namespace hostcore::testing {

inline Profile profile_of(const TestKernel& kernel, std::uint32_t blocks = 1,
                          ProfileOptions options = {.most_spans = 1000}) {
  const LaunchResult result = run_kernel(kernel, {.profile = &options}, blocks);
  EXPECT_TRUE(succeeded(result));
  return result.profile ? *result.profile : Profile{};
}

inline double us_of(const Profile& profile) { return profile.npu_estimate_us.value_or(-1); }
inline double end_of(const Span& span) { return span.start_us + span.duration_us; }

inline ::testing::AssertionResult advises(const Profile& profile, const std::string& part) {
  const std::string text = to_string(profile);
  if (text.find(part) != std::string::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << text;
}

}  // namespace hostcore::testing
