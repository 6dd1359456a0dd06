#include <future>

#include "acl/device.h"
#include "acl/unawaited.h"
#include "base/process.h"
#include "machine/outsiders.h"

using namespace hostcore::acl;

namespace {

using Clock = std::chrono::steady_clock;

// An event's latest aclrtRecordEvent. `reached` is not valid when there is none.
struct Record {
  std::shared_future<Clock::time_point> reached;
  std::weak_ptr<Stream> stream;
  std::uint64_t launches_before = 0;

  bool is_pending() const {
    return reached.valid() &&
           reached.wait_for(Clock::duration::zero()) != std::future_status::ready;
  }
};

struct RecordedEvents {
  hostcore::ForkSafeMutex mutex;
  std::map<aclrtEvent, Record> records;
};

RecordedEvents& events() {
  static RecordedEvents& instance = *new RecordedEvents;
  return instance;
}

// Calls `use` on the event's record, under the lock.
template <class Use>
auto with_record(aclrtEvent event, Use use) {
  const std::lock_guard lock(events().mutex);
  const auto found = events().records.find(event);
  if (found == events().records.end())
    throw Error{ACL_ERROR_RT_PARAM_INVALID, "the event was destroyed, or never created"};
  return use(found->second);
}

Record record_of(aclrtEvent event) {
  return with_record(event, [](const Record& record) { return record; });
}

}  // namespace

aclError aclrtCreateEvent(aclrtEvent* event) {
  return guarded(__func__, [&] {
    aclrtEvent& result = output(event);
    Device::instance().current_context();
    const std::lock_guard lock(events().mutex);
    result = events().records.emplace(new_handle(), Record()).first->first;
  });
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t /*flag*/) {
  return aclrtCreateEvent(event);
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  return guarded(__func__,
                 [&] { with_record(event, [&](Record&) { events().records.erase(event); }); });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream handle) {
  return guarded(__func__, [&] {
    const StreamPointer stream = Device::instance().stream(handle);
    stream->refuse_capture("an event");
    const auto promise = std::make_shared<std::promise<Clock::time_point>>();
    const Record record{promise->get_future().share(), stream, launches_so_far()};
    // Queued before anyone can wait for it, so that no two streams can wait for each other.
    stream->push([promise] {
      promise->set_value(Clock::now());
      return Error{};
    });
    with_record(event, [&](Record& latest) { latest = record; });
  });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
  return guarded(__func__, [&] {
    Device::instance().stream(stream);
    // The reset takes effect in stream order, so a record that is still on its way stays visible.
    with_record(event, [](Record& record) {
      if (!record.is_pending()) record = {};
    });
  });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return guarded(__func__, [&] {
    const Record record = record_of(event);
    const hostcore::WaitForStream waiting;
    if (record.reached.valid()) record.reached.wait();
    note_event_reached(record.launches_before);
    Device::synchronise({});
    if (const StreamPointer stream = record.stream.lock()) throw_if_failed(stream->take_error());
  });
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  return guarded(__func__, [&] {
    const Record record = record_of(event);
    output(status) = record.is_pending() ? ACL_EVENT_RECORDED_STATUS_NOT_READY
                                         : ACL_EVENT_RECORDED_STATUS_COMPLETE;
    if (*status == ACL_EVENT_RECORDED_STATUS_COMPLETE) note_event_reached(record.launches_before);
  });
}

aclError aclrtStreamWaitEvent(aclrtStream handle, aclrtEvent event) {
  return guarded(__func__, [&] {
    const StreamPointer stream = Device::instance().stream(handle);
    const Record record = record_of(event);
    if (!record.reached.valid()) return;
    note_streams_joined();
    stream->push([reached = record.reached] {
      const hostcore::WaitForStream waiting;
      reached.wait();
      return Error{};
    });
  });
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) {
  return guarded(__func__, [&] {
    const auto time_of = [](aclrtEvent event) {
      const Record record = record_of(event);
      if (!record.reached.valid() || record.is_pending())
        throw Error{ACL_ERROR_RT_PARAM_INVALID,
                    "an event has not been reached; record and synchronise it first"};
      return record.reached.get();
    };
    output(milliseconds) =
        std::chrono::duration<float, std::milli>(time_of(end) - time_of(start)).count();
  });
}
