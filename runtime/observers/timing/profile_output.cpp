#include "observers/timing/profile_output.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>
#include <string_view>
#include <utility>

#include "base/environment.h"
#include "base/message.h"
#include "base/process.h"
#include "observers/timing/source_text.h"
#include "observers/timing/step.h"

namespace hostcore {
namespace {

constexpr std::string_view kTraceHead = R"({"version":1,"displayTimeUnit":"ns","traceEvents":[
{"ph":"M","pid":1,"name":"process_name","args":{"name":"launches, in estimated NPU time"}})";
constexpr std::string_view kTraceTail = "\n]}\n";

// Bytes that are not UTF-8 are replaced, so any file name gives valid JSON.
std::string json_text(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

using timing::place_text;

// Where no one part is most of the time, the pipes and the launch take turns.
std::string bound_text(const Profile& profile) {
  std::string text;
  double us = 0;
  for (const TimePart& part : profile.parts) {
    us += part.us;
    const bool is_last = us > profile.npu_estimate_us.value_or(0) / 2;
    if (text.empty() && is_last) return part.cause;
    text += (text.empty() ? "" : is_last ? " and " : ", ") + part.cause;
    if (is_last) break;
  }
  return text + " in turn";
}

std::string parts_text(const Profile& profile, double total_us) {
  std::string text = "  time   ";
  for (const TimePart& part : profile.parts) {
    if (part.us >= total_us / 200)
      text += message("  {} {:.0f}%", part.cause, 100 * part.us / total_us);
  }
  return text + "\n";
}

std::string lines_text(const Profile& profile, double total_us) {
  constexpr std::size_t kMostLines = 5;
  constexpr std::size_t kMostLetters = 60;
  std::string text;
  for (std::size_t i = 0; i < std::min(profile.lines.size(), kMostLines); ++i) {
    const LineTime& line = profile.lines[i];
    if (line.us < total_us / 50) break;
    std::string source = line.source;
    if (source.size() > kMostLetters)
      source = source.substr(0, source.rfind(' ', kMostLetters)) + " ...";
    text += message("  {:<7}{:>4.0f}%  {}{}\n", i == 0 ? "lines" : "", 100 * line.us / total_us,
                    line.line == 0 ? "" : place_text(line.file, line.line) + "  ", source);
  }
  return text;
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
        "\"args\":{{\"block\":{},\"bytes\":{},\"source\":{},\"waitedUs\":{:.3f},\"waitedFor\":{}}}}"
        "}",
        process, thread, json_text(span.name), start / 1000, std::max(end - start, 0.0) / 1000,
        span.block, span.bytes, json_text(place_text(span.file, span.line)), span.wait_us,
        json_text(span.waited_for));
  }
  return events;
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
  std::string path_ = environment("HOSTCORE_TRACE");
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
  const double total_us = profile.npu_estimate_us.value_or(0);
  if (profile.npu_estimate_us) {
    text += message(
        ": an estimated {:.2f} us on the NPU, bound by {}\n  range    {:.2f} to {:.2f} us\n{}  "
        "busy   ",
        total_us, bound_text(profile), profile.npu_low_us, profile.npu_high_us,
        parts_text(profile, total_us));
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
  text += lines_text(profile, total_us);
  for (const Advice& advice : profile.advice) {
    text += message("  advice   {}{} (saves about {:.0f}%)\n",
                    advice.file.empty() ? "" : place_text(advice.file, advice.line) + ": ",
                    advice.text, 100 * advice.gain_us / total_us);
  }
  if (profile.explained_share < 1) {
    text += message(
        "  note     time, lines and advice are scaled up from the first {:.2g}% of the slowest "
        "core\n",
        100 * profile.explained_share);
  }
  if (!profile.counts_own_code && profile.npu_estimate_us) {
    text +=
        "  note     only API calls are timed; a kernel's own C++ is if hostcore builds it with "
        "clang\n";
  }
  if (profile.has_unknown_gm && profile.npu_estimate_us) {
    text +=
        "  note     some GM is in no known buffer, so its copies are taken to be aligned and never "
        "repeated; allocate it with GmAlloc or aclrtMalloc\n";
  }
  return text;
}

std::string to_trace_json(const Profile& profile) {
  return std::string(kTraceHead) + trace_events(profile, 0) + std::string(kTraceTail);
}

std::uint64_t timing::spans_wanted_by_environment() { return TraceFile::instance().room(); }

void timing::publish_to_environment(const Profile& profile) {
  static const bool prints = is_switched_on("HOSTCORE_PROFILE");
  if (prints) std::fprintf(stderr, "hostcore: %s", to_string(profile).c_str());
  TraceFile::instance().add(profile);
}

}  // namespace hostcore
