#include "compiler/image_link.h"

#include <fmt/format.h>

#include <algorithm>

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;
using Symbol = ObjectFile::Symbol;

// The checks that object_command asks for. libhostcore handles them, in place of UBSan's library.
constexpr std::string_view kChecks[] = {"divrem_overflow", "missing_return", "float_cast_overflow"};

// It runs before every other initialiser of its program or library, any of which may use AVX2.
constexpr std::string_view kAvx2Check =
    ".section .init_array.00000, \"aw\"\n.balign 8\n.quad hostcore_require_avx2\n";

bool is_function_named(std::string_view symbol, const std::string& name) {
  return symbol == name || symbol == fmt::format("{}{}", kStubStart, name) ||
         symbol.starts_with(fmt::format("_Z{}{}", name.size(), name));
}

// Of the symbols that several files may define, the kernel keeps its own. Type names mean the same
// everywhere, and a global inline variable may be declared in a header for the host's use too.
bool must_be_kernels_own(const Symbol& symbol) {
  if (!symbol.is_weak || !symbol.name.starts_with("_Z") || symbol.name.starts_with("_ZTS") ||
      symbol.name.starts_with("_ZTI")) {
    return false;
  }
  if (!symbol.is_variable) return true;
  const std::string name = demangle(symbol.name);
  return holds(name, "::") && !name.starts_with("std::") && !name.starts_with("hostcore::");
}

class Linker {
 public:
  explicit Linker(const ImageRequest& request)
      : request_(request), objects_(request.objects), edits_(objects_.size()) {}

  void link(const fs::path& output) {
    isolate_first();
    for (std::size_t pass = 1; pass < objects_.size(); ++pass) hide_other(pass);
    write_build_file(scratch_ / "image.s", describe_image());

    Words inputs{scratch_ / "image.o"};
    for (const auto& pass : objects_) inputs.push_back(pass->path);
    run_jobs(inputs.size(), [&](std::size_t i) {
      if (i == 0) return run("as", {"--noexecstack", scratch_ / "image.s", "-o", inputs[0]});
      const fs::path options = scratch_ / fmt::format("{}.options", i);
      write_build_file(options,
                       fmt::format("{}\n", fmt::join(edits_[i - 1] + common_edits(), "\n")));
      run("objcopy", {"@" + options.string(), inputs[i]});
    });
    run("ld", Words{"-r", "-o", scratch_ / "joined.o"} + inputs);
    run("objcopy",
        {"--wildcard", "--localize-symbol=hostcore_image*", scratch_ / "joined.o", output});
  }

 private:
  void run(const char* tool, const Words& arguments) const {
    run_build_step("joining a kernel's passes",
                   Words{binary_tool(request_.toolchain, tool)} + arguments);
  }

  // Without its groups, no section of the object can be dropped in favour of another file's.
  Words common_edits() const {
    Words edits{"--remove-section=.group"};
    for (const std::string_view check : kChecks) {
      edits.push_back(fmt::format("--redefine-sym=__ubsan_handle_{0}=hostcore_on_{0}", check));
    }
    return edits;
  }

  void add_symbol(std::size_t pass, std::string_view name, const Symbol& at, const char* flags) {
    edits_[pass].push_back(fmt::format("--add-symbol={}={}:{},{}", name,
                                       objects_[pass]->object.section_name(at.section), at.offset,
                                       flags));
  }

  bool is_private(const Symbol& symbol) const {
    return std::ranges::any_of(request_.private_names, [&](const std::string& name) {
      return is_function_named(symbol.name, name);
    });
  }

  void isolate_first() {
    const PassObject& first = *objects_[0];
    ObjectFile::Sections entries;
    for (const auto& [name, entry] : first.entries) entries.insert(entry.function->section);
    const ObjectFile::Sections used = first.object.reached_from(entries);
    const ObjectFile::Sections callers = first.object.reaching(entries);
    for (const Symbol& symbol : first.object.definitions()) {
      const bool launches = symbol.is_function && callers.contains(symbol.section);
      const bool is_own =
          (launches || used.contains(symbol.section)) && must_be_kernels_own(symbol);
      if (!is_own && !is_private(symbol)) continue;
      hidden_.insert(&symbol);
      edits_[0].push_back(fmt::format("--localize-symbol={}", symbol.name));
      // Other files may count on finding a template's instance or a virtual table here.
      if (!is_private(symbol) && (launches || symbol.name.starts_with("_ZTV")))
        add_symbol(0, symbol.name, symbol, launches ? "weak,function" : "weak,object");
    }
  }

  void hide_other(std::size_t pass) {
    // The host's code in it must not run a second time.
    edits_[pass] = {"--remove-section=.init_array*", "--remove-section=.fini_array*",
                    "--keep-global-symbol=hostcore_image"};
    for (const Symbol& symbol : objects_[pass]->object.definitions()) {
      const bool is_launchable =
          objects_[pass]->entries.contains(symbol.name) || symbol.name.starts_with(kStubStart);
      if (is_launchable && !is_private(symbol) && first_with(symbol.name) == pass) {
        edits_[pass].push_back(fmt::format("--keep-global-symbol={}", symbol.name));
      } else {
        hidden_.insert(&symbol);
      }
    }
  }

