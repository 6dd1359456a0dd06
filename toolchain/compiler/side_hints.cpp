#include "compiler/side_hints.h"

#include <set>

namespace hostcore::tools {
namespace {

using Index = Tokens::Index;

// `g_coreType == AIC` or `g_coreType != AIV`, before more than a return.
bool guards_cube_work(const Tokens& tokens, Index i) {
  if (tokens[i] != "g_coreType" || tokens[i + 2] != "=") return false;
  const bool is_negated = tokens[i + 1] == "!";
  for (i += 3; tokens.is_one_of(i, {"::", "AscendC"});) ++i;
  if (tokens[i] != (is_negated ? "AIV" : "AIC")) return false;
  for (++i; tokens.is_one_of(i, {"(", ")", "{"});) ++i;
  return !tokens.is_one_of(i, {"return", "}", ","});
}

bool has_lines_of_its_own(const Tokens& cube, const Tokens& vector) {
  std::set<std::pair<std::string_view, std::uint32_t>> shared;
  for (Index i = 0; i < vector.size(); ++i)
    shared.emplace(vector.files()[vector.at(i).file], vector.at(i).line);
  for (Index i = 0; i < cube.size(); ++i) {
    if (cube.is_word(i) && cube[i] != "return" &&
        !shared.contains({cube.files()[cube.at(i).file], cube.at(i).line})) {
      return true;
    }
  }
  return false;
}

bool is_part_of(const Tokens& part, const Tokens& whole) {
  Index next = 0;
  for (Index i = 0; i < whole.size() && next < part.size(); ++i) {
    if (whole[i] == part[next] && whole.at(i).line == part.at(next).line &&
        whole.files()[whole.at(i).file] == part.files()[part.at(next).file]) {
      ++next;
    }
  }
  return next == part.size();
}

}  // namespace

SideHints read_side_hints(const PreprocessedSource& source) {
  const Pass* vector = source.pass_for(Side::Vector);
  const Pass* cube = source.pass_for(Side::Cube);
  const Pass* host = source.pass_for(Side::Host);
  SideHints hints{.host_pass_adds_nothing =
                      host != nullptr && is_part_of(host->tokens, vector->tokens)};
  if (cube == nullptr) return hints;
  hints.has_cube_branch = has_lines_of_its_own(cube->tokens, vector->tokens);
  const Tokens& tokens = cube->tokens;
  bool names_cube_type = false;
  for (Index i = 0; i < tokens.size(); ++i) {
    hints.has_cube_branch |= guards_cube_work(tokens, i);
    const bool is_type = tokens[i].starts_with("KERNEL_TYPE_");
    const bool is_vector_type =
        (is_type && holds(tokens[i], "AIV")) || (tokens[i] == kMixMark && tokens[i + 2] == "0");
    hints.names_only_vector_types |= is_vector_type;
    names_cube_type |= (is_type || tokens[i] == kMixMark) && !is_vector_type;
  }
  hints.names_only_vector_types &= !names_cube_type;
  return hints;
}

}  // namespace hostcore::tools
