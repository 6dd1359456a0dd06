#pragma once

#include "runtime/ops/shapes/rig.h"

// For high-level calls, whose results are judged against the same formula in double.
namespace hostcore::testing {

template <class T>
void expect_close(const Tensor<T>& tensor, uint32_t at, double expected, double slack = 0.05) {
  const double tolerance = dtype_of<T> == DType::BFloat16 ? 8e-3 : sizeof(T) == 2 ? 1e-3 : 1e-5;
  EXPECT_NEAR(tensor.GetValue(at), expected, tolerance * (std::abs(expected) + slack))
      << "at " << at;
}

// Under the checker, the launch has a finding of that severity whose text holds `part`.
inline ::testing::AssertionResult complains(void (*body)(Rig&), Severity severity,
                                            const std::string& part) {
  std::string all;
  for (const Fault& fault : on_rig(body, {.mode = Mode::Check}).findings) {
    if (fault.severity == severity && to_string(fault).find(part) != std::string::npos)
      return succeeded(on_rig(body)) << ", though only the checker should mind";
    all += to_string(fault);
  }
  return ::testing::AssertionFailure() << "nothing about '" << part << "' in: " << all;
}

// Under the checker it has none, but for notes on its style.
inline ::testing::AssertionResult is_silent(void (*body)(Rig&), const Chip* chip = nullptr) {
  for (const Fault& fault : on_rig(body, {Mode::Check, chip}).findings) {
    if (fault.severity != Severity::Note || fault.id == FaultId::Unconfirmed)
      return ::testing::AssertionFailure() << to_string(fault);
  }
  return ::testing::AssertionSuccess();
}

}  // namespace hostcore::testing
