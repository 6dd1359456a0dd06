#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/process.h"
#include "project/header_search.h"

// Follows a project's CMake files far enough to see their commands' arguments. CMake itself cannot
// be asked: it may be absent, and would stop at the first command that needs the project's build.
// This obeys variables, conditions, loops over lists, functions and include(), and runs nothing.
namespace hostcore::tools {

// Stands in an argument for a variable that has no value here.
inline constexpr char kUnsetVariable = '\1';

struct CmakeCall {
  std::string name;  // in lower case
  Words arguments;
  std::filesystem::path folder;  // that relative paths start from
  std::string place;             // FILE:LINE
  // It was passed over, but for a condition on a variable that the user's own build might set.
  bool is_doubtful = false;
};

// The calls to the `wanted` commands, when `files` run in order with these variables.
std::vector<CmakeCall> follow_cmake(const Paths& files,
                                    std::map<std::string, std::string> variables, Choices wanted);

// Every argument of every command, as written but for the quotes around it.
Words cmake_arguments(std::string_view text);

}  // namespace hostcore::tools
