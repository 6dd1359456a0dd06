#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

namespace hostcore {

// Rows of `length` bytes that start `pitch` apart. One row has no pitch, and is called dense.
struct Window {
  auto operator<=>(const Window&) const = default;

  bool is_dense() const { return rows == 1; }
  std::uintptr_t end() const { return begin + std::uintptr_t{rows - 1} * pitch + length; }

  std::uintptr_t begin = 0;
  std::uint32_t length = 0;
  std::uint32_t pitch = 0;
  std::uint32_t rows = 1;
};

// Whether they share a byte.
bool meet(const Window& a, const Window& b);

// Whether `whole` has all of its bytes. It may say no if their rows do not line up.
bool lies_in(const Window& part, const Window& whole);

struct Division {
  Window inside;
  std::vector<Window> rest;
};

// Cuts `whole` along the edges of a `knife` that it meets, or gives nothing if their rows do not
// line up. Unless they are equal, neither's rows overlap each other. Pieces that have several rows
// have the pitch of `whole`, or if that is dense, of the knife.
std::optional<Division> divide(const Window& whole, const Window& knife);

}  // namespace hostcore
