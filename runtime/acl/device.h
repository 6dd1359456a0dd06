#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "acl/stream.h"

namespace hostcore::acl {

using StreamPointer = std::shared_ptr<Stream>;

// Handles are numbers that are never used twice, so a stale one is always recognised.
void* new_handle();

// The one device: its contexts and their streams. Members throw Error.
class Device {
 public:
  static Device& instance();

  void initialise();
  // These three finish the streams that they end, and throw a fault that nobody has taken.
  void finalise();
  void reset();
  void destroy_context(aclrtContext context);

  void set();
  aclrtContext create_context();
  void set_context(aclrtContext context);
  // This thread's; a thread that has chosen none gets the device's default one.
  aclrtContext current_context();

  aclrtStream create_stream();
  void destroy_stream(aclrtStream stream);
  StreamPointer stream(aclrtStream handle);
  std::vector<StreamPointer> all_streams();

  void set_saturates(bool saturates);
  bool saturates();

  // Waits for the streams, and throws the first error that they hold, or that a launch on this
  // thread could not return.
  static void synchronise(const std::vector<StreamPointer>& streams);
  static void remember_failed_launch(Error error);

 private:
  struct Owned {
    aclrtContext context;
    StreamPointer stream;
  };

  aclrtContext add_context();
  aclrtContext context_of_this_thread() const;
  void end_contexts(std::unique_lock<std::mutex>& lock, aclrtContext only);

  std::mutex mutex_;
  bool initialised_ = false;
  bool saturates_ = false;
  std::uint32_t sets_ = 0;  // aclrtSetDevice calls not yet matched by aclrtResetDevice
  aclrtContext default_context_ = nullptr;
  // A context's default stream is filed under the context's own handle.
  std::map<void*, Owned> streams_;
};

}  // namespace hostcore::acl
