#include "project/tiling_fields.h"

#include <fmt/format.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

#include "base/message.h"
#include "compiler/toolchain.h"

namespace hostcore::tools {
namespace {

using detail::TilingMember;

std::string type_name(const TilingMember& member) {
  if (member.kind == TilingMember::Bool) return "bool";
  if (member.kind == TilingMember::Float) return member.element_bytes == 4 ? "float" : "double";
  return fmt::format("{}{}_t", member.kind == TilingMember::Signed ? "int" : "uint",
                     member.element_bytes * 8);
}

std::vector<TilingMember> in_order(const TilingLayout& layout) {
  std::vector<TilingMember> members = layout.members;
  std::ranges::stable_sort(members, {}, &TilingMember::offset);
  return members;
}

// Bytes whose members are unknown.
TilingMember as_words(std::string name, std::size_t offset, std::size_t bytes) {
  const std::size_t width = bytes % 4 == 0 ? 4 : 1;
  return {std::move(name), offset, width, bytes / width, true};
}

void flatten(std::vector<TilingMember>& leaves, const TilingLayout& layout,
             const std::string& prefix, std::size_t offset) {
  for (TilingMember member : in_order(layout)) {
    member.name = prefix + member.name;
    member.offset += offset;
    if (member.nested == nullptr) {
      leaves.push_back(member);
    } else if (member.nested->members.empty()) {
      leaves.push_back(as_words(member.name, member.offset, member.count * member.element_bytes));
    } else {
      for (std::size_t i = 0; i < member.count; ++i) {
        flatten(leaves, *member.nested,
                member.name + (member.is_array ? fmt::format("[{}].", i) : "."),
                member.offset + i * member.element_bytes);
      }
    }
  }
}

std::vector<TilingMember> leaves_of(const TilingLayout* layout, std::size_t bytes) {
  std::vector<TilingMember> leaves;
  if (layout != nullptr) flatten(leaves, *layout, "", 0);
  if (leaves.empty() && bytes != 0 && (layout == nullptr || layout->file.empty()))
    return {as_words("data", 0, bytes)};
  for (const TilingMember& leaf : leaves) {
    if (leaf.offset + leaf.count * leaf.element_bytes > bytes)
      reject("the tiling data has {} bytes, but {} has {}", bytes, layout->name, layout->bytes);
  }
  return leaves;
}

template <class T>
std::string spell_real(const std::uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return std::isfinite(value) ? fmt::format("{}", value) : "null";
}

std::string spell(const TilingMember& leaf, const std::uint8_t* bytes) {
  if (leaf.kind == TilingMember::Float)
    return leaf.element_bytes == 4 ? spell_real<float>(bytes) : spell_real<double>(bytes);
  const std::size_t width = std::min<std::size_t>(leaf.element_bytes, 8);
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes, width);
  if (leaf.kind != TilingMember::Signed) return std::to_string(bits);
  const std::size_t unused = 64 - 8 * width;
  return std::to_string(static_cast<std::int64_t>(bits << unused) >> unused);
}

void store(const TilingMember& leaf, std::uint8_t* bytes,
           std::variant<std::int64_t, double> number) {
  const auto wide = std::visit([](auto either) { return static_cast<double>(either); }, number);
  if (leaf.kind == TilingMember::Float) {
    const auto narrow = static_cast<float>(wide);
    if (leaf.element_bytes == 4 && std::isinf(narrow))
      reject("{:g} does not fit {}, which is float", wide, leaf.name);
    std::memcpy(bytes, leaf.element_bytes == 4 ? static_cast<const void*>(&narrow) : &wide,
                std::min<std::size_t>(leaf.element_bytes, 8));
    return;
  }
  if (std::holds_alternative<double>(number))
    reject("{} is {}, so it takes a whole number, not {:g}", leaf.name, type_name(leaf), wide);
  const std::int64_t value = std::get<std::int64_t>(number);
  std::memcpy(bytes, &value, std::min<std::size_t>(leaf.element_bytes, 8));
  if (spell(leaf, bytes) != std::to_string(value) || (leaf.kind == TilingMember::Bool && value > 1))
    reject("{} does not fit {}, which is {}", value, leaf.name, type_name(leaf));
}

// Ours have a plain twin in kernel_tiling.h.
// A project's own build reaches our headers through the stand-in toolkit's links.
bool is_hostcores(const TilingLayout& layout) {
  std::error_code ignored;
  const std::string file = std::filesystem::weakly_canonical(layout.file, ignored);
  return std::ranges::any_of(find_installation().include_folders, [&](const auto& folder) {
    const auto ours = folder.filename() == "ascendc" ? folder : folder / "hostcore";
    return file.starts_with((weakly_canonical(ours, ignored) / "").native());
  });
}

struct KernelStructs {
  std::set<std::string> names;
  std::string code;

