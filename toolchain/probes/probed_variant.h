#pragma once

#include <string>
#include <string_view>
#include <vector>

// A kernel's own code is plain C++, which no API call shows. So each kernel is built twice into one
// object: as written, and as a probed variant that tells the library of every load, store, branch
// and integer operation. An entry goes to the variant only when the launch has observers.
//
// The variant is made from clang's unoptimised output, so it is the same whatever the flags. The
// kernel's own functions are copied and not optimised, which is quick to compile; the API's
// functions are shared with the plain code. runtime/observers/probes is the other half.
namespace hostcore::tools {

// In the name of every symbol, and so of every section, that the variant adds to the code.
inline constexpr std::string_view kProbedMark = ".probed";
// Before an entry's symbol, it names a constant that is there if the entry is confined.
inline constexpr std::string_view kConfinedMark = "hostcore.confined.";

// `code` is textual LLVM IR with value names and line numbers, and `files` are its sources as the
// preprocessor spelt them.
std::string add_probed_variant(std::string_view code, const std::vector<std::string>& files);

}  // namespace hostcore::tools
