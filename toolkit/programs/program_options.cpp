#include "toolkit/programs/program_options.h"

#include <algorithm>

#include "hostcore/input_error.h"

namespace hostcore::tools {

ProgramOptions::ProgramOptions(std::string program, const Words& words, const Words& known)
    : program_(std::move(program)) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!word->starts_with('-')) {
      if (!word->empty()) operands_.push_back(*word);
      continue;
    }
    const std::string name = word->substr(0, word->find('='));
    if (std::ranges::count(known, name) == 0)
      throw InputError(program_ + ": hostcore does not know the option " + name);
    if (name == *word && word + 1 == words.end())
      throw InputError(program_ + ": " + name + " needs a value");
    values_[name].push_back(name == *word ? *++word : word->substr(name.size() + 1));
  }
}

Words ProgramOptions::all(const std::string& name) const {
  return values_.contains(name) ? values_.at(name) : Words();
}

std::string ProgramOptions::value(const std::string& name) const {
  return values_.contains(name) ? values_.at(name).back() : "";
}

std::string ProgramOptions::required(const std::string& name) const {
  if (value(name).empty()) throw InputError(program_ + " needs " + name);
  return value(name);
}

Words split_at(const std::string& text, std::string_view separators) {
  Words parts;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.size(), text.find_first_of(separators, start));
    if (end > start) parts.push_back(text.substr(start, end - start));
  }
  return parts;
}

}  // namespace hostcore::tools
