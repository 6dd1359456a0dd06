#pragma once

#include <functional>
#include <string>
#include <utility>

#include "hostcore_npu/streams.h"

namespace at_npu::native {

using PROC_FUNC = std::function<int()>;

// Runs a handler that puts work on the current stream. torch_npu may queue the handler; here it is
// called at once.
class OpCommand {
 public:
  OpCommand& Name(const std::string& name) {
    name_ = name;
    return *this;
  }
  OpCommand& SetCustomHandler(PROC_FUNC handler) {
    handler_ = std::move(handler);
    return *this;
  }

  // These describe one of the vendor's graph operators, which Run refuses by name.
  template <class... Arguments>
  OpCommand& Input(const Arguments&... /*arguments*/) {
    return *this;
  }
  template <class... Arguments>
  OpCommand& Output(const Arguments&... /*arguments*/) {
    return *this;
  }
  template <class Value>
  OpCommand& Attr(const std::string& /*name*/, const Value& /*value*/) {
    return *this;
  }

  void Run() {
    TORCH_CHECK(handler_, "hostcore does not have the vendor's graph operator ", name_);
    RunOpApi(name_, handler_, synchronises_);
  }
  // Waits for the stream, whether it is called before Run or after.
  OpCommand& Sync() {
    synchronises_ = true;
    c10_npu::getCurrentNPUStream().synchronize();
    return *this;
  }

  static void RunOpApi(const std::string& name, const PROC_FUNC& handler, bool sync = false) {
    hostcore_npu::check_status(handler(), name.c_str());
    if (sync) c10_npu::getCurrentNPUStream().synchronize();
  }
  static void RunOpApiV2(const std::string& name, const PROC_FUNC& handler, bool sync = false) {
    RunOpApi(name, handler, sync);
  }

 private:
  std::string name_;
  PROC_FUNC handler_;
  bool synchronises_ = false;
};

}  // namespace at_npu::native
