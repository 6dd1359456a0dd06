#include "machine/globals.h"

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <utility>
#include <vector>

namespace hostcore {
namespace {

struct CoreCopy {
  std::byte* address;
  std::vector<std::byte> other;  // the host's bytes during the core's turn, and else the core's
};

// One for the process, since kernels of several files may share an inline variable.
std::mutex turn;

// Null unless this thread's core has globals.
[[gnu::tls_model("initial-exec")]] thread_local std::vector<CoreCopy>* copies = nullptr;

void swap_bytes(std::span<CoreCopy> some) {
  for (CoreCopy& copy : some) std::swap_ranges(copy.other.begin(), copy.other.end(), copy.address);
}

}  // namespace

void take_globals(std::span<const detail::ImageVariable> variables) {
  if (copies == nullptr) {
    copies = new std::vector<CoreCopy>;
    turn.lock();
  }
  std::vector<CoreCopy> added;
  for (const detail::ImageVariable& variable : variables) {
    auto* address = static_cast<std::byte*>(variable.address);
    if (std::ranges::count(*copies, address, &CoreCopy::address) != 0) continue;
    const auto* start = static_cast<const std::byte*>(variable.start);
    added.push_back({address, {start, start + variable.bytes}});
  }
  copies->reserve(copies->size() + added.size());
  swap_bytes(added);
  std::ranges::move(added, std::back_inserter(*copies));
}

void drop_globals() {
  if (copies == nullptr) return;
  swap_bytes(*copies);
  turn.unlock();
  delete std::exchange(copies, nullptr);
}

GlobalsPutAside::GlobalsPutAside() {
  if (copies == nullptr) return;
  swap_bytes(*copies);
  turn.unlock();
}

GlobalsPutAside::~GlobalsPutAside() {
  if (copies == nullptr) return;
  turn.lock();
  swap_bytes(*copies);
}

}  // namespace hostcore
