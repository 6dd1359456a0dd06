#pragma once

#include <cstdio>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "aclnn/acl_meta.h"
#include "base/message.h"
#include "base/process.h"
#include "hostcore/acl_launch.h"
#include "hostcore/input_error.h"
#include "operator/call.h"

struct aclTensor {
  ge::DataType type;
  ge::Format format;
  hostcore::project::Dims shape;
  hostcore::project::Dims strides;
  std::uint8_t* storage;
  std::int64_t offset;
  // In a blocked format such as FRACTAL_NZ, `shape` is the storage's, and this is the view's.
  std::optional<hostcore::project::Dims> logical_shape;
};
struct aclScalar {
  ge::DataType type;
  std::uint64_t bits;
};
struct aclIntArray {
  std::vector<std::int64_t> items;
};
struct aclFloatArray {
  std::vector<float> items;
};
struct aclBoolArray {
  std::vector<std::uint8_t> items;
};
struct aclTensorList {
  std::vector<const aclTensor*> items;
};
struct aclScalarList {
  std::vector<const aclScalar*> items;
};

namespace hostcore::project {

// The live handles of one type. Thread-safe.
template <class T>
class Handles {
 public:
  static T* add(std::shared_ptr<T> object) {
    const std::lock_guard lock(all().mutex_);
    return (all().live_[object.get()] = object).get();
  }

  // Throws InputError, which names `what`, for a handle that is not live.
  static std::shared_ptr<T> find(const T* handle, const std::string& what) {
    const std::lock_guard lock(all().mutex_);
    const auto found = all().live_.find(handle);
    if (found == all().live_.end())
      reject("{} is {}", what, handle == nullptr ? "null" : "not a live handle of the right type");
    return found->second;
  }

  static bool remove(const T* handle) {
    const std::lock_guard lock(all().mutex_);
    return all().live_.erase(handle) != 0;
  }

 private:
  // Never destroyed, since programs destroy handles from their own static destructors.
  static Handles& all() {
    static auto* const handles = new Handles;
    return *handles;
  }

  ForkSafeMutex mutex_;
  std::map<const T*, std::shared_ptr<T>> live_;
};

// Runs `call`, and turns an exception into `status`, which `call` may change as it goes.
template <class Call>
aclnnStatus status_of(const aclnnStatus& status, const Call& call) {
  try {
    call();
    return OK;
  } catch (const std::exception& error) {
    // Few programs ask aclGetRecentErrMsg, and the vendor's library logs the reason too.
    std::fprintf(stderr, "hostcore: error: aclnn status %d: %s\n", status, error.what());
    return acl::fail(status, error.what());
  }
}

Dims dense_strides(const Dims& shape);

}  // namespace hostcore::project
