#pragma once

#include <string_view>
#include <vector>

#include "compiler/tokens.h"

// Which parts of a preprocessed source are the device's. The qualifiers expand to these marks, as
// ascendc_api/qualifiers.h says, and the marks are blanked before the compiler sees them.
namespace hostcore::tools {

inline constexpr std::string_view kEntryMark = "__hostcore_entry__";    // __global__
inline constexpr std::string_view kDeviceMark = "__hostcore_device__";  // __aicore__
inline constexpr std::string_view kHostMark = "__hostcore_host__";      // __host__
inline constexpr std::string_view kMixMark = "__hostcore_mix__";        // takes (cubes, vectors)
inline constexpr std::string_view kUbMark = "__hostcore_ub__";          // __ubuf__, on the 950
inline constexpr std::string_view kBoundMark = "__hostcore_bound__";    // takes (threads)

// A function that is declared or defined as an entry or with __aicore__.
struct DeviceFunction {
  Tokens::Index begin = 0;
  Tokens::Index head_end = 0;              // the opening brace, or the semicolon
  Tokens::Index body_end = Tokens::kNone;  // the closing brace
  bool is_entry = false;
  bool is_also_for_host = false;
};

// In order. A lambda or a local class counts as part of the function around it.
std::vector<DeviceFunction> find_device_functions(const Tokens& tokens);

// The first token of the declaration that `inside` is part of.
Tokens::Index start_of_declaration(const Tokens& tokens, Tokens::Index inside);

// Whether [aicore] or [host, aicore], the older spellings, start here.
bool is_aicore_attribute(const Tokens& tokens, Tokens::Index index);

// Whether the two differ anywhere but in the bodies of device functions.
bool differ_in_host_code(const Tokens& first, const Tokens& second);

}  // namespace hostcore::tools
