#pragma once

#include <array>
#include <map>
#include <set>
#include <string_view>
#include <tuple>

#include "base/raise.h"
#include "machine/team.h"
#include "observers/check/options.h"

namespace hostcore::check {

// A place in the kernel's source and the API called there, as a small number. 0 is nowhere.
using CallId = std::uint32_t;

class Calls {
 public:
  CallId id_of(Site site, const char* api) {
    Recent& recent = recent_[(site.line ^ reinterpret_cast<std::uintptr_t>(api)) % recent_.size()];
    if (recent.file != site.file || recent.line != site.line || recent.api != api) {
      recent = {site.file, api, site.line, look_up(site, api)};
    }
    return recent.id;
  }

  Site site(CallId call) const { return calls_[call].first; }
  const char* api(CallId call) const { return calls_[call].second; }
  void note_copy(CallId call) {
    if (call >= copies_.size()) copies_.resize(call + 1);
    copies_[call] = true;
  }
  bool is_copy(CallId call) const { return call < copies_.size() && copies_[call]; }
  // "the DataCopy at add.cpp:58".
  std::string describe(CallId call) const;

 private:
  struct Recent {
    const char* file = nullptr;
    const char* api = nullptr;
    std::uint32_t line = 0;
    CallId id = 0;
  };

  CallId look_up(Site site, const char* api);

  std::array<Recent, 251> recent_;
  std::vector<bool> copies_;
  std::map<std::tuple<std::uint32_t, std::string_view, std::string_view>, CallId> ids_;
  std::vector<std::pair<Site, const char*>> calls_{{Site::nowhere(), ""}};
};

// What makes one mistake: however often and on however many cores it recurs, it is one finding.
struct Mistake {
  FaultId id;
  Severity severity;
  CallId call;
  CallId other = 0;            // the second line involved
  std::string_view rule = "";  // tells apart rules that could fire at the same lines
  CallId unless_polling = 0;   // it is no mistake if this read turns out to be a polling loop

  auto operator<=>(const Mistake&) const = default;
};

// The message, then its notes.
using Words = std::vector<std::string>;

class Findings {
 public:
  static constexpr std::uint32_t kNoCore = UINT32_MAX;

  // `words` is called only if this occurrence is the one to show: the lowest core's first.
  template <class MakeWords>
  void add(const Mistake& mistake, std::uint32_t slot, MakeWords words) {
    if (Words* shown = count(mistake, slot)) *shown = words();
  }
  void mark_polling(CallId read) { polls_.insert(read); }
  // Occurrences are counted once for each instruction, however many pieces it has.
  void next_instruction() { ++instruction_; }

  // Errors first, then by file and line.
  std::vector<Fault> sorted(const Calls& calls, const Team& team,
                            const CheckSettings& settings) const;

 private:
  struct Group {
    Words words;
    std::set<std::uint32_t> slots;
    std::uint64_t occurrences = 0;
    std::uint64_t last_instruction = 0;
  };

  Words* count(const Mistake& mistake, std::uint32_t slot);

  std::map<Mistake, Group> groups_;
  std::set<CallId> polls_;
  std::uint64_t instruction_ = 1;
};

}  // namespace hostcore::check
