#pragma once

#include <array>
#include <map>
#include <string_view>
#include <tuple>

#include "machine/memory.h"
#include "observers/probes/call_path.h"

namespace hostcore::check {

// A place in the kernel's source, the API called there and the way that the kernel came to it, as a
// small number. 0 is nowhere.
using CallId = std::uint32_t;

class Calls {
 public:
  CallId id_of(Site site, const char* api, const probes::CallPath* path = nullptr) {
    const std::uintptr_t hash = std::uintptr_t{site.line} << 24 ^
                                reinterpret_cast<std::uintptr_t>(api) ^
                                reinterpret_cast<std::uintptr_t>(path) >> 4;
    const std::size_t place = hash * 0x9E3779B97F4A7C15 >> (64 - kRecentBits);
    if (!recent_[place].is(site, api, path)) [[unlikely]]
      bring_to(place, site, api, path);
    return recent_[place].id;
  }

  Site site(CallId call) const { return calls_[call].site; }
  const char* api(CallId call) const { return calls_[call].api; }
  const probes::CallPath* path(CallId call) const { return calls_[call].path; }
  // The same for every way to the call.
  CallId line_of(CallId call) const { return calls_[call].line; }
  void note_copy(CallId call) { calls_[call].is_copy = true; }
  bool is_copy(CallId call) const { return calls_[call].is_copy; }
  // "the DataCopy at add.cpp:58".
  std::string describe(CallId call) const;

 private:
  static constexpr int kRecentBits = 9;

  struct CallSite {
    Site site;
    const char* api;
    const probes::CallPath* path;
    CallId line;
    bool is_copy = false;
  };
  struct Recent {
    bool is(Site at, const char* named, const probes::CallPath* by) const {
      return file == at.file && line == at.line && api == named && path == by;
    }

    const char* file = nullptr;
    const char* api = nullptr;
    const probes::CallPath* path = nullptr;
    std::uint32_t line = 0;
    CallId id = 0;
  };

  void bring_to(std::size_t place, Site site, const char* api, const probes::CallPath* path);
  CallId look_up(Site site, const char* api, const probes::CallPath* path);

  std::array<Recent, 1 << kRecentBits> recent_;
  std::map<std::tuple<std::uint32_t, const void*, std::string_view, std::string_view>, CallId> ids_;
  std::vector<CallSite> calls_{{Site::nowhere(), "", nullptr, 0}};
};

}  // namespace hostcore::check
