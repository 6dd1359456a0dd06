#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "compiler/process.h"
#include "project/digest.h"

namespace hostcore::tools {

using Paths = std::vector<std::filesystem::path>;

// Some sources and every header of the user's that they may include, as they were when read.
// Finding them needs no compiler, so a cached build is recognised in a few milliseconds. #if is not
// obeyed.
class SourceSet {
 public:
  // A header is looked for beside its includer, in `folders`, and then among `other_files`.
  SourceSet(Paths sources, Paths folders, const Paths& other_files);

  const Paths& sources() const { return sources_; }
  const std::map<std::filesystem::path, std::string>& texts() const { return texts_; }
  bool mentions(std::string_view text) const;

  // The flags that find the headers. Those that exist nowhere are written under `scratch`, to
  // include `substitute`: toolkit releases spread one API over many names.
  Words include_flags(const ScratchFolder& scratch, std::string_view substitute) const;
  // A line on those headers, for under a compiler's error; empty if there are none.
  std::string note_on_substitutes() const;

  void add_to(Digest& digest) const;
  // Throws InputError if a file has changed since it was read.
  void require_unchanged() const;

 private:
  void read(const std::filesystem::path& file, const Paths& other_files);
  void follow(const std::filesystem::path& includer, const std::string& name, bool is_quoted,
              const Paths& other_files);

  Paths sources_;
  Paths folders_;
  std::set<std::filesystem::path> angle_folders_;  // those of them that an #include <> needs
  std::map<std::filesystem::path, std::string> texts_;
  std::set<std::string> missing_;
};

}  // namespace hostcore::tools
