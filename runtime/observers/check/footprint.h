#pragma once

#include <array>
#include <string>
#include <vector>

#include "machine/plan.h"

namespace hostcore::check {

// Puts all of a core's local memories in one address space. GM addresses are the host's.
constexpr std::uint64_t key_of(Memory memory, std::uint64_t address) {
  return memory == Memory::GM ? address : static_cast<std::uint64_t>(memory) << 32 | address;
}

// Consecutive bytes of one buffer, by key_of.
struct Piece {
  Piece(std::uint64_t from, std::uint64_t to, const Buffer* in_buffer, const GmRange* in_range)
      : begin(from), end(to), buffer(in_buffer), range(in_range) {}

  std::uint64_t begin;
  std::uint64_t end;
  const Buffer* buffer;
  const GmRange* range;  // null in local memory

  bool in_gm() const { return range != nullptr; }
  // Without what lies in the padding; `begin` may then pass `end`.
  Piece inside() const {
    return {begin, in_gm() && range->end < end ? range->end : end, buffer, range};
  }
};

// "bytes [0, 64) of z", for a part of the piece.
std::string describe(const Piece& piece, std::uint64_t begin, std::uint64_t end);

// All that one instruction read and wrote, in as few pieces as cover exactly those bytes.
class Footprint final : Tracer {
 public:
  void take(const AccessPlan& plan);

  std::vector<Piece> reads;
  std::vector<Piece> writes;
  std::uint64_t bytes_written = 0;  // counting each time that a byte was
  bool touches_gm = false;
  bool touches_freed = false;  // a queue's buffer that nobody holds
  bool touches_plain = false;  // a buffer that is no queue's
  bool accumulates = false;
  bool leaves_unspecified = false;

 private:
  // An instruction walks each operand in order, so a piece often continues that operand's last.
  static constexpr std::size_t kStreams = 4;

  void take_operands(const AccessPlan& plan);
  void note_place(const Buffer* buffer, const GmRange* range);
  void write(Flow flow, const Extent& dst, std::initializer_list<Extent> sources) override;
  void use(const Extent& source) override { touch(source); }
  void touch(const Extent& source) override;

  std::array<std::size_t, kStreams> last_read_{};
  std::size_t last_write_ = 0;
};

}  // namespace hostcore::check
