#pragma once

#include <map>
#include <string>

#include "compiler/process.h"

namespace hostcore::tools {

// A command line on which every option has a value, as --name=VALUE or --name VALUE.
class ProgramOptions {
 public:
  // Throws InputError for an option that is not among the `known`.
  ProgramOptions(std::string program, const Words& words, const Words& known);

  const Words& operands() const { return operands_; }
  Words all(const std::string& name) const;
  // The last that was given, or nothing.
  std::string value(const std::string& name) const;
  // Throws InputError instead.
  std::string required(const std::string& name) const;

 private:
  std::string program_;
  Words operands_;
  std::map<std::string, Words> values_;
};

// The parts that are not empty.
Words split_at(const std::string& text, std::string_view separators);

}  // namespace hostcore::tools
