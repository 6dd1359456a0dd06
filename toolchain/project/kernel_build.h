#pragma once

#include <optional>

#include "compiler/compile.h"
#include "operator/host_operator.h"
#include "project/host_build.h"

namespace hostcore::tools {

// One build of a project's kernel.
struct KernelVariant {
  const Chip* chip = nullptr;
  project::Combination combination;
  std::uint64_t key = 0;
  Macros macros;
  const detail::TilingLayout* saved_layout = nullptr;  // for an operator that registers none
  Words flags;                                         // as `hostcore cc` takes them
};

// Builds an operator's kernel, in place of the vendor's generated wrapper and tiling header.
// Variants that the sources cannot tell apart share one library. Throws InputError.
class KernelBuilder {
 public:
  // It borrows the operator.
  KernelBuilder(const project::HostOperator& op, SourceSet sources);

  const SourceSet& sources() const { return sources_; }
  // Whether each tiling key has a library of its own, as on the device.
  bool is_keyed() const { return is_keyed_; }
  // One that shares no library among keys or types.
  KernelBuilder keyed() const;
  // The keys that the kernel is written for, as far as they can be known.
  std::set<std::uint64_t> keys(const KernelVariant& variant) const;

  // Equal for variants that share a library.
  std::string recipe(const KernelVariant& variant) const;
  // A library for project::load_kernel.
  std::filesystem::path build(const KernelVariant& variant, const Progress& progress) const;
  // The same, but empty if the library was to be shared and the compiler shows that it cannot be.
  std::filesystem::path build_as_planned(const KernelVariant& variant,
                                         const Progress& progress) const;
  // Writes the generated headers into `folder`, and gives a compiler command, without its input,
  // under which an editor sees the kernel as a vector core does.
  Words editor_command(const KernelVariant& variant, const std::filesystem::path& folder) const;

 private:
  class Attempt;

  std::string macro_definitions(const KernelVariant& variant) const;
  std::vector<const detail::TilingLayout*> layouts(const KernelVariant& variant) const;

  const project::HostOperator& op_;
  SourceSet sources_;
  const project::TemplateSpace* template_space_;  // null unless the entry is to be a template
  bool is_keyed_;
  bool uses_types_;
  bool uses_type_codes_;
};

// The C++ that defines hostcore_kernel for an entry, spelled with its template arguments.
std::string kernel_export(const std::string& name, const std::string& callee,
                          std::size_t parameter_count, const std::string& other_members);

}  // namespace hostcore::tools
