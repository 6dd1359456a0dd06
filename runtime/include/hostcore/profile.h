#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hostcore/chip.h"

// What a launch would cost on the NPU. Counts are exact; every time is an estimate from a model
// (docs/timing-model.md), in microseconds, and is the same on every host and thread count.
namespace hostcore {

struct ProfileOptions {
  // Tensor instructions are timed but not executed, so the outputs are garbage and their operands
  // go unchecked. The estimate holds unless Profile::read_skipped_data.
  bool skip_arithmetic = false;
  // By default L2 holds what an earlier run of the same launch left there, as in a benchmark loop.
  bool cold_l2 = false;
  // Instructions to keep in Profile::spans, shared evenly among the cores.
  std::uint64_t most_spans = 0;
  // A core that makes more API calls than this is taken to loop for ever, and faults.
  std::uint64_t most_calls = UINT64_MAX;
};

struct PipeUse {
  std::string pipe;  // "S", "V", "M", "MTE1", "MTE2", "MTE3" or "FIX"
  std::uint64_t instructions = 0;
  double busy_share = 0;  // of the time of the cores that use it, from 0 to 1
};

struct Advice {
  std::string text;
  std::string file;  // empty when it concerns the whole launch
  std::uint32_t line = 0;
};

// One buffer that the kernel laid out in UB.
struct UbRegion {
  std::string position;  // "VECIN"
  std::uint32_t address = 0;
  std::uint32_t bytes = 0;
  std::string file;
  std::uint32_t line = 0;
};

// One instruction on one pipe.
struct Span {
  std::uint32_t core = 0;  // the physical one, which runs block after block
  bool on_cube_core = false;
  std::uint32_t block = 0;
  std::string pipe;
  std::string name;
  double start_us = 0;
  double duration_us = 0;
  std::uint64_t bytes = 0;
  std::string file;
  std::uint32_t line = 0;
};

struct Profile {
  std::string kernel;
  std::string chip;
  std::uint32_t block_dim = 0;
  std::uint32_t rounds = 1;  // above 1 when there are more blocks than cores

  // Empty for a chip with no timing data. Shares, balance, the bottleneck and spans are then too.
  std::optional<double> npu_estimate_us;
  std::string bottleneck;  // a pipe, "GM bandwidth", "L2 bandwidth", "shared GM lines" or "launch"
  std::vector<PipeUse> pipes;  // those in use
  double core_balance = 0;     // the mean core's working time over the longest
  double gm_share = 0;         // of the chip's GM bandwidth, over the whole launch
  double l2_hit_share = 0;     // of the bytes moved

  std::uint64_t instructions = 0;
  std::uint64_t bytes_read = 0;  // from GM
  std::uint64_t bytes_written = 0;
  std::uint32_t ub_bytes_used = 0;  // by the core that uses most
  std::uint32_t ub_bytes = 0;
  std::vector<UbRegion> ub_layout;  // that core's

  std::vector<Advice> advice;  // what costs most comes first
  std::vector<Span> spans;     // core by core, in program order
  std::uint64_t spans_dropped = 0;
  // Under skip_arithmetic, the kernel read a scalar that was never computed, so it may have taken
  // another path than it really does.
  bool read_skipped_data = false;
};

// Whether launches on this chip get an estimate.
HOSTCORE_API bool has_timing_data(const Chip& chip);

// Several lines for people, each ending in a newline.
HOSTCORE_API std::string to_string(const Profile& profile);

// The spans in the Trace Event format that ui.perfetto.dev opens, one track per core and pipe.
HOSTCORE_API std::string to_trace_json(const Profile& profile);

}  // namespace hostcore
