#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

// Where builds keep what later ones can use. The files of one entry begin with the same digest.
namespace hostcore::tools {

// HOSTCORE_CACHE, or else hostcore/ in XDG_CACHE_HOME or ~/.cache. Throws InputError.
std::filesystem::path cache_folder();

// HOSTCORE_CACHE_MB, in bytes. Throws InputError.
std::uint64_t cache_limit();

// Removes the entries that were used least lately, until the rest take at most `limit` bytes. Those
// of the last ten minutes stay, since a command may be about to load or copy them.
void trim_cache(const std::filesystem::path& folder, std::uint64_t limit);

// Size and times, which change whenever the file is written. Empty if there is no such file.
std::string stamp_of(const std::filesystem::path& file);
// The same for a path, or a name in PATH.
std::string stamp_of_program(const std::string& program);

}  // namespace hostcore::tools
