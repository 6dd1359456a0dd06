#include "compiler/precompiled_start.h"

#include <fmt/core.h>

#include "base/process.h"
#include "compiler/cache_folder.h"
#include "compiler/digest.h"
#include "compiler/toolchain.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

// # 12 "file" 1 3, where 1 enters the file, 2 returns to it, and 3 makes it a system header.
struct MarkerText {
  std::string_view place;  // up to the closing quote
  bool enters = false;
  bool returns = false;
  bool is_system = false;

  static std::optional<MarkerText> parse(std::string_view line) {
    if (!line.starts_with("# ") || !holds(line, "\"")) return std::nullopt;
    const std::size_t end = line.rfind('"') + 1;
    const std::string_view flags = line.substr(end);
    return MarkerText{line.substr(0, end), holds(flags, "1"), holds(flags, "2"), holds(flags, "3")};
  }

  std::string spell(bool as_entry) const {
    return fmt::format("{}{}{}\n", place, as_entry ? " 1" : "", is_system ? " 3" : "");
  }
};

struct Parts {
  std::string start;  // names only the files that have text in it, so that sources can share it
  Digest digest;      // of the start
  std::string rest;
};

std::optional<Parts> split_after_api(std::string_view text) {
  Parts parts;
  std::vector<MarkerText> open(1);
  std::string unwritten;  // a marker and blank lines, which matter only if text follows
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    const auto marker = MarkerText::parse(line);
    if (!marker) {
      unwritten.append(line).push_back('\n');
      if (line.find_first_not_of(' ') == std::string_view::npos) continue;
      parts.start += unwritten;
      // Generated headers lie in another temporary folder each time.
      const bool is_generated = holds(unwritten, "/generated_tiling.h\"");
      parts.digest.add(is_generated ? line : unwritten);
      // Clang stores a relative name as an absolute one.
      if (!holds(open.back().place, "\"/")) parts.digest.add(fs::current_path().native());
      unwritten.clear();
      continue;
    }
    const bool ends_api = marker->returns && open.back().place.ends_with("/kernel_operator.h\"");
    if (marker->returns && open.size() > 1) open.pop_back();
    (marker->enters ? open.emplace_back() : open.back()) = *marker;
    unwritten = marker->spell(false);
    if (!ends_api) continue;
    for (const MarkerText& file : open) parts.rest += file.spell(&file != open.data());
    parts.rest += text;
    return parts;
  }
  return std::nullopt;
}

// A start that draws a warning is not kept, since later builds would then lack the warning.
bool precompile(const Words& command, const fs::path& input, const fs::path& output) {
  const DraftName draft(output);
  const ProcessResult result = run_process(
      command + Words{"-c", "-Xclang", "-emit-pch", "-Xclang", "-fmodules-embed-all-files",
                      "-Xclang", "-fno-pch-timestamp", input, "-o", draft.path()});
  if (result.status != 0 || !result.output.empty()) return false;
  fs::rename(draft.path(), output);
  trim_cache(output.parent_path(), cache_limit());
  return true;
}

// KEY.seen is empty once a start has been seen, and says so if it cannot be precompiled.
std::optional<fs::path> find_or_make(const Words& command, Parts& parts, const fs::path& input) {
  for (const std::string& word : command) parts.digest.add(word);
  parts.digest.add(stamp_of_program(command.front()));
  const std::string name = parts.digest.hex() + ".pch";
  const fs::path supplied = find_installation().library_folder / "hostcore-precompiled" / name;
  if (exists(supplied)) return supplied;
  const fs::path header = cache_folder() / name;
  const fs::path seen = fs::path(header).replace_extension(".seen");
  if (exists(header)) {
    fs::last_write_time(header, fs::file_time_type::clock::now());
    return header;
  }
  if (!exists(seen)) {
    create_directories(cache_folder());
    write_build_file(seen, "");
  } else if (fs::is_empty(seen)) {
    const fs::path start = fs::path(input).replace_extension(".start.ii");
    write_build_file(start, parts.start);
    if (precompile(command, start, header)) return header;
    write_build_file(seen, "cannot be precompiled\n");
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> compile_with_precompiled_start(const Words& command, const Words& goal,
                                                          std::string_view text,
                                                          const fs::path& input) {
  std::optional<Parts> parts = split_after_api(text);
  std::optional<fs::path> header;
  try {
    if (parts) header = find_or_make(command, *parts, input);
  } catch (const InputError&) {
    // `hostcore cc` needs no cache that it can write to.
  } catch (const fs::filesystem_error&) {
    // Likewise.
  }
  if (!header) return std::nullopt;
  write_build_file(input, parts->rest);
  ProcessResult result =
      run_process(command + goal + Words{"-Xclang", "-include-pch", "-Xclang", *header, input});
  if (result.status == 0) return std::move(result.output);
  // An error with no place in the source is about the header, which is then made again.
  if (std::error_code ignored; !holds(result.output, ": error: ") || result.status != 1)
    fs::remove(*header, ignored);
  return std::nullopt;
}

}  // namespace hostcore::tools
