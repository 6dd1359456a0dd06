#include <oneapi/tbb/task_arena.h>

#include "hostcore/export.h"
#include "support/plain_loops.h"

// The memory limit, for versus_torch.py: a plain loop that reads x and y, and writes z unless that
// is null.
extern "C" HOSTCORE_API void move_bytes(const void* x, const void* y, void* z, std::size_t bytes,
                                        int threads, bool stream) {
  const auto work = [&] {
    if (z == nullptr) return plain_read(x, bytes);
    plain_add(hostcore::DType::Float32, x, y, z, bytes / sizeof(float), stream);
  };
  static tbb::task_arena alone(1);
  threads == 1 ? alone.execute(work) : work();
}
