#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace hostcore::tools {

// The files and symbolic links that a folder should hold, by their paths inside it.
class FolderPlan {
 public:
  // A text that starts with #! is made executable.
  void add_file(const std::filesystem::path& path, std::string text);
  void add_link(const std::filesystem::path& path, const std::filesystem::path& target);

  // Writes every entry, each whole or not at all.
  void write(const std::filesystem::path& folder) const;
  // Only those that are not there yet.
  void write_missing(const std::filesystem::path& folder) const;
  // Writes every entry, unless the folder is whole and from an equal plan. It removes what only
  // that plan had, and leaves alone what others have added. Processes may do this at the same time.
  void keep_up_to_date(const std::filesystem::path& folder) const;

 private:
  struct Entry {
    bool is_link;
    std::string text;  // the content, or the link's target
  };

  std::string manifest() const;

  std::map<std::filesystem::path, Entry> entries_;
};

// The text with each @NAME@ replaced by its value. Values are not searched again.
std::string fill_in(std::string_view text, const std::map<std::string, std::string>& values);

// Adds every file under `templates` to the plan, with its name and its text filled in. A name
// loses the suffix .in.
void add_templates(FolderPlan& plan, const std::filesystem::path& inside,
                   const std::filesystem::path& templates,
                   const std::map<std::string, std::string>& values);

}  // namespace hostcore::tools
