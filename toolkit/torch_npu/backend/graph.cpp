// NPUGraph: work that is recorded once, and replayed on the same memory.

#include <torch/library.h>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "backend.h"

namespace hostcore_npu {
namespace {

// ACL captures the launches. PyTorch's own operators run on the host, between runs of launches.
struct Graph {
  aclrtStream stream = nullptr;
  std::vector<std::function<void()>> steps;
  std::vector<c10::Storage> memory;

  void begin_launches() const {
    NPU_CHECK_ERROR(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_RELAXED));
  }

  void end_launches() {
    aclmdlRI captured = nullptr;
    NPU_CHECK_ERROR(aclmdlRICaptureEnd(stream, &captured));
    steps.emplace_back([launches = std::shared_ptr<void>(captured, aclmdlRIDestroy)] {
      NPU_CHECK_ERROR(aclmdlRIExecuteAsync(launches.get(), current_stream()));
    });
  }
};

// Autograd's threads add to a capture too, so there is one for the process.
std::mutex graph_mutex;
std::atomic<aclrtStream> stream_in_capture = nullptr;
std::shared_ptr<Graph> open_graph;
auto& graphs = *new std::map<int64_t, std::shared_ptr<Graph>>;

void begin_capture() {
  synchronise();
  const std::lock_guard lock(graph_mutex);
  open_graph = std::make_shared<Graph>();
  open_graph->stream = current_stream();
  open_graph->begin_launches();
  stream_in_capture = open_graph->stream;
}

// Gives the graph's number.
int64_t end_capture() {
  static int64_t count = 0;
  const std::lock_guard lock(graph_mutex);
  TORCH_CHECK(stream_in_capture.exchange(nullptr) != nullptr, "no graph is being captured");
  open_graph->end_launches();
  graphs[++count] = std::move(open_graph);
  return count;
}

void replay(int64_t number) {
  std::unique_lock lock(graph_mutex);
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): it outlives the lock.
  const std::shared_ptr<Graph> graph = graphs.at(number);
  lock.unlock();
  const at::AutoDispatchBelowADInplaceOrView untracked;
  const c10::impl::ExcludeDispatchKeyGuard uncast(c10::autocast_dispatch_keyset);
  for (const std::function<void()>& step : graph->steps) step();
}

void destroy_graph(int64_t number) {
  std::unique_lock lock(graph_mutex);
  // Freeing its tensors may call Python, so that happens without the lock.
  const auto last_owner = graphs.extract(number);
  lock.unlock();
}

}  // namespace

bool is_capturing() { return stream_in_capture != nullptr; }
aclrtStream capturing_stream() { return stream_in_capture; }

void record_step(std::function<void()> step) {
  const std::lock_guard lock(graph_mutex);
  open_graph->end_launches();
  open_graph->steps.push_back(std::move(step));
  open_graph->begin_launches();
}

void keep_for_graph(const c10::Storage& storage) {
  const std::lock_guard lock(graph_mutex);
  open_graph->memory.push_back(storage);
}

at::Tensor snapshot(const at::Tensor& tensor) {
  return tensor.unsafeGetTensorImpl()->is_wrapped_number() ? tensor : tensor.tensor_data();
}

TORCH_LIBRARY_FRAGMENT(hostcore_npu, library) {
  library.def("is_capturing", is_capturing);
  library.def("begin_capture", begin_capture);
  library.def("end_capture", end_capture);
  library.def("replay", replay);
  library.def("destroy_graph", destroy_graph);
}

}  // namespace hostcore_npu
