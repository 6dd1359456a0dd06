#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "hostcore/launch.h"
#include "kernel_operator.h"

// For tests whose kernel is a lambda.
namespace hostcore::testing {

// A padded GM allocation, as GmAlloc makes.
template <class T>
class GmArray {
 public:
  explicit GmArray(std::size_t count)
      : memory_(static_cast<std::uint8_t*>(gm_allocate(count * sizeof(T)))), count_(count) {}
  explicit GmArray(const std::vector<T>& values) : GmArray(values.size()) {
    if (count_ != 0) std::memcpy(data(), values.data(), count_ * sizeof(T));
  }

  T* data() const { return reinterpret_cast<T*>(memory_.get()); }
  std::uint8_t* address() const { return memory_.get(); }
  std::size_t size() const { return count_; }
  T& operator[](std::size_t index) const { return data()[index]; }
  std::vector<T> values() const { return {data(), data() + count_}; }
  // Only inside a kernel.
  AscendC::GlobalTensor<T> tensor() const {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data(), count_);
    return tensor;
  }

 private:
  GmPointer memory_;
  std::size_t count_;
};

// A std::function alone would hide the kernel's type from its launch.
struct TestKernel {
  template <class Kernel>
  TestKernel(const Kernel& kernel) : call(kernel), code(detail::code_of(kernel)) {}

  std::function<void()> call;
  detail::AnyFunction code;
};

LaunchResult run_kernel(const TestKernel& kernel, const RunOptions& options = {},
                        std::uint32_t block_dim = 1);

// A fresh VECCALC tensor.
template <class T>
AscendC::LocalTensor<T> make_local(AscendC::TPipe& pipe, std::uint32_t count, HOSTCORE_SITE) {
  AscendC::TBuf<> buffer;
  pipe.InitBuffer(buffer, count * sizeof(T), site);
  return buffer.Get<T>();
}

// Both print the findings when they fail.
::testing::AssertionResult succeeded(const LaunchResult& result);
// The first error has this id, and its text holds `part`.
::testing::AssertionResult faulted(const LaunchResult& result, FaultId id,
                                   const std::string& part = "");

}  // namespace hostcore::testing
