#pragma once

#include <cstdlib>
#include <memory>

#include "aclnn/acl_meta.h"
#include "hostcore_npu/all.h"

namespace hostcore_npu {

// Turns PyTorch's values into aclnn's, and owns the handles that it makes.
class AclnnArguments {
 public:
  aclTensor* operator()(const at::Tensor& tensor) {
    return own(describe(tensor), aclDestroyTensor);
  }

  aclTensorList* operator()(at::TensorList tensors) {
    std::vector<const aclTensor*> items;
    for (const at::Tensor& tensor : tensors) items.push_back(describe(tensor));
    return own(aclCreateTensorList(items.data(), items.size()), aclDestroyTensorList);
  }

  aclScalar* operator()(const at::Scalar& scalar) {
    const at::Tensor held = at::scalar_tensor(scalar, scalar.type());
    return own(aclCreateScalar(held.data_ptr(), acl_type_of(scalar.type())), aclDestroyScalar);
  }

  aclIntArray* operator()(at::IntArrayRef values) {
    return own(aclCreateIntArray(values.data(), values.size()), aclDestroyIntArray);
  }
  aclBoolArray* operator()(at::ArrayRef<bool> values) {
    return own(aclCreateBoolArray(values.data(), values.size()), aclDestroyBoolArray);
  }
  aclFloatArray* operator()(at::ArrayRef<float> values) {
    return own(aclCreateFloatArray(values.data(), values.size()), aclDestroyFloatArray);
  }
  aclFloatArray* operator()(at::ArrayRef<double> values) {
    const std::vector<float> narrow(values.begin(), values.end());
    return (*this)(at::ArrayRef<float>(narrow));
  }
  aclIntArray* operator()(const at::OptionalIntArrayRef& values) {
    return values.has_value() ? (*this)(*values) : nullptr;
  }

  aclDataType operator()(at::ScalarType type) { return acl_type_of(type); }
  const char* operator()(const std::string& text) { return text.c_str(); }

  // Numbers and pointers go as they are.
  template <class T, std::enable_if_t<std::is_scalar_v<T>, int> = 0>
  T operator()(T value) {
    return value;
  }
  template <class T>
  auto operator()(const std::vector<T>& values) {
    return (*this)(at::ArrayRef<T>(values));
  }
  template <class T, unsigned kInline>
  auto operator()(const c10::SmallVector<T, kInline>& values) {
    return (*this)(at::ArrayRef<T>(values));
  }
  template <class T>
  auto operator()(const std::optional<T>& value) {
    return value ? (*this)(*value) : nullptr;
  }

 private:
  aclTensor* describe(const at::Tensor& given) {
    if (!given.defined()) return nullptr;
    const bool is_number = at_npu::native::OpPreparation::IsCPUScalar(given);
    const at::Tensor& tensor = tensors_.emplace_back(is_number ? given.to(kNpu) : given);
    const auto& layout = torch_npu::NPUBridge::GetNpuStorageImplDesc(tensor);
    c10::SmallVector<int64_t, 5> stored{
        static_cast<int64_t>(tensor.storage().nbytes() / tensor.itemsize())};
    if (layout.npu_format_ == ACL_FORMAT_FRACTAL_NZ) stored = layout.storage_sizes_;
    return aclCreateTensor(tensor.sizes().data(), tensor.dim(), acl_type_of(tensor.scalar_type()),
                           tensor.strides().data(), tensor.storage_offset(), layout.npu_format_,
                           stored.data(), stored.size(), tensor.storage().mutable_data());
  }

  template <class Handle>
  Handle* own(Handle* handle, aclnnStatus (*destroy)(const Handle*)) {
    if (handle != nullptr) handles_.emplace_back(handle, destroy);
    return handle;
  }

  std::vector<at::Tensor> tensors_;
  std::vector<std::shared_ptr<void>> handles_;
};

// An operator's two aclnn functions, from the first installed package that has them.
class AclnnOperator {
 public:
  explicit AclnnOperator(std::string name) : name_(std::move(name)) {
    for (const std::string& path : libraries()) {
      void* library = dlopen(path.c_str(), RTLD_LAZY);
      if (library == nullptr) continue;
      prepare_ = dlsym(library, (name_ + "GetWorkspaceSize").c_str());
      run_ = reinterpret_cast<Run>(dlsym(library, name_.c_str()));
      if (prepare_ != nullptr && run_ != nullptr) return;
    }
    TORCH_CHECK(false, name_, " is neither in an installed operator package nor among the ",
                "vendor's operators that hostcore has");
  }

  template <class... Arguments>
  void operator()(const Arguments&... arguments) const {
    AclnnArguments convert;
    using Prepare = aclnnStatus (*)(decltype(convert(arguments))..., uint64_t*, aclOpExecutor**);
    uint64_t bytes = 0;
    aclOpExecutor* executor = nullptr;
    check_status(reinterpret_cast<Prepare>(prepare_)(convert(arguments)..., &bytes, &executor),
                 name_.c_str());
    const at::Tensor workspace = at_npu::native::OpPreparation::unsafe_empty_workspace(bytes);
    check_status(run_(workspace.data_ptr(), bytes, executor, c10_npu::getCurrentNPUStream()),
                 name_.c_str());
  }

 private:
  using Run = aclnnStatus (*)(void*, uint64_t, aclOpExecutor*, aclrtStream);

  static std::vector<std::string> libraries() {
    const auto variable = [](const char* name) {
      const char* value = std::getenv(name);
      return std::string(value != nullptr ? value : "");
    };
    std::vector<std::string> paths;
    const auto add = [&](const std::string& prefix, const std::string& list, char separator) {
      std::istringstream items(list);
      for (std::string item; std::getline(items, item, separator);)
        paths.push_back(prefix + item + "/op_api/lib/libcust_opapi.so");
    };
    add("", variable("ASCEND_CUSTOM_OPP_PATH"), ':');
    const std::string vendors = variable("ASCEND_OPP_PATH") + "/vendors/";
    const std::string key = "load_priority=";
    std::ifstream config(vendors + "config.ini");
    for (std::string word; config >> word;) {
      if (word.rfind(key, 0) == 0) add(vendors, word.substr(key.size()), ',');
    }
    paths.emplace_back("libopapi.so");
    return paths;
  }

  std::string name_;
  void* prepare_ = nullptr;
  Run run_ = nullptr;
};

}  // namespace hostcore_npu

// Runs an aclnn operator on the current stream. The arguments are those of its GetWorkspaceSize
// function, without the last two, as PyTorch's types.
#define EXEC_NPU_CMD_EXT(name, ...)                              \
  do {                                                           \
    static const ::hostcore_npu::AclnnOperator aclnn_op_(#name); \
    aclnn_op_(__VA_ARGS__);                                      \
  } while (false)
