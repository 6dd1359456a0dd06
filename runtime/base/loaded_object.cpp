#include "base/loaded_object.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "base/process.h"
#include "base/trap.h"

#ifdef HOSTCORE_BACKTRACE_HEADER
#include HOSTCORE_BACKTRACE_HEADER
#endif

namespace hostcore {
namespace {

// Calls `visit` on each loaded object until it returns true.
template <class Visit>
void for_each_object(Visit visit) {
  dl_iterate_phdr([](dl_phdr_info* info, std::size_t,
                     void* call) { return (*static_cast<Visit*>(call))(*info) ? 1 : 0; },
                  &visit);
}

}  // namespace

#ifdef HOSTCORE_BACKTRACE_HEADER
namespace {

void ignore_error(void* /*data*/, const char* /*text*/, int /*number*/) {}

// A state knows only the libraries that were loaded when it was first used, and cannot be freed.
backtrace_state* current_state() {
  static backtrace_state* state = nullptr;
  static unsigned long long loads_seen = 0;
  for_each_object([](const dl_phdr_info& info) {
    if (std::exchange(loads_seen, info.dlpi_adds) != info.dlpi_adds)
      state = backtrace_create_state(nullptr, 0, ignore_error, nullptr);
    return true;
  });
  return state;
}

// Called for each function that is inlined at an address, innermost first.
int keep_users_line(void* found, std::uintptr_t /*address*/, const char* file, int line,
                    const char* /*function*/) {
  if (file == nullptr || line == 0) return 0;
  for (const char* part : {"/include/ascendc/", "/include/hostcore/", "/include/c++/", "/bits/"}) {
    if (std::string_view(file).find(part) != std::string_view::npos) return 0;
  }
  *static_cast<SourceLine*>(found) = {file, static_cast<std::uint32_t>(line)};
  return 1;
}

}  // namespace

SourceLine users_line_at(std::uintptr_t address) {
  static ForkSafeMutex mutex;
  const std::lock_guard lock(mutex);
  SourceLine found;
  if (backtrace_state* state = current_state())
    backtrace_pcinfo(state, address, keep_users_line, ignore_error, &found);
  return found;
}
#else
SourceLine users_line_at(std::uintptr_t /*address*/) { return {}; }
#endif

bool LoadedObject::has_code_at(std::uintptr_t address) const {
  return std::ranges::any_of(code,
                             [&](const AddressRange& range) { return range.contains(address); });
}

LoadedObject loaded_object_at(const void* address) {
  LoadedObject object;
  bool is_found = false;
  for_each_object([&](const dl_phdr_info& info) {
    object = {};
    for (const auto& segment : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
      const auto thread_locals = reinterpret_cast<std::uintptr_t>(info.dlpi_tls_data);
      if (segment.p_type == PT_TLS && thread_locals != 0)
        object.variables.push_back({thread_locals, thread_locals + segment.p_memsz});
      if (segment.p_type != PT_LOAD) continue;
      const std::uintptr_t begin = info.dlpi_addr + segment.p_vaddr;
      const AddressRange range{begin, begin + segment.p_memsz};
      if ((segment.p_flags & PF_X) != 0) object.code.push_back(range);
      if ((segment.p_flags & PF_W) != 0) object.variables.push_back(range);
      is_found = is_found || range.contains(reinterpret_cast<std::uintptr_t>(address));
    }
    return is_found;
  });
  return is_found ? object : LoadedObject();
}

SourceLine users_line_of(const Trap& trap) {
  if (trap.file != nullptr) return {trap.file, trap.line};
  const LoadedObject libraries[] = {loaded_object_at(reinterpret_cast<void*>(&users_line_at)),
                                    loaded_object_at(dlsym(RTLD_NEXT, "getpid"))};
  for (int i = 0; i < trap.frame_count; ++i) {
    // A return address is just past its call.
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(trap.frames[i]) - (i > 0);
    if (libraries[0].has_code_at(address) || libraries[1].has_code_at(address)) continue;
    if (SourceLine found = users_line_at(address); !found.file.empty()) return found;
  }
  return {};
}

}  // namespace hostcore
