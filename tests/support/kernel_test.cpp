#include "support/kernel_test.h"

namespace hostcore::testing {

LaunchResult run_kernel(const TestKernel& kernel, const RunOptions& options,
                        std::uint32_t block_dim) {
  return detail::run_launch(
      {.block_dim = block_dim, .options = options},
      [](const void* test) { static_cast<const TestKernel*>(test)->call(); }, &kernel, {},
      kernel.code);
}

::testing::AssertionResult succeeded(const LaunchResult& result) {
  return result.ok() ? ::testing::AssertionSuccess()
                     : ::testing::AssertionFailure() << to_string(*result.error());
}

::testing::AssertionResult faulted(const LaunchResult& result, FaultId id,
                                   const std::string& part) {
  if (result.ok())
    return ::testing::AssertionFailure() << "no error, where " << name_of(id) << " was expected";
  const std::string text = to_string(*result.error());
  if (result.error()->id == id && text.find(part) != std::string::npos)
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << "expected " << name_of(id) << " with '" << part << "', got " << text;
}

}  // namespace hostcore::testing
