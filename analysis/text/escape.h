#pragma once

#include <string>
#include <string_view>

// Each keeps a user's text as text in one kind of output.
namespace hostcore::tools {

// For an element's content or a quoted attribute, in HTML or SVG.
std::string escape_html(std::string_view text);

// One cell, quoted where it has to be. What a spreadsheet would run as a formula gets a leading
// apostrophe; a plain number such as -1.5 does not.
std::string escape_csv(std::string_view text);

// One word of a POSIX shell command, quoted where it has to be.
std::string escape_shell(std::string_view text);

// For a one-line message: control characters become \xNN.
std::string escape_controls(std::string_view text);

}  // namespace hostcore::tools
