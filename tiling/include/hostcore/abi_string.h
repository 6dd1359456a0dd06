#pragma once

#include <string>

// Projects build host code with either of libstdc++'s two string layouts, even within one program.
// So a string that is a member of anything in our headers is an AbiString, which always has the
// layout of the newer std::string. Headers may count on c_str(), size() and comparison.

#if !defined(_GLIBCXX_USE_CXX11_ABI) || _GLIBCXX_USE_CXX11_ABI

namespace hostcore {
using AbiString = std::string;
}

#else

#include <ext/vstring.h>

namespace hostcore {

// libstdc++ offers that layout under this name whichever ABI is chosen.
class AbiString : public __gnu_cxx::__sso_string {
 public:
  AbiString(const char* text = "") : __gnu_cxx::__sso_string(text) {}
  AbiString(const char* text, std::size_t length) : __gnu_cxx::__sso_string(text, length) {}
  AbiString(const std::string& text) : AbiString(text.data(), text.size()) {}
};

}  // namespace hostcore

#endif
