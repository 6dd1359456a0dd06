#pragma once

#include <string>
#include <vector>

#include "operator/call.h"

namespace hostcore::project {

// What a tiling function decided.
struct Tiled {
  std::uint32_t block_dim = 1;
  std::uint64_t key = 0;
  std::uint64_t workspace_bytes = 0;  // the system's part included
  std::vector<std::uint8_t> bytes;
  const detail::TilingLayout* layout = nullptr;  // of `bytes`, if known
  bool zeroes_outputs = false;
  bool is_capture = false;   // the bytes are all there is, so a kernel may not read past them
  bool has_no_work = false;  // every output is empty, and the kernel is not run
};

// One operator of a built op_host, which stays loaded for the life of the process. The order of use
// is resolve, tile, and then launch_kernel. All throw InputError, and are safe from several
// threads.
class HostOperator {
 public:
  // With an empty `type`, the library's only operator.
  HostOperator(const std::string& library, const std::string& type);

  const Definition& definition() const { return definition_; }
  const Package& package() const { return *package_; }

  std::vector<Combination> combinations(const Chip& chip) const;
  // Whether AddConfig names a chip of this architecture, or none at all.
  bool is_meant_for(const Chip& chip) const;
  // A setting of ExtendCfgInfo, or nothing.
  std::string setting(const Chip& chip, const std::string& key) const;
  // The input that output `index` overwrites, because it has the same name.
  std::optional<std::size_t> overwritten_input(std::size_t index) const;

  // Picks the combination, and fills in the outputs' types and shapes that the call left open.
  void resolve(OperatorCall& call) const;
  // May add to the call's warnings.
  Tiled tile(OperatorCall& call) const;

  // The struct that REGISTER_TILING_DATA_CLASS gives for the key, or null.
  const detail::TilingLayout* registered_layout(std::optional<std::uint64_t> key) const;

 private:
  void choose_combination(OperatorCall& call) const;
  void infer_shapes(OperatorCall& call) const;

  const Package* package_;
  Definition definition_;
};

// The address of an exported name. Throws InputError. The library is never unloaded.
void* load_symbol(const std::string& library, const char* name);

}  // namespace hostcore::project
