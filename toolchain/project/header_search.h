#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "hostcore/chip.h"

namespace hostcore::tools {

using Paths = std::vector<std::filesystem::path>;

// The sources and headers under a folder, in order, without what builds leave behind. Nothing if it
// has over kMostProjectFiles entries.
inline constexpr std::size_t kMostProjectFiles = 100'000;
std::optional<Paths> list_sources(const std::filesystem::path& root);
bool is_source(const std::filesystem::path& file);

// A folder such as op_kernel/arch35 holds one kind of chip's version of an operator.
enum class ChipFolder : std::uint8_t { None, Own, Another };
ChipFolder chip_folder_of(const std::filesystem::path& file, const Chip& chip);
// Such a folder, or a name such as x_tiling_arch35.cpp, says so.
bool is_for_another_chip(const std::filesystem::path& file, const Chip& chip);

// Finds the headers that an operator's own build would have put on its include path. hostcore does
// not run that build, so it goes by how repositories of operators are laid out.
class HeaderSearch {
 public:
  HeaderSearch() = default;
  // `home` holds the operator's op_host and op_kernel. `files` are those of the folder that the
  // user named.
  HeaderSearch(const std::filesystem::path& home, Paths files, const Chip& chip,
               bool is_for_kernel);

  bool is_for_kernel() const { return is_for_kernel_; }
  const Chip& chip() const { return *chip_; }
  // The include/ folders from `home` up to the repository's root.
  const Paths& include_folders() const { return include_folders_; }

  // For a header that is in none of those: the likeliest file of that name in the project, in the
  // operators beside it, or in the repository's shared folders. Empty if there is none.
  std::filesystem::path find(const std::filesystem::path& includer, const std::string& name);
  // A last resort: the header of that name anywhere in the repository, if all such are alike.
  std::filesystem::path find_anywhere(const std::string& name);
  // The one in a shared common/op_kernel or common/op_host, which hides the toolkit's of that name.
  std::filesystem::path find_in_common(const std::string& name) const;
  // The side's sources in all those places and in `folders`, the nearest first. Tests are left out.
  Paths sources_nearby(const Paths& folders);
  // The CMake files of the side's folder, and of `home` and each folder above it.
  Paths cmake_files() const;
  // The CMakeLists.txt that a build goes through, from the root down to both sides and `folder`.
  Paths cmake_lists(const std::filesystem::path& folder) const;
  bool is_in_repository(const std::filesystem::path& path) const;

 private:
  std::filesystem::path best_of(const Paths& files, const std::filesystem::path& includer,
                                const std::string& name) const;
  bool is_other_sides(const std::filesystem::path& file) const;
  const char* side_folder() const { return is_for_kernel_ ? "op_kernel" : "op_host"; }
  const Paths& neighbours();

  Paths ancestors_;  // from `home` up
  Paths include_folders_;
  Paths files_;
  std::optional<Paths> neighbours_;  // listed only if they are needed
  std::optional<Paths> repository_;  // likewise
  const Chip* chip_ = &default_chip();
  bool is_for_kernel_ = true;
};

}  // namespace hostcore::tools
