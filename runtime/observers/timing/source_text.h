#pragma once

#include <map>
#include <string>
#include <vector>

#include "machine/memory.h"

namespace hostcore::timing {

// The kernel's own words for its lines and buffers. They are only labels, so a file that cannot be
// read gives empty text.
class SourceText {
 public:
  // Without its indent.
  std::string line(Site site);
  // The variable that an InitBuffer on that line is given, or that a tensor is declared as.
  std::string buffer_name(Site site);

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

// "add.cpp:21".
std::string place_text(std::string_view file, std::uint32_t line);

}  // namespace hostcore::timing
