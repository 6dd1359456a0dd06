#include "machine/chain.h"

#include "machine/planner.h"

namespace hostcore {

Chain::Chain(Lookahead& lookahead, FusedLoop& fused)
    : fused_(fused), planner_(std::make_unique<Planner>()), runner_(lookahead, fused) {
  state_ = planner_->first_state();
}

Chain::~Chain() = default;

void Chain::reset(std::string_view kernel, bool is_same_launch) {
  kernel_ = kernel;
  if (!is_same_launch || planner_->is_full()) {
    planner_->forget_if_full();
    state_ = planner_->first_state();
    is_empty_ = true;
  } else if (!is_empty()) {
    apply(Kind::Clear, nullptr, 0);
  }
}

bool Chain::add(const DeferredCall& call, const Given& given) {
  if (add_again(call, given)) return true;
  const Event event = event_of(call);
  if (!planner_->recall(*state_, event)) {
    if (!planner_->may_plan(kernel_)) {
      store_all();
      return false;
    }
    planner_->plan_call(*state_, event, call, fused_.isa());
  }
  return add_again(call, given);
}

const Chain::Move& Chain::apply(Kind kind, const std::uint8_t* start, std::uint64_t bytes,
                                Outlet outlet) {
  const Window window{reinterpret_cast<std::uintptr_t>(start), static_cast<std::uint32_t>(bytes)};
  const Event event{{0, window.begin, bytes, static_cast<std::uint64_t>(kind),
                     static_cast<std::uint64_t>(outlet.ending)}};
  Move* move = state_->latest[0];
  if (!(move->event == event) && !((move = state_->latest[1])->event == event)) [[unlikely]] {
    if (!planner_->recall(*state_, event)) {
      // With nothing owed, any access may go ahead and nothing is sent.
      if (kind < Kind::StoreAll && !planner_->may_plan(kernel_))
        return apply(Kind::StoreAll, nullptr, 0);
      planner_->plan_access(*state_, event, kind, window, outlet.ending, fused_.isa());
    }
    move = state_->latest[0];
  }
  follow(*move, outlet.to);
  return *move;
}

void Chain::before_gm_write(const std::uint8_t* start, std::uint64_t bytes) {
  const auto begin = reinterpret_cast<std::uintptr_t>(start);
  for (const Shifted& view : state_->views) {
    if (begin < view.bytes.end + *view.shift && view.bytes.begin + *view.shift < begin + bytes)
      return store_all();
  }
}

Chain::Narrow Chain::widened_from(const std::uint8_t* start, std::uint64_t bytes) {
  if (!meets(state_->owed, start, bytes)) return {};
  const Move& move = apply(Kind::Widening, start, bytes);
  if (move.narrow.shift == nullptr) return {};
  return {reinterpret_cast<const std::uint8_t*>(move.narrow.bytes.begin + *move.narrow.shift),
          move.narrow_type};
}

}  // namespace hostcore
