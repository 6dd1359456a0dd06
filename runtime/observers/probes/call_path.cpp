#include "observers/probes/call_path.h"

#include "base/message.h"

namespace hostcore::probes {

CallPath* CallPath::into(const Point* from, const Point* callee) {
  constexpr int kDeepest = 16;
  for (CallPath& child : children) {
    if (child.call == from && child.function == callee) return &child;
  }
  if (depth == kDeepest) return this;
  return &children.emplace_front(CallPath{this, from, callee, depth + 1});
}

const Point* CallPath::call_that_differs_from(const CallPath& other) const {
  if (call == nullptr || other.call == nullptr) return nullptr;
  return call->line != other.call->line ? call : parent->call_that_differs_from(*other.parent);
}

std::vector<std::string> CallPath::describe() const {
  std::vector<std::string> lines;
  for (const CallPath* path = this; path->call != nullptr; path = path->parent) {
    lines.push_back(message("in {}, called from {} at {}:{}", path->function->name(),
                            path->parent->function->name(), path->call->file(), path->call->line));
  }
  return lines;
}

}  // namespace hostcore::probes
