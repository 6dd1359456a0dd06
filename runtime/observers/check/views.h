#pragma once

#include "observers/check/interval_map.h"
#include "observers/check/step.h"

namespace hostcore::check {

// Tensors on one core that share a buffer: those from GetWithOffset, and those laid by hand. Each
// is known by where it ends.
//
// Kernels often pass a view's end on purpose, to treat neighbours as one. So it is a mistake only
// when that overwrites what another view has written and not yet read, and that view then reads it.
// Slices all end alike, so one is known by where it starts; and a tensor from before a Reset, by
// its buffer.
class ViewWatch {
 public:
  void after(const Step& step, const Footprint& footprint);

 private:
  struct View {
    const Buffer* buffer;
    std::uint64_t begin;
    std::uint64_t end;

    bool operator==(const View&) const = default;
  };
  struct Unread {
    View view;
    CallId call;
    bool is_constant;

    bool operator==(const Unread&) const = default;
  };
  enum class Loss : std::uint8_t {
    Overrun,      // the overwriter left its view, or the two views overlap
    Strayed,      // the data had left its own, and was where it should not be
    Head,         // of data whose rest is still there
    OtherBuffer,  // the overwriter's buffer lies over the data's
  };
  struct Lost {
    Unread data;
    CallId overwritten_by;
    std::uint64_t overwriters_end;
    Loss how;

    bool operator==(const Lost&) const = default;
  };

  void read(const Step& step, const Piece& piece, const View& view);
  static View view_of(const Operand& operand);
  static void report(const Step& step, const Piece& part, const Lost& lost);
  void write(const Step& step, const Piece& piece, const Unread& data);

  IntervalMap<Unread> unread_;
  IntervalMap<Lost> lost_;
};

}  // namespace hostcore::check
