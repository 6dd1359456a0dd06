#include "acl/device.h"

#include <atomic>
#include <utility>

#include "acl/unawaited.h"
#include "base/process.h"

namespace hostcore::acl {
namespace {

thread_local aclrtContext chosen_context = nullptr;
thread_local Error failed_launch;

}  // namespace

void* new_handle() {
  static std::atomic<std::uintptr_t> next{0xAC1000000};
  return reinterpret_cast<void*>(next += 16);
}

Device& Device::instance() {
  // Never destroyed: the application's static destructors may still call ACL.
  static Device* device = [] {
    // A forked child has no stream's thread, so it starts afresh. Its parent's handles are stale.
    reset_in_forked_child([] { device = new Device; });
    return new Device;
  }();
  return *device;
}

void Device::initialise() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(initialised_, true))
    throw Error{ACL_ERROR_REPEAT_INITIALIZE, "it was already called"};
}

void Device::finalise() {
  std::unique_lock lock(mutex_);
  if (!std::exchange(initialised_, false) && streams_.empty())
    throw Error{ACL_ERROR_UNINITIALIZE, "aclInit was not called"};
  saturates_ = false;
  end_contexts(lock, nullptr);
}

void Device::set() {
  const std::lock_guard lock(mutex_);
  if (default_context_ == nullptr) default_context_ = add_context();
  ++sets_;
  chosen_context = default_context_;
}

void Device::reset() {
  std::unique_lock lock(mutex_);
  if (sets_ > 1) {
    --sets_;
    return;
  }
  end_contexts(lock, nullptr);
}

aclrtContext Device::add_context() {
  void* handle = new_handle();
  streams_[handle] = {handle, std::make_shared<Stream>(saturates_)};
  return handle;
}

aclrtContext Device::create_context() {
  const std::lock_guard lock(mutex_);
  return chosen_context = add_context();
}

void Device::set_context(aclrtContext context) {
  const std::lock_guard lock(mutex_);
  const auto found = streams_.find(context);
  if (found == streams_.end() || found->second.context != context) {
    throw Error{ACL_ERROR_RT_CONTEXT_NULL, "the context was destroyed, or never created"};
  }
  chosen_context = context;
}

void Device::destroy_context(aclrtContext context) {
  std::unique_lock lock(mutex_);
  const auto found = streams_.find(context);
  if (found == streams_.end() || found->second.context != context || context == default_context_) {
    throw Error{ACL_ERROR_RT_CONTEXT_NULL,
                "the context was already destroyed, or is not from aclrtCreateContext"};
  }
  end_contexts(lock, context);
}

void Device::end_contexts(std::unique_lock<std::mutex>& lock, aclrtContext only) {
  std::vector<StreamPointer> ended;
  std::erase_if(streams_, [&](const auto& entry) {
    const bool ends = only == nullptr || entry.second.context == only;
    if (ends) ended.push_back(entry.second.stream);
    return ends;
  });
  if (only == nullptr) {
    default_context_ = nullptr;
    sets_ = 0;
  }
  lock.unlock();
  synchronise(ended);
}

aclrtContext Device::context_of_this_thread() const {
  if (streams_.contains(chosen_context)) return chosen_context;
  if (default_context_ != nullptr) return default_context_;
  if (!initialised_) throw Error{ACL_ERROR_UNINITIALIZE, "call aclInit and aclrtSetDevice first"};
  throw Error{ACL_ERROR_RT_CONTEXT_NULL, "there is no context; call aclrtSetDevice first"};
}

aclrtContext Device::current_context() {
  const std::lock_guard lock(mutex_);
  return context_of_this_thread();
}

aclrtStream Device::create_stream() {
  const std::lock_guard lock(mutex_);
  Owned owned{context_of_this_thread(), std::make_shared<Stream>(saturates_)};
  return streams_.emplace(new_handle(), std::move(owned)).first->first;
}

StreamPointer Device::stream(aclrtStream handle) {
  const std::lock_guard lock(mutex_);
  if (handle == nullptr) return streams_.at(context_of_this_thread()).stream;
  const auto found = streams_.find(handle);
  if (found == streams_.end() || found->second.context == handle) {
    throw Error{ACL_ERROR_RT_PARAM_INVALID, "the stream was destroyed, or never created"};
  }
  return found->second.stream;
}

void Device::destroy_stream(aclrtStream handle) {
  if (handle == nullptr) throw Error{ACL_ERROR_INVALID_PARAM, "the stream is null"};
  const StreamPointer ended = stream(handle);
  // It stays listed while it works, so that memory freed meanwhile outlives its tasks.
  ended->wait();
  {
    const std::lock_guard lock(mutex_);
    streams_.erase(handle);
  }
  synchronise({ended});
}

std::vector<StreamPointer> Device::all_streams() {
  const std::lock_guard lock(mutex_);
  std::vector<StreamPointer> all;
  for (const auto& [handle, owned] : streams_) all.push_back(owned.stream);
  return all;
}

void Device::set_saturates(bool saturates) {
  const std::lock_guard lock(mutex_);
  saturates_ = saturates;
}

bool Device::saturates() {
  const std::lock_guard lock(mutex_);
  return saturates_;
}

void Device::synchronise(const std::vector<StreamPointer>& streams) {
  for (const StreamPointer& stream : streams) {
    stream->wait();
    note_awaited(stream.get());
  }
  throw_if_failed(std::exchange(failed_launch, {}));
  for (const StreamPointer& stream : streams) throw_if_failed(stream->take_error());
}

void Device::remember_failed_launch(Error error) {
  if (failed_launch.code == ACL_SUCCESS) failed_launch = std::move(error);
}

}  // namespace hostcore::acl
