#include "machine/chain.h"

#include "machine/planner.h"

namespace hostcore {

void Chain::reset(std::string_view kernel, bool is_same_launch) {
  kernel_ = kernel;
  if (planner_ == nullptr) return;
  if (planner_->is_full()) {
    planner_ = nullptr;
    recent_ = {};
    state_ = nullptr;
  } else if (!is_same_launch) {
    state_ = planner_->first_state();
  } else if (!is_empty()) {
    apply(Access::Clear, 0, 0);
  }
  is_empty_ = true;
}

void Chain::run_passes(const Move& move, std::uint8_t* outlet) {
  for (const Pass& pass : move.passes) runner_.run(pass, words_.data(), outlet);
}

const Move& Chain::remember(const Move& move) {
  if (words_.size() < move.word_count) words_.resize(move.word_count);
  std::array<const Move*, 2>& pair = recent_[place_of(move.event)];
  pair = {&move, pair[0]};
  return move;
}

bool Chain::add(const ChainEvent& event, const DeferredCall& call, const Given& given) {
  if (planner_ == nullptr) {
    planner_ = Planner::current();
    state_ = planner_->first_state();
  }
  const Move* move = expected<true>(event);
  if (move == nullptr) {
    move = planner_->move_for({*state_, event, kernel_, fused_.isa()}, call);
    if (move == nullptr) {
      store_all();
      return false;
    }
    remember(*move);
  }
  join(*move, given);
  return true;
}

const Move& Chain::apply(Access access, std::uint64_t begin, std::uint64_t bytes, Outlet outlet) {
  const ChainEvent event{{0, begin, bytes, static_cast<std::uint64_t>(access),
                          static_cast<std::uint64_t>(outlet.ending)}};
  const Move* move = expected(event);
  if (move == nullptr) [[unlikely]] {
    move = planner_->move_for({*state_, event, kernel_, fused_.isa()}, access,
                              {begin, static_cast<std::uint32_t>(bytes)}, outlet.ending);
    // With nothing owed, any access may go ahead and nothing is sent.
    if (move == nullptr) return apply(Access::StoreAll, 0, 0);
    remember(*move);
  }
  follow(*move, outlet.to);
  return *move;
}

void Chain::before_gm_write(const std::uint8_t* start, std::uint64_t bytes) {
  if (is_empty()) return;
  const auto begin = reinterpret_cast<std::uintptr_t>(start);
  for (const auto& [word, view] : state_->views) {
    if (begin < view.end + words_[word] && view.begin + words_[word] < begin + bytes)
      return store_all();
  }
}

}  // namespace hostcore
