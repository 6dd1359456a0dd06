#include "project/cmake_flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "compiler/tokens.h"
#include "project/cmake_script.h"
#include "project/compile_options.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

// ([TARGET] [OP_NAME] TYPE [COMPUTE_UNIT UNIT...] OPTIONS FLAG...)
Words kernel_flags_of(const CmakeCall& call, const std::string& op, const Chip& chip) {
  CompileOptions row;
  Words names;
  Words* list = &names;
  for (const std::string& argument : call.arguments) {
    if (is_among(argument, {"OP_NAME", "OP_TYPE", "COMPUTE_UNIT", "OPTIONS"})) {
      list = argument == "OPTIONS" ? &row.items : argument == "COMPUTE_UNIT" ? &row.units : &names;
      continue;
    }
    for (const std::string_view item : split(argument, ';')) list->emplace_back(item);
  }
  if (!names.empty()) row.op = names.back();
  Words flags = row.flags_for(op, chip);
  // Kernels are always built with lines, and for speed unless the user asks to debug them.
  std::erase_if(flags, [](auto& flag) { return starts_with_any(flag, {"-g", "-O", "-std="}); });
  return flags;
}

Words host_flags_of(const CmakeCall& call) {
  Words flags;
  auto argument = call.arguments.begin();
  if (call.name.starts_with("target_") &&
      (call.arguments.empty() ||
       !holds_any(lower_case(*argument++), {"tiling", "host", "proto"}))) {
    return {};
  }
  for (; argument != call.arguments.end(); ++argument) {
    if (is_among(*argument, {"PRIVATE", "PUBLIC", "INTERFACE", "SYSTEM", "BEFORE", "AFTER"}))
      continue;
    if (argument->starts_with("-D")) {
      flags.push_back(*argument);
    } else if (call.name.ends_with("compile_definitions")) {
      flags.push_back("-D" + *argument);
    } else if (call.name.ends_with("directories")) {
      flags.push_back("-I" + *argument);
    }
  }
  // The standard library's settings must stay hostcore's, and one library here holds every part.
  std::erase_if(flags, [](const std::string& flag) {
    return starts_with_any(flag, {"-D_GLIBCXX", "-DOP_TILING_LIB", "-DOP_PROTO_LIB"});
  });
  return flags;
}

std::set<std::string> values_of(const Words& words, const std::string& macro) {
  std::set<std::string> values;
  for (std::string_view word : words) {
    if (word.starts_with("-D")) word.remove_prefix(2);
    if (!word.starts_with(macro + "=")) continue;
    word.remove_prefix(macro.size() + 1);
    // A generator expression may choose among strings.
    const std::size_t open = word.find('"');
    if (const std::size_t close = word.find('"', open + 1); close != std::string_view::npos)
      return {std::string(word.substr(open, close + 1 - open))};
    values.emplace(word);
  }
  return values;
}

}  // namespace

CmakeFlags read_cmake_flags(const HeaderSearch& search, const fs::path& folder,
                            const std::string& op) {
  const Choices for_kernel{"add_ops_compile_options", "npu_op_kernel_options"};
  const Choices for_host{
      "add_definitions",           "add_compile_definitions",    "add_compile_options",
      "include_directories",       "target_compile_definitions", "target_compile_options",
      "target_include_directories"};
  const std::vector<CmakeCall> calls =
      follow_cmake(search.cmake_lists(folder),
                   {{"CMAKE_BUILD_TYPE", "Release"},
                    {"ASCEND_COMPUTE_UNIT", compute_unit(search.chip())},
                    {"BUILD_OPEN_PROJECT", "ON"}},  // as anyone builds it but the vendor
                   search.is_for_kernel() ? for_kernel : for_host);
  CmakeFlags found;
  for (const CmakeCall& call : calls) {
    const Words flags =
        search.is_for_kernel() ? kernel_flags_of(call, op, search.chip()) : host_flags_of(call);
    for (std::size_t i = 0; i < flags.size(); ++i) {
      std::string flag = flags[i];
      if (is_among(flag, {"-D", "-U", "-I", "-include", "-mllvm"}) && i + 1 < flags.size())
        flag += " " + flags[++i];
      if (flag.starts_with("-mllvm ")) flag[flag.find(' ')] = '=';
      for (const std::string_view start : {"-D ", "-U ", "-I ", "-include "}) {
        if (flag.starts_with(start)) flag.erase(start.size() - 1, 1);
      }
      const bool is_known = !call.is_doubtful && !holds_any(flag, {"$<", {&kUnsetVariable, 1}});
      if (flag.starts_with("-I")) {
        const fs::path named = (call.folder / flag.substr(2)).lexically_normal();
        if (is_known && search.is_in_repository(named)) found.folders.push_back(named);
      } else if (is_known && flag.starts_with('-')) {
        found.flags.push_back(flag);
      } else if (search.is_for_kernel() && starts_with_any(flag, {"-D", "--cce-"})) {
        std::ranges::replace(flag, kUnsetVariable, '?');
        found.notes.push_back(fmt::format(
            "note: {} is left out, since {} needs a variable that the CMake files do not set; "
            "give the flag yourself if your build has it",
            flag, call.place));
      }
    }
  }
  return found;
}

Words macros_for_errors(std::string_view cmake, std::string_view output) {
  const Words words = cmake_arguments(cmake);
  Words flags;
  for (const std::string_view line : split(output, '\n')) {
    if (!holds(line, "error: ")) continue;
    constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    for (auto at = line.find("error: "); (at = line.find_first_of(kLetters, at)) < line.size();) {
      const std::string macro(line.substr(at, line.find_first_not_of(kLetters, at) - at));
      at += macro.size();
      const std::set<std::string> values = values_of(words, macro);
      if (macro.size() > 2 && values.size() == 1 && !holds(*values.begin(), "$"))
        flags.push_back("-D" + macro + "=" + *values.begin());
    }
  }
  return flags;
}

Words macro_of_newest_toolkit(std::string_view source) {
  std::string text(source);
  std::ranges::replace(text, '#', ' ');
  const Tokens tokens(text);
  std::string_view newest;
  for (Tokens::Index i = 0; i < tokens.size(); ++i) {
    const bool is_tested = tokens.is_one_of(i - 1, {"ifdef", "defined"}) ||
                           (tokens[i - 1] == "(" && tokens[i - 2] == "defined");
    if (is_tested && holds(tokens[i], "CANN")) newest = std::max(newest, tokens[i]);
  }
  return newest.empty() ? Words{} : Words{"-D" + std::string(newest)};
}

}  // namespace hostcore::tools
