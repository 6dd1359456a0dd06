#include "observers/timing/source_text.h"

#include <filesystem>
#include <fstream>

#include "base/message.h"
#include "base/text.h"

namespace hostcore::timing {

std::string SourceText::line(Site site) {
  const auto [entry, is_new] = files_.try_emplace(site.file);
  std::vector<std::string>& lines = entry->second;
  std::error_code ignored;
  if (is_new && std::filesystem::is_regular_file(site.file, ignored)) {
    std::ifstream file(site.file);
    for (std::string text; std::getline(file, text);) lines.push_back(std::move(text));
  }
  return site.line != 0 && site.line <= lines.size() ? std::string(trimmed(lines[site.line - 1]))
                                                     : "";
}

std::string SourceText::buffer_name(Site site) {
  const std::string text = line(site);
  const std::size_t call = text.find("InitBuffer");
  const std::size_t open = text.find('(', call != std::string::npos ? call : 0);
  if (open == std::string::npos) return {};
  std::string name;
  if (call != std::string::npos) {
    name = trimmed(text.substr(open + 1, text.find(',', open) - open - 1));
  } else if (text.find("LocalTensor") != std::string::npos) {
    name = trimmed(text.substr(0, std::min(open, text.find('='))));
    name.erase(0, name.find_last_of(" >") + 1);
  }
  return name.starts_with("this->") ? name.substr(6) : name;
}

std::string place_text(std::string_view file, std::uint32_t line) {
  return message("{}:{}", file.substr(file.find_last_of('/') + 1), line);
}

}  // namespace hostcore::timing
