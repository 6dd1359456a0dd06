#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "machine/memory.h"
#include "observers/timing/times.h"

// A core's calls, reduced to what their time depends on. The same steps are timed as they come, and
// again after the launch, to explain the time and to try changes.
namespace hostcore::timing {

// Pipes in the order in which data passes through them.
inline constexpr std::array<Pipe, 7> kPipes = {Pipe::S, Pipe::MTE2, Pipe::MTE1, Pipe::M,
                                               Pipe::V, Pipe::Fix,  Pipe::MTE3};

// Indexes kPipes.
constexpr std::size_t index_of(Pipe pipe) {
  constexpr std::uint8_t kIndex[kPipeSlots] = {0, 4, 3, 2, 1, 6, 0, 0, 0, 0, 5};
  return kIndex[static_cast<int>(pipe)];
}

// A duration, which grows with the price of a GM byte.
struct Duration {
  double ns = 0;
  double priced_bytes = 0;

  double at(double price) const { return ns + price * priced_bytes; }
};

// The ways in which an instruction takes longer than its work needs.
enum class Loss : std::uint8_t { None, OffLine, ShortRows, RaggedRows, BankConflicts, Scalars };

// What one call, or one part of a call, asks of the scalar unit and of a pipe.
struct TimedStep {
  enum class Kind : std::uint8_t {
    Issue,  // nothing but the scalar unit's work
    Run,    // an instruction, on `pipe`
    Set,    // sets `signal` once `pipe` is done
    Wait,   // `pipe` waits for `signal`
    Fence,  // `pipe` waits until it is done itself
    Drain,  // the scalar unit waits for every pipe
    Await,  // it waits for other cores; `signal` indexes Program::leads
  };
  Kind kind = Kind::Issue;
  Pipe pipe = Pipe::S;
  Loss loss = Loss::None;  // the largest, if it has several
  bool is_early = false;   // it needs no issuing: what a load that is fetched ahead amounts to
  std::uint32_t call = 0;  // indexes Program::calls
  std::uint32_t signal = 0;
  std::uint32_t bytes = 0;
  double issue_ns = 0;  // of the scalar unit, before it
  Duration busy;        // until the pipe can start the next
  Duration latency;     // from then until the result is there
  float fixed_ns = 0;   // of `busy`, whatever the size
  float lost_ns = 0;    // of `busy`, to `loss`
};

// The calls of one name from one line of the kernel.
struct CallSite {
  Site site = Site::nowhere();
  const char* name = "";
  Pipe pipe = Pipe::S;
  bool is_guess = false;  // whether its cost rests on no measurement
  bool loads_ub = false;
  std::uint64_t calls = 0;
  std::uint64_t bytes = 0;
  std::uint64_t rows = 0;
  std::uint64_t repeats = 0;
  std::uint64_t small_writes = 0;  // of part of a line, or atomic
};

// What one pipe waits for another by.
struct Signal {
  enum class Kind : std::uint8_t {
    Flag,     // the kernel's SetFlag
    Library,  // a flag inside a high-level call
    Filled,   // a queue's EnQue
    Freed,    // its FreeTensor
    Result,   // the compiler's, before a scalar read of what the vector pipe wrote
    Loaded,   // the compiler's, before a scalar read of a dequeued tile
  };
  Kind kind = Kind::Flag;
  Pipe from = Pipe::S;
  Pipe to = Pipe::S;
  std::int32_t id = 0;           // of a flag
  std::uint32_t buffers = 0;     // of a queue
  std::uint32_t ub_bytes = 0;    // of each, or 0 in another memory
  Site queue = Site::nowhere();  // its InitBuffer
};

// One core's steps in the order of their issue, and the tables that they index.
struct Program {
  std::vector<TimedStep> steps;  // the first ones, if there were too many
  std::vector<CallSite> calls;
  std::vector<Signal> signals;
  std::vector<Times> leads;  // how long after this core's pipes were done the others arrived
};

}  // namespace hostcore::timing
