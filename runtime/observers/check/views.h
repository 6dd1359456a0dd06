#pragma once

#include "observers/check/interval_map.h"
#include "observers/check/step.h"

namespace hostcore::check {

// Tensors on one core that share a buffer: those from GetWithOffset, and those laid by hand. Each
// is known by where it ends.
//
// Kernels often pass a view's end on purpose, to treat neighbours as one. So it is a mistake only
// when that overwrites what another view has written and not yet read, and that view then reads it.
class Views {
 public:
  void after(const Step& step, const Footprint& footprint);

 private:
  struct Unread {
    std::uint64_t view_end;
    CallId call;
    bool is_constant;

    bool operator==(const Unread&) const = default;
  };
  struct Lost {
    Unread data;
    CallId overwritten_by;
    bool had_left_its_view;  // so the data was where it should not be

    bool operator==(const Lost&) const = default;
  };

  void read(const Step& step, const Piece& piece, std::uint64_t view_end);
  void write(const Step& step, const Piece& piece, const Unread& data);

  IntervalMap<Unread> unread_;
  IntervalMap<Lost> lost_;
};

}  // namespace hostcore::check
