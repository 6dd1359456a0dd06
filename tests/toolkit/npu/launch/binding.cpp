// One module in several of the styles that bindings have, to pay for PyTorch's headers once.

#include <torch/csrc/utils/pybind.h>

#include "aclrtlaunch_scale.h"
#include "npu_cpp_extension.h"
#include "torch_npu/csrc/core/npu/NPUGuard.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"
#include "torch_npu/csrc/framework/OpCommand.h"

namespace {

// The input and the tiling are freed before the launch, as temporaries often are.
at::Tensor scale_by(const at::Tensor& x, int factor, int count) {
  const c10_npu::OptionalNPUGuard guard(x.device());
  at::Tensor y = at::empty(x.sizes(), x.options());
  void* input = x.clone(at::MemoryFormat::Contiguous).data_ptr();
  void* tiling = at::tensor({count, factor}, at::kInt)
                     .pin_memory()
                     .to(c10::Device(torch_npu::utils::get_npu_device_type(), 0), at::kInt, true)
                     .data_ptr();
  aclrtStream stream = c10_npu::getCurrentNPUStream().stream(false);
  at_npu::native::OpCommand command;
  command.Name("scale");
  command.SetCustomHandler([=, output = y.data_ptr()]() -> int {
    return ACLRT_LAUNCH_KERNEL(scale)(1, stream, input, output, tiling);
  });
  command.Run();
  return y;
}

at::Tensor vendor_add(const at::Tensor& x, const at::Tensor& y, double alpha) {
  at::Tensor sum = at_npu::native::OpPreparation::apply_tensor_without_format(x);
  EXEC_NPU_CMD_EXT(aclnnAdd, x, y, at::Scalar(alpha), sum);
  return sum;
}

void missing_call(const at::Tensor& x) { EXEC_NPU_CMD_EXT(aclnnFlashAttentionScore, x); }

void missing_graph_operator(const at::Tensor& x) {
  at_npu::native::OpCommand().Name("TransData").Input(x).Output(x).Attr("groups", 1).Run();
}

// What a project's own helper header looks up.
bool has_helper_symbols() {
  void* library = dlopen("libopapi.so", RTLD_LAZY);
  for (const string kind : {"Tensor", "Scalar", "IntArray", "BoolArray", "TensorList"}) {
    for (const char* verb : {"aclCreate", "aclDestroy"}) {
      if (dlsym(library, (verb + kind).c_str()) == nullptr) return false;
    }
  }
  ASCEND_LOGW("%s", aclGetRecentErrMsg());
  return true;
}

// A project's own declaration of the storage.
struct OwnStorage : c10::StorageImpl {
  struct Layout {
    c10::SmallVector<int64_t, 5> base_sizes, base_strides, storage_sizes;
    int64_t offset;
    struct {
    } empty;
    aclFormat origin, current;
    caffe2::TypeMeta type;
  } layout;
};

std::pair<int, vector<int64_t>> layout_of(const at::Tensor& x) {
  const auto& layout = static_cast<OwnStorage*>(x.storage().unsafeGetStorageImpl())->layout;
  return {layout.current, {layout.storage_sizes.begin(), layout.storage_sizes.end()}};
}

at::Tensor stored_values(const at::Tensor& x) {
  return at_npu::native::from_blob(x.data_ptr(), layout_of(x).second, x.options()).clone();
}

}  // namespace

PYBIND11_MODULE(styles, module) {
  module.def("scale_by", scale_by);
  module.def("vendor_add", vendor_add);
  module.def("missing_call", missing_call);
  module.def("missing_graph_operator", missing_graph_operator);
  module.def("has_helper_symbols", has_helper_symbols);
  module.def("layout_of", layout_of);
  module.def("stored_values", stored_values);
}
