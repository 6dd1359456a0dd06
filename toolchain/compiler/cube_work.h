#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "compiler/process.h"

namespace hostcore::tools {

// Where in the sources a pass does its work. Machine code does not tell a store to GM from one to a
// variable, so this reads a build in which each access to memory is a call, and no call is inlined.
class WorkPlaces {
 public:
  // What a compiler needs, after its other flags, to write such assembly.
  static Words flags();

  explicit WorkPlaces(std::string_view assembly);

  // Whether the entry does anything at a place where its version in `other` does nothing.
  bool has_more_than(const WorkPlaces& other, std::string_view entry) const;

 private:
  struct Function {
    std::set<std::string> callees;
    std::set<std::string> places;
  };

  std::set<std::string> places_reached_from(std::string_view entry) const;

  std::map<std::string, Function> functions_;
};

}  // namespace hostcore::tools
