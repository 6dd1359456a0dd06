#pragma once

// These tests are built as a kernel for the 950 is.
#define __CCE_AICORE__ 310

#include <numeric>
#include <random>

#include "support/kernel_test.h"

namespace hostcore::testing {

inline LaunchResult run_on_950(const TestKernel& kernel, Mode mode = Mode::Exact,
                               std::uint32_t block_dim = 1) {
  return run_kernel(kernel, {.mode = mode, .chip = &find_chip("950")}, block_dim);
}

// The finding with this id and severity whose text holds `part`, or null.
inline const Fault* find(const LaunchResult& result, FaultId id, Severity severity,
                         const std::string& part) {
  for (const Fault& fault : result.findings) {
    if (fault.id == id && fault.severity == severity &&
        to_string(fault).find(part) != std::string::npos) {
      return &fault;
    }
  }
  return nullptr;
}

template <class Register, class T = typename Register::ActualT>
std::vector<T> lanes_in(const Register& tensor) {
  std::vector<T> lanes(Register::REG_NUM * 256 / sizeof(T));
  std::memcpy(static_cast<void*>(lanes.data()), data_of(detail::RegisterRef(tensor)),
              lanes.size() * sizeof(T));
  return lanes;
}

// A register whose lane i is value(i).
template <class T, class Value>
AscendC::Reg::RegTensor<T> register_of(Value value) {
  AscendC::Reg::RegTensor<T> tensor;
  tensor.reg[0].header.form = detail::RegisterHeader::Form::Exact;
  for (std::uint32_t i = 0; i < 256 / sizeof(T); ++i) {
    const auto lane = static_cast<T>(value(i));
    std::memcpy(tensor.reg[0].lanes + i * sizeof(T), &lane, sizeof(T));
  }
  return tensor;
}

template <class T, class Value>
std::vector<T> values_of(std::size_t count, Value value) {
  std::vector<T> values;
  for (std::uint32_t i = 0; i < count; ++i) values.push_back(static_cast<T>(value(i)));
  return values;
}

template <class T, class Value>
AscendC::LocalTensor<T> tensor_of(AscendC::TPipe& pipe, uint32_t count, Value value) {
  const AscendC::LocalTensor<T> tensor = make_local<T>(pipe, count);
  for (uint32_t i = 0; i < count; ++i) tensor.SetValue(i, value(i));
  return tensor;
}

}  // namespace hostcore::testing

#define EXPECT_TENSOR(tensor, count, expression) \
  for (uint32_t i = 0; i < (count); ++i) ASSERT_EQ(tensor.GetValue(i), expression) << i

// Expects lane i of a register to be `expression`, which may use i.
#define EXPECT_LANES(tensor, expression)                                 \
  EXPECT_EQ(lanes_in(tensor),                                            \
            values_of<typename std::decay_t<decltype(tensor)>::ActualT>( \
                lanes_in(tensor).size(), [&]([[maybe_unused]] uint32_t i) { return expression; }))

// A test whose body runs as a kernel on the 950.
#define KERNEL_TEST(Suite, Name)                                         \
  void Suite##Name();                                                    \
  TEST(Suite, Name) { EXPECT_TRUE(succeeded(run_on_950(Suite##Name))); } \
  void Suite##Name()
