#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "hostcore/chip.h"

// What a launch would cost on the NPU. Counts are exact; every time is an estimate from a model
// (docs/timing-model.md), in microseconds, and is the same on every host and thread count.
namespace hostcore {

// Factors on the model's constants, by name: what `hostcore calibrate` fits to one chip.
struct Calibration {
  std::string chip;  // empty for every chip
  std::map<std::string, double> factors;
};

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
  // In place of the file that HOSTCORE_CALIBRATION names.
  const Calibration* calibration = nullptr;
  bool advises = true;  // which times the slowest core again for each change that it tries
};

struct PipeUse {
  std::string pipe;  // "S", "V", "M", "MTE1", "MTE2", "MTE3" or "FIX"
  std::uint64_t instructions = 0;
  double busy_share = 0;  // of the time of the cores that use it, from 0 to 1
};

// Time that the launch's end waits for. Work that overlaps other work is not counted, so the parts
// add up to the estimate.
struct TimePart {
  // A pipe, "launch", "flags", "other cores", "GM bandwidth", "L2 bandwidth" or "shared GM lines".
  std::string cause;
  double us = 0;
};

// One line of the kernel, on the slowest core.
struct LineTime {
  std::string file;
  std::uint32_t line = 0;
  std::string source;  // its text, or the names of its calls if the file cannot be read
  std::uint64_t calls = 0;
  double us = 0;       // that the launch's end waits for
  double busy_us = 0;  // overlapped or not
};

struct Advice {
  std::string text;
  std::string file;  // empty when no line is to blame
  std::uint32_t line = 0;
  double gain_us = 0;  // of the estimate, if only this were changed
};

// One buffer that the kernel laid out.
struct Region {
  std::string name;      // of its variable, or empty if the source cannot be read
  std::string position;  // "VECIN"
  std::uint32_t address = 0;
  std::uint32_t bytes = 0;
  std::string file;
  std::uint32_t line = 0;
};

// One local memory, on the core that uses most of it.
struct Layout {
  std::string memory;  // "L1"
  std::uint32_t bytes = 0;
  std::uint32_t bytes_used = 0;
  std::vector<Region> regions;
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
  // How long the pipe idled before it, and for what: "queue inQueueX, from MTE2 to V".
  double wait_us = 0;
  std::string waited_for;
};

struct Profile {
  std::string kernel;
  std::string chip;
  std::uint32_t block_dim = 0;
  std::uint32_t rounds = 1;  // above 1 when there are more blocks than cores

  // Empty for a chip with no timing data. Shares, balance, the bottleneck and spans are then too.
  std::optional<double> npu_estimate_us;
  // Where the real time is likely to lie. The more the estimate rests on guesses, the wider.
  double npu_low_us = 0;
  double npu_high_us = 0;
  std::string bottleneck;       // the cause of the largest part
  std::vector<TimePart> parts;  // largest first
  std::vector<LineTime> lines;  // likewise
  // Below 1 when the slowest core runs so long that parts, lines and advice come from its start.
  double explained_share = 1;
  std::vector<PipeUse> pipes;  // those in use
  double core_balance = 0;     // the mean core's working time over the longest
  double gm_share = 0;         // of the chip's GM bandwidth, over the whole launch
  double l2_hit_share = 0;     // of the bytes moved

  std::uint64_t instructions = 0;
  std::uint64_t bytes_read = 0;  // from GM
  std::uint64_t bytes_written = 0;
  std::uint32_t ub_bytes_used = 0;  // by the core that uses most
  std::uint32_t ub_bytes = 0;
  std::vector<Region> ub_layout;     // that core's
  std::vector<Layout> cube_layouts;  // L1 and L0, where they are used

  std::vector<Advice> advice;  // the largest gain comes first
  std::vector<Span> spans;     // core by core, in program order
  std::uint64_t spans_dropped = 0;
  // Under skip_arithmetic, the kernel read a scalar that was never computed, so it may have taken
  // another path than it really does.
  bool read_skipped_data = false;
  // Some GM is in no known buffer, so its copies were taken to be aligned and never repeated.
  bool has_unknown_gm = false;
  // The kernel's own arithmetic, loops and raw accesses were timed too. That needs a kernel that
  // hostcore built with clang.
  bool counts_own_code = false;
};

// Whether launches on this chip get an estimate.
HOSTCORE_API bool has_timing_data(const Chip& chip);

// The names that a Calibration may hold.
HOSTCORE_API std::vector<std::string> timing_constants();

// Reads what `hostcore calibrate --save` wrote. Throws InputError, naming the file and the cause.
HOSTCORE_API Calibration load_calibration(const std::string& path);
HOSTCORE_API std::string to_json(const Calibration& calibration);

// Several lines for people, each ending in a newline.
HOSTCORE_API std::string to_string(const Profile& profile);

// The spans in the Trace Event format that ui.perfetto.dev opens, one track per core and pipe.
HOSTCORE_API std::string to_trace_json(const Profile& profile);

}  // namespace hostcore
