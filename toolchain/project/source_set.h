#pragma once

#include <map>
#include <set>

#include "compiler/digest.h"
#include "compiler/process.h"
#include "project/cmake_flags.h"

namespace hostcore::tools {

// Those that -IFOLDER flags name.
Paths given_include_folders(const Words& flags);

// Some sources and the headers of the user's that they name, as they were when read. This decides
// where each header comes from; what a build really read is for the compiler to say. It needs no
// compiler, and does not obey #if.
class SourceSet {
 public:
  // A header is looked for beside its includer, in `folders`, in those of the CMake files, in the
  // repository's include folders, among hostcore's and the system's, and last by `search`.
  SourceSet(Paths sources, Paths folders, HeaderSearch search = {}, CmakeFlags cmake = {});

  const Paths& sources() const { return sources_; }
  const std::map<std::filesystem::path, std::string>& texts() const { return texts_; }
  bool mentions(std::string_view text) const;
  const HeaderSearch& search() const { return search_; }

  // The repository's other sources of this side, the nearest first.
  Paths sources_nearby();
  void add_source(const std::filesystem::path& file) { read(sources_.emplace_back(file)); }
  const CmakeFlags& cmake() const { return cmake_; }

  // The CMake files' flags, and those that find the headers, which need files that this writes
  // under `scratch`. A lenient build gets hostcore's API in place of any header that is missing.
  Words include_flags(const std::filesystem::path& scratch, bool is_lenient = false) const;
  // A line on missing headers, for under a compiler's error; empty if there are none.
  std::string note_on_missing_headers(std::string_view output) const;

  void add_to(Digest& digest) const;
  // Throws InputError if a file has changed since it was read.
  void require_unchanged() const;

 private:
  void read(const std::filesystem::path& file);
  void follow(const std::filesystem::path& includer, const std::string& name, bool is_quoted);

  Paths sources_;
  Paths folders_;
  HeaderSearch search_;
  CmakeFlags cmake_;
  std::map<std::filesystem::path, std::string> texts_;
  std::map<std::string, std::filesystem::path> found_;  // by the name that includes it
  std::set<std::string> missing_;
};

}  // namespace hostcore::tools
