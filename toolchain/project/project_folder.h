#pragma once

#include "project/source_set.h"

namespace hostcore::tools {

// Finds an operator's sources in a folder. They are told apart by what they hold, so op_host and
// op_kernel may be at any depth, or absent. Throws InputError.
class ProjectFolder {
 public:
  // "FOLDER", or "FOLDER:Operator". The -I flags among `flags` are searched for headers.
  explicit ProjectFolder(const std::string& name, const Words& flags = {});

  // The one that was named, or else all that an OP_ADD registers. One empty name if a macro hides
  // it.
  const std::vector<std::string>& operators() const { return operators_; }
  const std::filesystem::path& root() const { return root_; }

  // `wanted`, unless only another chip's folder defines the operator; then such a chip.
  const Chip& chip_with(const std::string& op, const Chip& wanted) const;

  // A chip's own folder, such as arch35, replaces its parent's files. The others are left out.
  SourceSet host_sources(const std::string& op, const Chip& chip) const;
  // `stem` is the kernel file's name if the OpDef gives one.
  SourceSet kernel_sources(const std::string& op, const std::string& stem, const Chip& chip) const;

 private:
  struct Source {
    std::filesystem::path path;
    std::string text;
    std::vector<std::string> defines;     // the operators of its OP_ADDs
    std::vector<std::string> implements;  // and of its IMPL_OPs
  };

  static Source read_source(const std::filesystem::path& file);
  std::filesystem::path host_folder(const std::string& op) const;
  bool is_included(const Source& source) const;
  bool is_replaced(const Source& source, const std::string& op, const Chip& chip) const;

  std::filesystem::path root_;
  Paths given_folders_;
  Paths files_;
  std::vector<Source> sources_;
  std::vector<std::string> operators_;
};

// Whether a file or an entry is named after the operator: AddCustom, add_custom.
bool is_named_after(std::string_view name, std::string_view op);

}  // namespace hostcore::tools
