#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace hostcore::tools {

// The linker keeps one copy of each inline function, so two kernels that both have a class
// KernelAdd would silently share one Process(). This makes an object file use its own inline
// functions, constants and virtual tables, by renaming them with `tag`. The old names stay as
// aliases, for other files that count on a template's instance here. Writable variables are still
// shared.
//
// The functions in `private_names` are renamed too, and keep no alias. A file that is not a 64-bit
// ELF object, such as LTO bitcode, is left alone.
void isolate_object(const std::filesystem::path& object, const std::string& tag,
                    const std::vector<std::string>& private_names = {});

}  // namespace hostcore::tools
