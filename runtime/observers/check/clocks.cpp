#include "observers/check/clocks.h"

namespace hostcore::check {
namespace {

void join(Knowledge& into, const Knowledge& other) {
  if (into.size() < other.size()) into.resize(other.size());
  for (std::size_t i = 0; i < other.size(); ++i) check::join(into[i], other[i]);
}

}  // namespace

void ClockMessage::add_to(Knowledge& knowledge) const {
  if (others != nullptr) join(knowledge, *others);
  if (knowledge.size() <= slot) knowledge.resize(slot + 1);
  join(knowledge[slot], own);
}

void Clocks::drain() {
  wait(Pipe::S, now_);
  for (int pipe = 0; pipe < kPipes; ++pipe) ++now_[pipe];
}

ClockMessage Clocks::send(std::uint32_t slot, Pipe pipe) {
  if (pipe == Pipe::All) drain();
  ClockMessage message{others_, slot, signal(pipe)};
  join(message.own, signal(Pipe::S));
  message.own[kWaits] = now_[kWaits];
  return message;
}

ClockMessage Clocks::send_by_scalar(std::uint32_t slot) const {
  ClockMessage message{others_, slot, known_to(Pipe::S)};
  message.own[index_of(Pipe::S)] = now(Pipe::S);
  message.own[kWaits] = now_[kWaits];
  return message;
}

void Clocks::receive(std::uint32_t slot, const Knowledge& knowledge, Pipe waiter) {
  waiter_ = index_of(waiter);
  // What the scalar unit waits for, every pipe does.
  waiter_epoch_ = waiter_ == index_of(Pipe::S) ? 0 : ++now_[waiter_];
  if (waiter_epoch_ != 0) before_wait_ = others_;
  Knowledge joined = knowledge;
  if (others_ != nullptr) join(joined, *others_);
  // This core's own work, heard of by way of another.
  if (slot < joined.size()) wait(waiter_epoch_ != 0 ? waiter : Pipe::S, joined[slot]);
  if (others_ == nullptr || joined != *others_) {
    others_ = std::make_shared<const Knowledge>(std::move(joined));
  }
}

}  // namespace hostcore::check