  std::size_t first_with(std::string_view name) const {
    return std::ranges::find_if(objects_, [&](auto& pass) { return pass->object.find(name); }) -
           objects_.begin();
  }

  // What the image calls a symbol. A variable that other files share may end up in one of them.
  std::string name_in_image(std::size_t pass, const Symbol& symbol) {
    if (symbol.is_variable && !symbol.is_local && !hidden_.contains(&symbol))
      return std::string(symbol.name);
    const auto [found, is_new] =
        names_.try_emplace(&symbol, fmt::format("hostcore_image.{}", names_.size()));
    if (is_new) add_symbol(pass, found->second, symbol, "global");
    return found->second;
  }

  // Only the first pass runs its initialisers and the host's code, so a variable starts as its twin
  // there. One that holds addresses from the start must keep those of its own pass.
  std::string start_of(std::size_t pass, const Symbol& variable) {
    const PassObject& own = *objects_[pass];
    const Symbol* twin = objects_[0]->object.find(variable.name);
    const bool holds_addresses = own.object.reached_from({variable.section}).size() > 1;
    if (pass == 0 || (twin != nullptr && twin->bytes == variable.bytes && !holds_addresses))
      return name_in_image(0, pass == 0 ? variable : *twin);
    ObjectFile::Sections entries;
    for (const auto& [name, entry] : own.entries) entries.insert(entry.function->section);
    if (own.object.reached_from(own.object.initialisers(), entries).contains(variable.section)) {
      throw InputError(fmt::format(
          "the kernel's global {} needs code to run at start, which the device never does; make it "
          "constexpr, or set it in the kernel",
          demangle(variable.name)));
    }
    return name_in_image(pass, variable);
  }

  std::string function_for(Side side, std::string_view symbol) {
    const bool sides_are_alike =
        !request_.lacks_side && std::ranges::count(objects_, Side::Cube, &PassObject::side) == 0;
    for (std::size_t pass = 0; pass < objects_.size(); ++pass) {
      const PassObject::Entry* entry = objects_[pass]->find_entry(symbol);
      if (entry != nullptr && objects_[pass]->side == (sides_are_alike ? Side::Vector : side))
        return name_in_image(pass, *entry->function);
    }
    return "0";
  }

  // Appends the rows to the tables, and gives their address and their count.
  std::string add_table(const Words& rows) {
    const std::string label = fmt::format(".Ltable{}", tables_.size());
    tables_ += label + ":\n";
    for (const std::string& row : rows) tables_ += fmt::format(".quad {}\n", row);
    return fmt::format("{}, {}", label, rows.size());
  }

  // The members of a detail::ImageEntry after its first three, which are the same in every pass.
  std::string describe_entry(std::string_view symbol) {
    const EntryType& type = request_.types.at(symbol);
    Words keyed;
    for (const auto& [key, one] : type.by_key)
      keyed.push_back(
          fmt::format("{}, {}, {}", +detail::TypeMark::Keyed, key, static_cast<int>(one)));
    Words variables;
    for (std::size_t pass = 0; pass < objects_.size(); ++pass) {
      const PassObject::Entry* entry = objects_[pass]->find_entry(symbol);
      if (entry == nullptr) continue;
      for (const Symbol* variable : entry->variables) {
        if (variable->is_thread_local) continue;
        variables.push_back(fmt::format("{}, {}, {}", name_in_image(pass, *variable),
                                        start_of(pass, *variable), variable->bytes));
      }
    }
    return fmt::format("{}, {}, {}, {}, {:d}, {}, {}", function_for(Side::Vector, symbol),
                       function_for(Side::Cube, symbol), static_cast<int>(type.declared),
                       static_cast<int>(type.inferred), type.can_be_cube_only, add_table(keyed),
                       add_table(variables));
  }

  // In assembly, which costs next to nothing to build.
  std::string describe_image() {
    Words entries;
    for (std::size_t pass = 0; pass < objects_.size(); ++pass) {
      for (const auto& [symbol, entry] : objects_[pass]->entries) {
        using enum detail::Shortcuts;
        const auto shortcuts = request_.is_for_debugger ? None : entry.is_confined ? Views : Chains;
        entries.push_back(fmt::format("{}, {}, {}, {}", name_in_image(pass, *entry.door),
                                      name_in_image(pass, *entry.function),
                                      static_cast<int>(shortcuts), describe_entry(symbol)));
      }
    }
    const std::string table = add_table(entries);
    return fmt::format(
        ".section .data.rel.ro.hostcore_image, \"aw\"\n.balign 8\n{}"
        ".globl hostcore_image\nhostcore_image:\n.quad {}, {}, {:d}, {}\n{}",
        tables_, detail::kImageVersion, request_.toolchain.chip->npu_arch(),
        request_.toolchain.auto_sync, table, adds_avx2(request_.toolchain) ? kAvx2Check : "");
  }

  const ImageRequest& request_;
  const PassObjects& objects_;
  const ScratchFolder scratch_;
  std::vector<Words> edits_;  // objcopy's options, for each pass
  std::set<const Symbol*> hidden_;
  std::map<const Symbol*, std::string> names_;
  std::string tables_;
};

}  // namespace

void link_image(const ImageRequest& request, const fs::path& output) {
  Linker(request).link(output);
}

}  // namespace hostcore::tools
