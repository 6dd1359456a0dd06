#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compare/tally.h"
#include "operators/operator.h"

// From an element of an output to the core, tile and source line that wrote it.
namespace hostcore::tools {

// An operator's run under the checker, with its stores recorded.
struct Rerun {
  std::vector<Tensor> inputs;
  Tensor output;
  LaunchResult result;
};

// Runs on problem.values, and keeps output number `output`. Throws InputError.
Rerun rerun_operator(const Operator& op, const Problem& problem, const Plan& plan,
                     std::size_t output = 0, RunOptions options = {});

// What one store instruction of one core left in the output.
struct Tile {
  std::int32_t core = 0;
  bool on_cube_core = false;
  std::uint32_t number = 0;  // among that core's stores to this output
  std::string file;
  std::uint32_t line = 0;
  std::uint64_t first_element = 0;
  std::uint64_t elements = 0;  // a strided store's are not consecutive
  bool is_tail = false;        // the last of several on its core, or shorter than the others
  std::uint64_t wrong = 0;
  std::uint64_t gross = 0;  // wrong by more than noise

  bool shares_core_with(const Tile& other) const {
    return core == other.core && on_cube_core == other.on_cube_core;
  }
};

// "core 3", or "cube core 3".
std::string core_name(const Tile& tile);

// Divides an output among the stores that wrote it in a rerun, and counts the wrong elements that
// each of them holds.
class Trace {
 public:
  explicit Trace(const Rerun& rerun);

  // Null for an element that the rerun did not write.
  const Tile* tile_of(std::uint64_t element) const;
  void count_wrong(std::uint64_t element, Symptom symptom);

  std::vector<Tile> tiles;  // by core, then by number
  std::uint64_t wrong_unwritten = 0;
  std::uint64_t gross_unwritten = 0;
  // The kernel stopped at a fault or stored through raw pointers, so "unwritten" proves nothing.
  bool is_incomplete = false;

 private:
  struct Stretch {
    std::uint64_t first;
    std::uint64_t end;
    std::size_t tile;
  };

  void mark_tails();
  const Stretch* stretch_of(std::uint64_t element) const;

  std::vector<Stretch> stretches_;  // in order
};

// The tiles of one core, added up.
struct CoreSummary {
  std::string name;
  std::span<const Tile> tiles;
  std::uint64_t elements = 0;
  std::uint64_t wrong = 0;
  std::uint64_t gross = 0;
};

std::vector<CoreSummary> summarize_cores(const Trace& trace);

}  // namespace hostcore::tools
