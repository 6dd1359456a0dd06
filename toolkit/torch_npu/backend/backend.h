#pragma once

#include <ATen/core/Generator.h>
#include <ATen/core/LegacyTypeDispatch.h>
#include <c10/core/Allocator.h>

#include <functional>

#include "hostcore_npu/formats.h"

// The npu device for PyTorch. Its memory is hostcore's device memory and its streams are ACL's.
// Kernels run on the streams; PyTorch's own operators wait for the device and then run on the CPU.
// _build.py compiles this folder as one unit, since PyTorch's headers are most of the cost.
namespace hostcore_npu {

inline const c10::Device kDevice(kNpu, 0);

// Throws unless this is device 0, or names no index.
void check_device(c10::Device device);
aclrtStream current_stream();

// Waits for every stream. The first throws a kernel's fault; the second keeps it for the first.
void synchronise();
void finish_queued_work();

c10::Allocator* device_allocator();
c10::Allocator* pinned_allocator();
bool is_pinned(const void* data);
// Keeps the data that fits.
void resize_storage(const c10::Storage& storage, size_t bytes);

const at::Generator& default_generator();
at::Generator new_generator();
// The CPU generator that draws an npu generator's numbers.
at::Generator source_of(const at::Generator& generator);

// While a graph is being captured, work is recorded and device memory is not written.
bool is_capturing();
aclrtStream capturing_stream();
// Adds work for the host to the graph, after the kernels that were launched so far.
void record_step(std::function<void()> step);
// The graph's kernels hold bare addresses, so it keeps the memory that was allocated for them.
void keep_for_graph(const c10::Storage& storage);
// A tensor with today's shape and memory, whatever happens to the given one's later.
at::Tensor snapshot(const at::Tensor& tensor);

// A CPU tensor on the same memory. It must not outlive the given one.
at::Tensor alias_on_host(const at::Tensor& tensor);

// Whether this thread is running one of PyTorch's operators on the CPU.
bool is_in_fallback();

}  // namespace hostcore_npu
