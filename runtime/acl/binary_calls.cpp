#include <dlfcn.h>

#include <cstring>
#include <filesystem>

#include "acl/device.h"
#include "hostcore/detail/packed_launch.h"
#include "hostcore/gm.h"

using namespace hostcore::acl;
using hostcore::detail::PackedArgument;

namespace {

// What a handle stands for. A function adds to its binary's, and an argument list to its
// function's.
struct Loaded {
  aclrtBinHandle binary = nullptr;
  void* library = nullptr;
  std::string kernel;
  hostcore::detail::PackedLaunch* launch = nullptr;
  std::vector<std::vector<char>> arguments;
};

std::mutex handles_mutex;

std::map<void*, Loaded>& handles() {
  static auto& instance = *new std::map<void*, Loaded>;
  return instance;
}

Loaded& find(void* handle) {
  const auto found = handles().find(handle);
  if (found == handles().end()) throw Error{ACL_ERROR_INVALID_PARAM, "the handle is not live"};
  return found->second;
}

void* add(Loaded loaded) { return handles().emplace(new_handle(), std::move(loaded)).first->first; }

template <class Body>
aclError with_handles(const char* api, const Body& body) {
  return guarded(api, [&] {
    const std::lock_guard lock(handles_mutex);
    body();
  });
}

void require(bool condition, const char* otherwise) {
  if (!condition) throw Error{ACL_ERROR_INVALID_PARAM, otherwise};
}

PackedArgument packed(const std::vector<char>& bytes) {
  const void* address = nullptr;
  if (bytes.size() != sizeof(address)) return {bytes.data(), bytes.size(), false};
  std::memcpy(&address, bytes.data(), sizeof(address));
  return {bytes.data(), bytes.size(), address == nullptr || hostcore::gm_find(address)};
}

}  // namespace

aclError aclrtBinaryLoadFromFile(const char* path, aclrtBinaryLoadOptions* options,
                                 aclrtBinHandle* binary) {
  return with_handles(__func__, [&] {
    require(path != nullptr, "the path is null");
    require(options == nullptr, "hostcore takes no options");
    void* library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) throw Error{ACL_ERROR_INVALID_FILE, dlerror()};
    void* handle = output(binary) = add({.library = library});
    find(handle).binary = handle;
  });
}

aclError aclrtBinaryUnLoad(aclrtBinHandle binary) {
  return with_handles(__func__, [&] {
    require(find(binary).binary == binary, "the handle is not a binary's");
    std::erase_if(handles(), [&](const auto& entry) { return entry.second.binary == binary; });
  });
}

aclError aclrtBinaryGetFunction(aclrtBinHandle binary, const char* name,
                                aclrtFuncHandle* function) {
  return with_handles(__func__, [&] {
    require(name != nullptr, "the name is null");
    Loaded loaded = find(binary);
    loaded.kernel = name;
    void* launch = dlsym(loaded.library, ("hostcore_packed_" + loaded.kernel).c_str());
    if (launch == nullptr)
      throw Error{ACL_ERROR_INVALID_PARAM, "the file has no kernel " + loaded.kernel};
    loaded.launch = reinterpret_cast<hostcore::detail::PackedLaunch*>(launch);
    output(function) = add(loaded);
  });
}

aclError aclrtKernelArgsInit(aclrtFuncHandle function, aclrtArgsHandle* arguments) {
  return with_handles(__func__, [&] { output(arguments) = add(find(function)); });
}

aclError aclrtKernelArgsAppend(aclrtArgsHandle arguments, void* value, size_t bytes,
                               aclrtParamHandle* parameter) {
  return with_handles(__func__, [&] {
    require(value != nullptr && bytes != 0, "the argument is null or empty");
    const char* first = static_cast<const char*>(value);
    output(parameter) = new_handle();
    find(arguments).arguments.emplace_back(first, first + bytes);
  });
}

aclError aclrtKernelArgsFinalize(aclrtArgsHandle arguments) {
  return with_handles(__func__, [&] { find(arguments); });
}

aclError aclrtLaunchKernelWithConfig(aclrtFuncHandle function, uint32_t blockDim,
                                     aclrtStream stream, aclrtLaunchKernelCfg* config,
                                     aclrtArgsHandle arguments, void* /*reserved*/) {
  std::uint32_t status = ACL_SUCCESS;
  const aclError refusal = guarded(__func__, [&] {
    require(config == nullptr, "hostcore takes no config");
    std::unique_lock lock(handles_mutex);
    const Loaded call = find(arguments);
    require(call.launch != nullptr && call.launch == find(function).launch,
            "the arguments are another function's");
    lock.unlock();
    std::vector<PackedArgument> all;
    for (const std::vector<char>& bytes : call.arguments) all.push_back(packed(bytes));
    if (!call.launch(blockDim, stream, all.data(), all.size(), status))
      throw Error{ACL_ERROR_INVALID_PARAM,
                  "the arguments differ in number or size from " + call.kernel + "'s parameters"};
  });
  return refusal != ACL_SUCCESS ? refusal : static_cast<aclError>(status);
}
