#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "hostcore/elementwise_tiling.h"

namespace hostcore {

// The winner that `hostcore tune --save` wrote:
//
//   const hostcore::Tuning tuning = hostcore::load_tuning("add.json");
//   hostcore::add(x, y, z, count, tuning.choice);
struct Tuning {
  std::string op;
  std::string tuned_for;            // "npu" or "cpu"
  std::vector<std::string> inputs;  // that it was tuned on: "float16 (8, 2048)"
  TilingChoice choice;              // with the chip
  // Matmul's tile sizes, or fields of a project's tiling struct.
  std::map<std::string, std::int64_t> fields;
  std::map<std::string, std::string> macros;
  std::optional<std::uint64_t> tiling_key;
  std::map<std::string, double> real_fields;  // those that are not whole numbers
};

// Throws InputError, naming the file and what is wrong with it.
HOSTCORE_API Tuning load_tuning(const std::string& path);

// The text of such a file.
HOSTCORE_API std::string to_json(const Tuning& tuning);

}  // namespace hostcore
