#include "acl/device.h"

using namespace hostcore::acl;

namespace {

using Tasks = std::shared_ptr<const std::vector<Stream::Task>>;

struct Models {
  std::mutex mutex;
  std::map<aclmdlRI, Tasks> live;
};

Models& models() {
  static Models& instance = *new Models;
  return instance;
}

Tasks tasks_of(aclmdlRI model) {
  const std::lock_guard lock(models().mutex);
  const auto found = models().live.find(model);
  if (found == models().live.end())
    throw Error{ACL_ERROR_RT_PARAM_INVALID, "the model was destroyed, or never captured"};
  return found->second;
}

}  // namespace

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode /*mode*/) {
  return guarded(__func__, [&] { Device::instance().stream(stream)->begin_capture(); });
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* model) {
  return guarded(__func__, [&] {
    aclmdlRI& result = output(model);
    Tasks tasks = std::make_shared<const std::vector<Stream::Task>>(
        Device::instance().stream(stream)->end_capture());
    const std::lock_guard lock(models().mutex);
    result = models().live.emplace(new_handle(), std::move(tasks)).first->first;
  });
}

aclError aclmdlRIExecuteAsync(aclmdlRI model, aclrtStream handle) {
  return guarded(__func__, [&] {
    const StreamPointer stream = Device::instance().stream(handle);
    const Tasks tasks = tasks_of(model);
    for (const Stream::Task& task : *tasks) stream->push(task);
  });
}

aclError aclmdlRIDestroy(aclmdlRI model) {
  return guarded(__func__, [&] {
    const Tasks last_owner = tasks_of(model);
    const std::lock_guard lock(models().mutex);
    models().live.erase(model);
  });
}
