#include "machine/window.h"

#include <algorithm>

namespace hostcore {
namespace {

// The same bytes, as rows that are `pitch` apart.
std::optional<Window> with_pitch(const Window& window, std::uint32_t pitch) {
  if (!window.is_dense()) return window.pitch == pitch ? std::optional(window) : std::nullopt;
  if (window.length <= pitch) return Window{window.begin, window.length, pitch, 1};
  if (window.length % pitch != 0) return std::nullopt;
  return Window{window.begin, pitch, pitch, window.length / pitch};
}

}  // namespace

bool meet(const Window& a, const Window& b) {
  if (a.begin >= b.end() || b.begin >= a.end()) return false;
  if (b.pitch <= b.length && a.pitch <= a.length) return true;
  for (std::uintptr_t row = 0; row < a.rows; ++row) {
    const std::uintptr_t begin = a.begin + row * a.pitch;
    // The first of b's rows that ends after this one begins.
    const std::uintptr_t first_end = b.begin + b.length;
    const std::uintptr_t other = begin < first_end ? 0
                                 : b.pitch == 0    ? b.rows
                                                   : (begin - first_end) / b.pitch + 1;
    if (other < b.rows && b.begin + other * b.pitch < begin + a.length) return true;
  }
  return false;
}

std::optional<Division> divide(const Window& whole, const Window& knife) {
  if (whole == knife ||
      (knife.is_dense() && knife.begin <= whole.begin && whole.end() <= knife.end()))
    return Division{whole};
  // Two dense ones are parts of one long row.
  const std::uint32_t pitch = !whole.is_dense()   ? whole.pitch
                              : !knife.is_dense() ? knife.pitch
                                                  : 2 * (whole.length + knife.length);
  const std::optional<Window> ours = with_pitch(whole, pitch);
  const std::optional<Window> theirs = with_pitch(knife, pitch);
  if (!ours || !theirs) return std::nullopt;

  // The knife's corner in our rows and columns, such that no row of either wraps into the next.
  const std::int64_t width = pitch;
  const auto distance = static_cast<std::int64_t>(knife.begin - whole.begin);
  std::int64_t column = (distance % width + width) % width;
  if (column + theirs->length > width) {
    if (ours->length > column) return std::nullopt;
    column -= width;
  }
  const std::int64_t row = (distance - column) / width;
  const auto top = std::max<std::int64_t>(row, 0);
  const auto bottom = std::min<std::int64_t>(row + theirs->rows, ours->rows);
  const auto left = std::max<std::int64_t>(column, 0);
  const auto right = std::min<std::int64_t>(column + theirs->length, ours->length);

  const auto piece = [&](std::int64_t first_row, std::int64_t end_row, std::int64_t first_column,
                         std::int64_t end_column) {
    const auto rows = static_cast<std::uint32_t>(end_row - first_row);
    return Window{whole.begin + first_row * width + first_column,
                  static_cast<std::uint32_t>(end_column - first_column), rows > 1 ? pitch : 0,
                  rows};
  };
  Division division{piece(top, bottom, left, right)};
  for (Window rows : {piece(0, top, 0, ours->length), piece(bottom, ours->rows, 0, ours->length)}) {
    if (rows.rows == 0) continue;
    if (whole.is_dense()) rows = {rows.begin, rows.length * rows.rows};
    division.rest.push_back(rows);
  }
  for (const Window& side :
       {piece(top, bottom, 0, left), piece(top, bottom, right, ours->length)}) {
    if (side.length != 0) division.rest.push_back(side);
  }
  return division;
}

bool lies_in(const Window& part, const Window& whole) {
  if (!meet(part, whole)) return false;
  const std::optional<Division> division = divide(part, whole);
  return division && division->rest.empty();
}

}  // namespace hostcore