  // Returns the name to use for it.
  std::string declare(const TilingLayout& layout) {
    if (is_hostcores(layout)) return "::" + layout.name;
    if (!names.insert(layout.name).second) return layout.name;
    const bool by_macros = !layout.file.empty();
    std::string body;
    std::string checks;
    // The plain twin of one of our structs lacks the final padding.
    bool follows_struct = false;
    for (const TilingMember& member : in_order(layout)) {
      const bool is_struct =
          member.nested != nullptr && (by_macros || !member.nested->file.empty());
      const bool is_aligned = is_struct || follows_struct;
      follows_struct = is_struct && !member.nested->file.empty();
      body += fmt::format("  {}{} {}{}{{}};\n", is_aligned ? "alignas(8) " : "",
                          member.nested != nullptr ? declare(*member.nested) : type_name(member),
                          member.name, member.is_array ? fmt::format("[{}]", member.count) : "");
      checks += fmt::format("static_assert(__builtin_offsetof({}, {}) == {});\n", layout.name,
                            member.name, member.offset);
    }
    if (!by_macros && layout.members.empty())
      body = fmt::format("  uint8_t bytes[{}];\n", layout.bytes);
    code += fmt::format("struct {}{} {{\n{}}};\n{}", by_macros ? "alignas(8) " : "", layout.name,
                        body, checks);
    return layout.name;
  }
};

}  // namespace

std::vector<TilingField> read_fields(const TilingLayout* layout,
                                     std::span<const std::uint8_t> bytes) {
  std::vector<TilingField> fields;
  for (const TilingMember& leaf : leaves_of(layout, bytes.size())) {
    TilingField& field =
        fields.emplace_back(TilingField{leaf.name, type_name(leaf), {}, leaf.is_array});
    for (std::size_t i = 0; i < leaf.count; ++i)
      field.values.push_back(spell(leaf, &bytes[leaf.offset + i * leaf.element_bytes]));
  }
  return fields;
}

void write_field(const TilingLayout* layout, std::span<std::uint8_t> bytes, const std::string& name,
                 std::variant<std::int64_t, double> value) {
  const std::vector<TilingMember> leaves = leaves_of(layout, bytes.size());
  for (const TilingMember& leaf : leaves) {
    for (std::size_t i = 0; i < leaf.count && name.starts_with(leaf.name); ++i) {
      if (name == (leaf.is_array ? fmt::format("{}[{}]", leaf.name, i) : leaf.name))
        return store(leaf, &bytes[leaf.offset + i * leaf.element_bytes], value);
    }
  }
  reject("the tiling has no field '{}'; it has blockDim, {}", name,
         listed(leaves, [](const TilingMember& leaf) {
           return leaf.is_array ? fmt::format("{}[0..{}]", leaf.name, leaf.count - 1) : leaf.name;
         }));
}

std::string declare_for_kernel(const std::vector<const TilingLayout*>& layouts,
                               const std::map<std::string, std::string>& already_defined) {
  KernelStructs structs;
  for (const TilingLayout* layout : layouts) structs.declare(*layout);
  std::string code = "namespace hostcore_tiling {\n" + structs.code + "}\n";
  for (const std::string& name : structs.names) {
    if (already_defined.contains(name)) continue;
    code += fmt::format("using hostcore_tiling::{};\nnamespace optiling {{ using ::{}; }}\n", name,
                        name);
  }
  return code;
}

}  // namespace hostcore::tools
