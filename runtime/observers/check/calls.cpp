#include "observers/check/calls.h"

#include "base/raise.h"

namespace hostcore::check {

// Two calls that fall on one place take turns with the next.
void Calls::bring_to(std::size_t place, Site site, const char* api, const probes::CallPath* path) {
  Recent& recent = recent_[place];
  std::swap(recent, recent_[place ^ 1]);
  if (!recent.is(site, api, path))
    recent = {site.file, api, path, site.line, look_up(site, api, path)};
}

CallId Calls::look_up(Site site, const char* api, const probes::CallPath* path) {
  if (const auto found = ids_.find({site.line, path, site.file, api}); found != ids_.end())
    return found->second;
  const CallId line = path != nullptr ? look_up(site, api, nullptr) : 0;
  const auto id = static_cast<CallId>(calls_.size());
  calls_.push_back({site, api, path, path != nullptr ? line : id});
  return ids_[{site.line, path, site.file, api}] = id;
}

std::string Calls::describe(CallId call) const {
  return message("the {} at {}", api(call), to_string(site(call)));
}

}  // namespace hostcore::check
