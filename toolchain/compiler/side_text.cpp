#include "compiler/side_text.h"

#include <algorithm>
#include <set>

namespace hostcore::tools {
namespace {

using Index = Tokens::Index;

// Neither hostcore's headers nor the system's give a kernel other text for another side.
bool is_neutral(std::string_view file) {
  const auto is_in = [&](const std::filesystem::path& folder) {
    return file.starts_with(
        (folder / (folder.filename() == "ascendc" ? "" : "hostcore/")).native());
  };
  return file.starts_with("/usr/include/") ||
         holds_any(file, {"/lib/gcc/", "/lib/clang/", "/include/c++/"}) ||
         std::ranges::any_of(find_installation().include_folders, is_in);
}

std::vector<std::string_view> lines_of_libraries(const Pass& pass) {
  std::vector<std::string_view> lines;
  std::set<std::string_view> libraries;
  bool is_library = false;
  for (const std::string_view line : split(pass.text, '\n')) {
    if (line.starts_with("# ") && holds(line, "\"")) {
      const std::string_view file = line.substr(0, line.rfind('"')).substr(line.find('"') + 1);
      if (holds(line, "\" 1 3") && !is_neutral(file)) libraries.insert(file);
      is_library = libraries.contains(file);
    } else if (is_library && !trimmed(line).empty()) {
      lines.push_back(line);
    }
  }
  return lines;
}

bool spells_any(const Pass& pass, const Words& flags, Choices parts) {
  const auto spells = [&](std::string text) {
    for (const char* splice : {"\\\n", "\\\r\n"}) replace_all(text, splice, "");
    return holds_any(text, parts);
  };
  return std::ranges::any_of(flags, spells) ||
         std::ranges::any_of(pass.tokens.files(), [&](const std::string& file) {
           return !is_neutral(file) && std::filesystem::is_regular_file(file) &&
                  spells(read_build_file(file));
         });
}

}  // namespace

bool could_test_side(const Pass& pass, const Words& flags) {
  return spells_any(pass, flags, {"__DAV_", "##", "%:%:", "__CONCAT"});
}

bool names_chip(const Pass& pass, const Words& flags) {
  return spells_any(pass, flags, {"__DAV_", "__CCE_AICORE__", "__NPU_ARCH__"});
}

bool reads_core_type(const Pass& pass) {
  const std::size_t declared = pass.text.find("using ::g_coreType;");
  return declared != std::string::npos &&
         pass.text.rfind("g_coreType") > pass.text.find(';', declared);
}

bool have_same_libraries(const Pass& first, const Pass& second) {
  return lines_of_libraries(first) == lines_of_libraries(second);
}

bool is_part_of(const Pass& part, const Pass& whole) {
  const Tokens& few = part.tokens;
  const Tokens& all = whole.tokens;
  Index next = 0;
  for (Index i = 0; i < all.size() && next < few.size(); ++i) {
    if (all[i] == few[next] && all.at(i).line == few.at(next).line &&
        all.files()[all.at(i).file] == few.files()[few.at(next).file]) {
      ++next;
    }
  }
  return next == few.size() && have_same_libraries(part, whole);
}

bool names_only_vector_types(const Pass& pass) {
  const Tokens& tokens = pass.tokens;
  bool names_type = false;
  for (Index i = 0; i < tokens.size(); ++i) {
    if (!tokens[i].starts_with("KERNEL_TYPE_") && tokens[i] != kMixMark) continue;
    if (tokens[i] == kMixMark ? tokens[i + 2] != "0" : !holds(tokens[i], "AIV")) return false;
    names_type = true;
  }
  return names_type;
}

}  // namespace hostcore::tools
