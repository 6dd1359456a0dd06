#pragma once

#include <string>
#include <string_view>

namespace hostcore::tools {

// 128-bit FNV-1a over a sequence of texts. It tells contents apart; it does not resist forgery.
class Digest {
 public:
  static constexpr std::size_t kDigits = 32;  // of hex()

  Digest& add(std::string_view text) {
    constexpr Bits kPrime = (Bits{1} << 88) + 0x13B;
    for (const unsigned char byte : text) state_ = (state_ ^ byte) * kPrime;
    state_ = (state_ ^ (0x100 + text.size())) * kPrime;
    return *this;
  }

  std::string hex() const {
    std::string digits;
    for (int shift = 124; shift >= 0; shift -= 4)
      digits += "0123456789abcdef"[static_cast<int>(state_ >> shift) & 15];
    return digits;
  }

 private:
  __extension__ using Bits = unsigned __int128;
  Bits state_ = Bits{0x6C62272E07BB0142} << 64 | 0x62B821756295C58D;
};

}  // namespace hostcore::tools
