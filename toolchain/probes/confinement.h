#pragma once

#include <map>
#include <optional>

#include "probes/module.h"

namespace hostcore::tools::probing {

// Proves that an entry is confined: it stores to GM only through calls into the library. The
// library then knows of every store, and can leave a tile that was copied in where it lies in GM.
//
// Each store's address is traced back to a variable, or to a parameter and from there to every
// caller. Whatever cannot be traced counts as GM, which costs speed and nothing else.
class Confinement {
 public:
  explicit Confinement(const Module& module) : module_(module) {}

  bool is_confined(const Function& entry);

 private:
  // Where a pointer may lead, besides variables.
  struct Targets {
    Targets& operator|=(Targets other) {
      return *this = {parameters | other.parameters, anywhere || other.anywhere};
    }

    std::uint64_t parameters = 0;  // a bit for each
    bool anywhere = false;
  };
  struct Summary {
    Targets stored;
    Targets returned;
  };
  class Tracer;

  Summary summary_of(const Function& function);

  const Module& module_;
  std::map<const Function*, Summary> summaries_;
};

}  // namespace hostcore::tools::probing
