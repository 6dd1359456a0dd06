#include "acl/aclnn/built_in_add.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "acl/aclnn/view.h"
#include "base/message.h"
#include "hostcore/half.h"
#include "operator/formats.h"

namespace hostcore::project {
namespace {

struct Addition {
  aclTensor self, other, out;  // all of the output's shape
  aclScalar alpha;
  void (*compute)(const Addition&, bool saturates);
};

template <class T>
float saturated(float sum) {
  const float most = std::is_same_v<T, Half>       ? 65504.0F
                     : std::is_same_v<T, BFloat16> ? 0x1.FEp127F
                                                   : std::numeric_limits<float>::max();
  return std::isnan(sum) ? 0 : std::clamp(sum, -most, most);
}

template <class T>
std::uint64_t saturated(std::uint64_t sum) {
  return sum;
}

// Floats are added as float, and integers wrap.
template <class T, class Wide, ge::DataType kWide>
void add_as(const Addition& call, bool saturates) {
  Wide alpha{};
  std::memcpy(&alpha, convert_scalars({call.alpha}, kWide).data(), sizeof(alpha));
  const DenseView self(call.self, "self"), other(call.other, "other");
  DenseView out(call.out, "out");
  const auto values = [](const DenseView& view) { return static_cast<T*>(view.memory().data); };
  const std::uint64_t count = CallTensor{call.out.type, call.out.shape}.elements();
  for (std::uint64_t i = 0; i < count; ++i) {
    const Wide sum =
        static_cast<Wide>(values(self)[i]) + alpha * static_cast<Wide>(values(other)[i]);
    values(out)[i] = static_cast<T>(saturates ? saturated<T>(sum) : sum);
  }
  out.write_back();
}

decltype(Addition::compute) addition_of(ge::DataType type) {
  switch (type) {
    case ge::DT_FLOAT:
      return add_as<float, float, ge::DT_FLOAT>;
    case ge::DT_FLOAT16:
      return add_as<Half, float, ge::DT_FLOAT>;
    case ge::DT_BF16:
      return add_as<BFloat16, float, ge::DT_FLOAT>;
    case ge::DT_INT8:
    case ge::DT_UINT8:
      return add_as<std::uint8_t, std::uint64_t, ge::DT_INT64>;
    case ge::DT_INT16:
      return add_as<std::uint16_t, std::uint64_t, ge::DT_INT64>;
    case ge::DT_INT32:
      return add_as<std::uint32_t, std::uint64_t, ge::DT_INT64>;
    case ge::DT_INT64:
      return add_as<std::uint64_t, std::uint64_t, ge::DT_INT64>;
    default:
      reject("hostcore's aclnnAdd does not take {}", name_of(type));
  }
}

aclTensor broadcast(const aclTensor* handle, const char* name, const aclTensor& out) {
  aclTensor tensor = *Handles<aclTensor>::find(handle, name);
  if (tensor.type != out.type || is_blocked(tensor.format))
    reject("hostcore's aclnnAdd takes tensors of one type in a plain format, unlike {}", name);
  DenseView::check(tensor, name);
  bool fits = tensor.shape.size() <= out.shape.size();
  if (fits) {
    tensor.strides.insert(tensor.strides.begin(), out.shape.size() - tensor.shape.size(), 0);
    tensor.shape.insert(tensor.shape.begin(), out.shape.size() - tensor.shape.size(), 1);
  }
  for (std::size_t i = 0; fits && i < out.shape.size(); ++i) {
    if (tensor.shape[i] == 1) tensor.strides[i] = 0;
    fits = tensor.shape[i] == 1 || tensor.shape[i] == out.shape[i];
  }
  if (!fits) reject("aclnnAdd's {} does not broadcast to ({})", name, listed(out.shape));
  tensor.shape = out.shape;
  return tensor;
}

}  // namespace

aclnnStatus prepare_add(const aclTensor* self, const aclTensor* other, const aclScalar* alpha,
                        const aclTensor* out, uint64_t* workspace_bytes, aclOpExecutor** executor) {
  return status_of(ACLNN_ERR_PARAM_INVALID, [&] {
    if (workspace_bytes == nullptr || executor == nullptr)
      reject("workspaceSize or executor is null");
    const aclTensor result = *Handles<aclTensor>::find(out, "out");
    const Addition call{broadcast(self, "self", result), broadcast(other, "other", result),
                        broadcast(out, "out", result), *Handles<aclScalar>::find(alpha, "alpha"),
                        addition_of(result.type)};
    *workspace_bytes = 0;
    *executor =
        reinterpret_cast<aclOpExecutor*>(Handles<Addition>::add(std::make_shared<Addition>(call)));
  });
}

aclnnStatus run_add(aclOpExecutor* executor, aclrtStream stream) {
  aclError queued = ACL_SUCCESS;
  const aclnnStatus status = status_of(ACLNN_ERR_PARAM_INVALID, [&] {
    const auto call =
        Handles<Addition>::find(reinterpret_cast<Addition*>(executor), "the executor");
    Handles<Addition>::remove(call.get());
    queued = acl::enqueue(stream, [call](const RunOptions& options) {
      call->compute(*call, options.saturate || chip_in_use().always_saturates());
      return LaunchResult{};
    });
  });
  return status != OK ? status : queued;
}

}  // namespace hostcore::project
