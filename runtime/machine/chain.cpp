#include "machine/chain.h"

#include "machine/planner.h"

namespace hostcore {
namespace {

Chain::Event event_of(Chain::Kind kind, const std::uint8_t* start, std::uint64_t bytes,
                      simd::Ending ending) {
  return {{0, reinterpret_cast<std::uintptr_t>(start), bytes, static_cast<std::uint64_t>(kind),
           static_cast<std::uint64_t>(ending)}};
}

}  // namespace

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

void Chain::run_passes(Move& move, std::uint8_t* outlet) {
  for (Pass& pass : move.passes) runner_.run(pass, outlet);
}

bool Chain::add(const Event& event, const DeferredCall& call, const Given& given) {
  Move* move = planner_->recall(*state_, event);
  if (move == nullptr && !planner_->may_plan(kernel_)) {
    store_all();
    return false;
  }
  join(move != nullptr ? *move : planner_->plan_call(*state_, event, call, fused_.isa()), given);
  return true;
}

Chain::Move& Chain::find_move(const Event& event, Kind kind, simd::Ending ending) {
  if (Move* move = planner_->recall(*state_, event)) return *move;
  // With nothing owed, any access may go ahead and nothing is sent.
  if (kind < Kind::StoreAll && !planner_->may_plan(kernel_))
    return find_move(event_of(Kind::StoreAll, nullptr, 0, simd::Ending::None), Kind::StoreAll,
                     ending);
  const Window window{event.words[1], static_cast<std::uint32_t>(event.words[2])};
  return planner_->plan_access(*state_, event, kind, window, ending, fused_.isa());
}

const Chain::Move& Chain::apply(Kind kind, const std::uint8_t* start, std::uint64_t bytes,
                                Outlet outlet) {
  Move* move = expected(event_of(kind, start, bytes, outlet.ending));
  if (move == nullptr) [[unlikely]]
    move = &find_move(event_of(kind, start, bytes, outlet.ending), kind, outlet.ending);
  state_ = move->next;
  is_empty_ = move->empties;
  run_passes(*move, outlet.to);
  return *move;
}

void Chain::before_gm_write(const std::uint8_t* start, std::uint64_t bytes) {
  const auto begin = reinterpret_cast<std::uintptr_t>(start);
  for (const Shifted& view : state_->views) {
    if (begin < view.bytes.end + *view.shift && view.bytes.begin + *view.shift < begin + bytes)
      return store_all();
  }
}

}  // namespace hostcore
