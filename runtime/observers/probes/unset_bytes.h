#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace hostcore::probes {

// Tells which bytes of the objects and arrays on a core's stack nothing has set. They start as a
// pattern, so whatever overwrites or copies them does the right thing, with or without probes.
//
// A byte or two could match by chance, so the pattern counts only by whole words. A word that is
// set in part is remembered instead, for as long as it keeps its value.
class UnsetBytes {
 public:
  static void fill(std::uintptr_t address, std::uint64_t bytes) {
    constexpr std::uint64_t kMostBytes = 64 << 10;
    auto* byte = reinterpret_cast<std::uint8_t*>(address);
    for (std::uint64_t i = 0; i < std::min(bytes, kMostBytes); ++i)
      byte[i] = pattern_at(address + i);
  }

  // False if `cover` is, and `is_short` if before_store does nothing. Both are quicker.
  static bool may_cover(std::uintptr_t address, std::uint64_t bytes) {
    return is_short(bytes) || word_at(address) == kPattern;
  }
  static bool is_short(std::uint64_t bytes) { return bytes < 4; }

  bool cover(std::uintptr_t address, std::uint64_t bytes, bool is_bool) const {
    if (is_bool) return *reinterpret_cast<const std::uint8_t*>(address) == pattern_at(address);
    if (!is_part_of_word(address, bytes))
      return word_at(address) == kPattern && word_at(address + bytes - 1) == kPattern;
    return (unset_in_word(address) & bits_of(address, bytes)) == bits_of(address, bytes);
  }

  void before_store(std::uintptr_t address, std::uint64_t bytes, const void* value) {
    if (!is_part_of_word(address, bytes)) return;
    const std::uint32_t unset = unset_in_word(address);
    if (unset == 0) return;
    Part& part = parts_[slot_of(address)];
    part = {address / 4, word_at(address), unset & ~bits_of(address, bytes)};
    std::memcpy(reinterpret_cast<std::uint8_t*>(&part.value) + address % 4, value, bytes);
  }

 private:
  struct Part {
    std::uintptr_t word_number = 0;
    std::uint32_t value = 0;
    std::uint32_t unset = 0;  // a bit for each byte
  };

  static constexpr std::uint32_t kPattern = 0xA7C5B3E9;
  static constexpr std::size_t kParts = 64;

  static std::uint8_t pattern_at(std::uintptr_t address) {
    return kPattern >> address % 4 * 8 & 0xFF;
  }
  static std::size_t slot_of(std::uintptr_t address) { return address / 4 % kParts; }
  static bool is_part_of_word(std::uintptr_t address, std::uint64_t bytes) {
    return is_short(bytes) && address % 4 + bytes <= 4;
  }
  static std::uint32_t bits_of(std::uintptr_t address, std::uint64_t bytes) {
    return ((1U << bytes) - 1) << address % 4;
  }
  static std::uint32_t word_at(std::uintptr_t address) {
    std::uint32_t word = 0;
    std::memcpy(&word, reinterpret_cast<const void*>(address / 4 * 4), sizeof word);
    return word;
  }

  std::uint32_t unset_in_word(std::uintptr_t address) const {
    const std::uint32_t word = word_at(address);
    const Part& part = parts_[slot_of(address)];
    if (part.word_number == address / 4 && part.value == word) return part.unset;
    return word == kPattern ? 0b1111 : 0;
  }

  std::array<Part, kParts> parts_;
};

}  // namespace hostcore::probes
