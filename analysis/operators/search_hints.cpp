#include "operators/search_hints.h"

#include <algorithm>
#include <cstdlib>

#include "compiler/tokens.h"
#include "hostcore/project/package.h"
#include "operators/inputs.h"
#include "project/source_set.h"

namespace hostcore::tools {
namespace {

using project::Attribute;

constexpr std::int64_t kLongestLength = 1 << 24;
constexpr std::size_t kLongestWord = 24;

std::vector<std::string> values_for(const Attribute& attribute, const SearchHints& hints,
                                    const std::set<std::string>& words) {
  switch (attribute.type) {
    case Attribute::Bool:
      return {"false", "true"};
    case Attribute::Float:
      return {is_named_like(attribute.name, {"eps"}) ? "1e-5" : "0.5", "1", "0", "2", "-1"};
    case Attribute::String:
      return {words.begin(), words.end()};
    case Attribute::Int: {
      std::vector<std::string> values{"1", "0", "-1", "2", "3", "4"};
      for (const std::int64_t number : hints.lengths) values.push_back(std::to_string(number));
      return values;
    }
    case Attribute::ListListInt:
      return {"[[0]]", "[[0,0],[0,0]]"};
    default:
      return {"[1]", "[0]", "[1,1]", "[0,1]", "[1,1,1,1]"};
  }
}

}  // namespace

SearchHints read_hints(const project::Definition& definition, const SourceSet* host_sources) {
  SearchHints hints;
  std::set<std::string> words;
  std::map<std::filesystem::path, std::string> texts;
  if (host_sources != nullptr) texts = host_sources->texts();
  for (const auto& [path, source] : texts) {
    const Tokens tokens(source);
    for (Tokens::Index i = 0; i < tokens.size(); ++i) {
      const std::string token(tokens[i]);
      const std::int64_t number = std::strtoll(token.c_str(), nullptr, 0);
      if (number > 4 && number <= kLongestLength) hints.lengths.insert(number);
      if (token.starts_with('"') && token.size() > 2 && token.size() <= kLongestWord &&
          token.find_first_of(" %\\.") == std::string::npos) {
        words.insert(token.substr(1, token.size() - 2));
      }
    }
  }
  for (const Attribute& attribute : definition.attributes) {
    hints.attributes.push_back({attribute.name, !attribute.has_value && !attribute.is_optional,
                                attribute.type == Attribute::Bool,
                                values_for(attribute, hints, words)});
  }
  std::erase_if(hints.attributes, [](const auto& one) { return one.values.empty(); });
  hints.reads_values =
      std::ranges::any_of(definition.inputs, &project::Parameter::is_value_dependent);
  return hints;
}

}  // namespace hostcore::tools
