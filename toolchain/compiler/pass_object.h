#pragma once

#include <functional>
#include <map>
#include <memory>

#include "compiler/object_file.h"
#include "compiler/toolchain.h"
#include "hostcore/detail/kernel_image.h"

namespace hostcore::tools {

inline constexpr std::string_view kStubStart = "aclrtlaunch_";

// The object file of one pass, seen as entries and what each of them reaches.
class PassObject {
 public:
  using Symbol = ObjectFile::Symbol;

  struct Entry {
    const Symbol* function;
    const Symbol* door;
    ObjectFile::Sections reached;
    std::vector<const Symbol*> variables;  // those that each core must have its own of
    std::vector<detail::TypeMark> marks;
    bool is_confined = false;  // see probes/confinement.h
  };

  PassObject(Side for_side, std::filesystem::path file);

  const Entry* find_entry(std::string_view symbol) const;
  // Whether it defines anything besides its entries, their launch stubs and what those reach.
  bool has_host_code() const;

  const Side side;
  const std::filesystem::path path;
  const ObjectFile object;
  std::map<std::string_view, Entry> entries;  // by symbol; each instance of a template is one
};

using PassObjects = std::vector<std::unique_ptr<const PassObject>>;

// Which cores an entry needs.
struct EntryType {
  KernelType declared = KernelType::Inferred;
  KernelType inferred = KernelType::Inferred;
  bool can_be_cube_only = false;  // its Matmul object is the cube core's own
  std::map<std::uint64_t, KernelType> by_key;

  bool needs_cube_cores() const;
};

using EntryTypes = std::map<std::string_view, EntryType>;  // by symbol

// The entry declares two types for the same launches.
struct TwoKernelTypes : InputError {
  using InputError::InputError;
};

// `has_cube_work` says whether the cube side does anything that the vector side does not. That
// takes builds of its own, so it is asked only if the objects leave the type open. Throws
// TwoKernelTypes.
EntryType type_of_entry(std::string_view symbol, const PassObjects& objects, KernelType fallback,
                        const std::function<bool()>& has_cube_work);

}  // namespace hostcore::tools
