#include "observers/timing/profile_output.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>
#include <string_view>
#include <utility>

#include "base/message.h"
#include "base/process.h"
#include "observers/timing/core_record.h"

namespace hostcore {
namespace {

constexpr std::string_view kTraceHead = R"({"version":1,"displayTimeUnit":"ns","traceEvents":[
{"ph":"M","pid":1,"name":"process_name","args":{"name":"launches, in estimated NPU time"}})";
constexpr std::string_view kTraceTail = "\n]}\n";

// Bytes that are not UTF-8 are replaced, so any file name gives valid JSON.
std::string json_text(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string place_text(std::string_view file, std::uint32_t line) {
  return message("{}:{}", file.substr(file.find_last_of('/') + 1), line);
}

// Each event starts with a comma. A core is a process, and its pipes are the threads.
std::string trace_events(const Profile& profile, double origin_us) {
  std::string events = message(
      ",\n{{\"ph\":\"X\",\"pid\":1,\"tid\":1,\"name\":{},\"ts\":{:.3f},\"dur\":{:.3f},"
      "\"args\":{{\"chip\":{},\"blockDim\":{},\"bottleneck\":{},\"instructionsLeftOut\":{}}}}}",
      json_text(profile.kernel), origin_us, profile.npu_estimate_us.value_or(0),
      json_text(profile.chip), profile.block_dim, json_text(profile.bottleneck),
      profile.spans_dropped);
  std::set<std::uint32_t> named;
  for (const Span& span : profile.spans) {
    const std::uint32_t process = (span.on_cube_core ? 10000 : 20000) + 10 * span.core;
    std::uint32_t thread = process + 1;
    for (const Pipe pipe : timing::kPipes) {
      if (span.pipe == name_of(pipe)) thread += timing::index_of(pipe);
    }
    if (named.insert(process).second) {
      events += message(
          ",\n{{\"ph\":\"M\",\"pid\":{},\"name\":\"process_name\",\"args\":{{\"name\":\"{} core "
          "{}\"}}}}",
          process, span.on_cube_core ? "cube" : "vector", span.core);
    }
    if (named.insert(thread).second) {
      events += message(
          ",\n{{\"ph\":\"M\",\"pid\":{},\"tid\":{},\"name\":\"thread_name\",\"args\":{{\"name\":{}}"
          "}}}",
          process, thread, json_text(span.pipe));
    }
    // Viewers count whole nanoseconds, and drop a slice that rounding makes overlap the next.
    const double start = std::ceil((origin_us + span.start_us) * 1000);
    const double end = std::floor((origin_us + span.start_us + span.duration_us) * 1000);
    events += message(
        ",\n{{\"ph\":\"X\",\"pid\":{},\"tid\":{},\"name\":{},\"ts\":{:.3f},\"dur\":{:.3f},"
        "\"args\":{{\"block\":{},\"bytes\":{},\"source\":{}}}}}",
        process, thread, json_text(span.name), start / 1000, std::max(end - start, 0.0) / 1000,
        span.block, span.bytes, json_text(place_text(span.file, span.line)));
  }
  return events;
}

std::string_view variable(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? text : "";
}

// The process's launches, end to end. The file is whole after each of them.
class TraceFile {
 public:
  static TraceFile& instance() {
    static TraceFile& file = *new TraceFile;  // a stream may still launch while the process exits
    return file;
  }

  std::uint64_t room() {
    constexpr std::uint64_t kMostPerLaunch = 250'000;
    const std::lock_guard lock(mutex_);
    return path_.empty() ? 0 : std::min(room_, kMostPerLaunch);
  }

  void add(const Profile& profile) {
    const std::lock_guard lock(mutex_);
    if (path_.empty()) return;
    const std::string text = std::string(is_started_ ? "" : kTraceHead) +
                             trace_events(profile, end_us_) + std::string(kTraceTail);
    std::FILE* file = std::fopen(path_.c_str(), is_started_ ? "r+" : "w");
    bool written =
        file != nullptr &&
        (!is_started_ || std::fseek(file, -static_cast<long>(kTraceTail.size()), SEEK_END) == 0) &&
        std::fwrite(text.data(), 1, text.size(), file) == text.size();
    if (file != nullptr) written = std::fclose(file) == 0 && written;
    if (!written) {
      std::fprintf(stderr, "hostcore: cannot write HOSTCORE_TRACE to %s: %s\n", path_.c_str(),
                   std::strerror(errno));
      watch_exit_status();
      fail_at_exit(2, "HOSTCORE_TRACE could not be written");
      path_.clear();
      return;
    }
    if (profile.spans_dropped != 0 && !std::exchange(has_warned_, true)) {
      std::fprintf(
          stderr,
          "hostcore: the trace is long, so it holds only each block's first instructions\n");
    }
    is_started_ = true;
    end_us_ += std::ceil(profile.npu_estimate_us.value_or(0));
    room_ -= std::min<std::uint64_t>(room_, profile.spans.size());
  }

 private:
  ForkSafeMutex mutex_;
  std::string path_{variable("HOSTCORE_TRACE")};
  std::uint64_t room_ = 1'000'000;
  double end_us_ = 0;
  bool is_started_ = false;
  bool has_warned_ = false;
};

}  // namespace

std::string timing::bytes_text(std::uint64_t bytes) {
  auto value = static_cast<double>(bytes);
  for (const char* unit : {"B", "KiB", "MiB"}) {
    if (value < 1024) return message("{:.{}g} {}", value, value < 999 ? 3 : 4, unit);
    value /= 1024;
  }
  return message("{:.1f} GiB", value);
}

std::string to_string(const Profile& profile) {
  using timing::bytes_text;
  std::string text = message("{} on {}, {} block{}", profile.kernel, profile.chip,
                             profile.block_dim, profile.block_dim == 1 ? "" : "s");
  if (profile.rounds > 1) text += message(" in {} rounds", profile.rounds);
  if (profile.npu_estimate_us) {
    text += message(": an estimated {:.2f} us on the NPU, bound by {}\n  busy   ",
                    *profile.npu_estimate_us, profile.bottleneck);
  } else {
    text += ": no time, since hostcore has no timing data for this chip\n  instructions";
  }
  for (const PipeUse& use : profile.pipes) {
    text += profile.npu_estimate_us ? message("  {} {:.0f}%", use.pipe, 100 * use.busy_share)
                                    : message("  {} {}", use.pipe, use.instructions);
  }
  text += message("\n  GM       {} read, {} written", bytes_text(profile.bytes_read),
                  bytes_text(profile.bytes_written));
  if (profile.npu_estimate_us) {
    text += message("; {:.0f}% from L2, {:.0f}% of GM's bandwidth\n  balance  {:.0f}%",
                    100 * profile.l2_hit_share, 100 * profile.gm_share, 100 * profile.core_balance);
  }
  text += message("\n  UB       {} of {}\n", bytes_text(profile.ub_bytes_used),
                  bytes_text(profile.ub_bytes));
  for (const Advice& advice : profile.advice) {
    text += message("  advice   {}{}\n",
                    advice.file.empty() ? "" : place_text(advice.file, advice.line) + ": ",
                    advice.text);
  }
  return text;
}

std::string to_trace_json(const Profile& profile) {
  return std::string(kTraceHead) + trace_events(profile, 0) + std::string(kTraceTail);
}

std::uint64_t timing::spans_wanted_by_environment() { return TraceFile::instance().room(); }

void timing::publish_to_environment(const Profile& profile) {
  static const bool prints =
      !variable("HOSTCORE_PROFILE").empty() && variable("HOSTCORE_PROFILE") != "0";
  if (prints) std::fprintf(stderr, "hostcore: %s", to_string(profile).c_str());
  TraceFile::instance().add(profile);
}

}  // namespace hostcore
