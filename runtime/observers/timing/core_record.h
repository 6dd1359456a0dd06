#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "observers/timing/gm_traffic.h"
#include "observers/timing/times.h"

// What is left of a core once it has ended.
namespace hostcore::timing {

// Pipes in the order in which data passes through them.
inline constexpr std::array<Pipe, 7> kPipes = {Pipe::S, Pipe::MTE2, Pipe::MTE1, Pipe::M,
                                               Pipe::V, Pipe::Fix,  Pipe::MTE3};

// Indexes kPipes.
constexpr std::size_t index_of(Pipe pipe) {
  constexpr std::uint8_t kIndex[kPipeSlots] = {0, 4, 3, 2, 1, 6, 0, 0, 0, 0, 5};
  return kIndex[static_cast<int>(pipe)];
}

// Time on a pipe, which grows with the price of a GM byte.
struct Busy {
  double ns = 0;
  double priced_bytes = 0;
  std::uint64_t instructions = 0;

  double at(double price) const { return ns + price * priced_bytes; }
};

// The ways in which a pipe's time is lost.
enum class Loss : std::uint8_t {
  SmallCopies,
  OffLine,
  ShortRows,
  RaggedRows,
  ShortVectors,
  BankConflicts,
  Scalars,
  Count
};

// The instructions of one name from one line of the kernel.
struct SiteRecord {
  Site site = Site::nowhere();
  const char* name = "";
  Pipe pipe = Pipe::S;
  std::uint64_t calls = 0;
  std::uint64_t bytes = 0;
  std::uint64_t rows = 0;
  std::uint64_t repeats = 0;
  std::uint64_t small_writes = 0;  // of part of a line, or atomic
  // Picoseconds, whole so that sums over cores do not depend on their order.
  std::uint64_t busy_ps = 0;
  std::array<std::uint64_t, static_cast<int>(Loss::Count)> lost_ps{};
};

struct SpanRecord {
  Times start;
  Busy length;
  Pipe pipe;
  const char* name;
  Site site;
  std::uint64_t bytes;
};

struct CoreRecord {
  Times end;
  std::array<Busy, kPipes.size()> pipes;
  Busy l1_loads;  // the part of MTE2 that belongs to the cube
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_written = 0;
  std::uint64_t rows_read = 0;
  std::uint64_t rows_written = 0;
  std::uint64_t nz_bytes = 0;  // loaded into L1 from ND
  double line_bytes = 0;
  std::uint32_t tensors = 0;
  std::vector<LineUse> contested_lines;
  std::vector<SpanRecord> spans;
  std::uint64_t spans_dropped = 0;
};

}  // namespace hostcore::timing
