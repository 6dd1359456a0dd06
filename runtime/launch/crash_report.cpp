#include "launch/crash_report.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <sstream>
#include <string>

#include "base/message.h"
#include "machine/core.h"
#include "machine/team.h"

namespace hostcore {
namespace {

// One "file:line" for each function inlined at the address, innermost first.
std::string source_lines_at(const char* address) {
  Dl_info symbol{};
  link_map* object = nullptr;
  int ends[2];
  if (dladdr1(address, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0 ||
      pipe(ends) != 0) {
    return "";
  }
  std::string words[] = {
      "addr2line", "-ie", *object->l_name != 0 ? object->l_name : message("/proc/{}/exe", getpid()),
      message("{:x}", reinterpret_cast<std::uintptr_t>(address) - object->l_addr)};
  char* const command[] = {words[0].data(), words[1].data(), words[2].data(), words[3].data(),
                           nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t child = 0;
  const bool started = posix_spawnp(&child, command[0], &actions, nullptr, command, environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string text;
  char piece[512];
  for (ssize_t bytes = 0; (bytes = read(ends[0], piece, sizeof(piece))) > 0;)
    text.append(piece, static_cast<std::size_t>(bytes));
  close(ends[0]);
  if (started) waitpid(child, nullptr, 0);
  return text;
}

bool is_users_line(const std::string& line) {
  for (const char* part : {"?", "/ascendc_api/", "/include/hostcore/", "/include/c++/"}) {
    if (line.find(part) != std::string::npos) return false;
  }
  return true;
}

const void* object_of(const void* address) {
  Dl_info symbol{};
  return dladdr(address, &symbol) != 0 ? symbol.dli_fbase : nullptr;
}

// The innermost line on the stack that is neither ours nor the C library's, or nothing.
std::string crashed_line(const void* instruction) {
  void* frames[16];
  void** const end = frames + backtrace(frames, std::size(frames));
  const void* const libraries[] = {object_of(name_of(FaultId::Assertion)),
                                   object_of(dlsym(RTLD_NEXT, "getpid"))};
  for (void** frame = std::find(frames, end, instruction); frame != end; ++frame) {
    if (std::ranges::count(libraries, object_of(*frame)) != 0) continue;
    // A return address is just past its call.
    std::istringstream lines(
        source_lines_at(static_cast<const char*>(*frame) - (*frame == instruction ? 0 : 1)));
    for (std::string line; std::getline(lines, line);) {
      if (is_users_line(line)) return line.substr(0, line.find(" (discriminator"));
    }
  }
  return "";
}

const void* instruction_in(const ucontext_t& context) {
#ifdef __x86_64__
  return __builtin_bit_cast(const void*, context.uc_mcontext.gregs[REG_RIP]);
#else
  return __builtin_bit_cast(const void*, context.uc_mcontext.pc);
#endif
}

// Little of this is safe in a handler, but the process is lost already, and the alarm ends a hang.
void on_crash(int signal, siginfo_t* info, void* context) {
  if (const Core* core = Core::current_or_null(); core != nullptr && info->si_code > 0) {
    static std::atomic_flag is_reporting;
    while (is_reporting.test_and_set()) pause();
    alarm(20);
    std::fputs(core->printed.c_str(), stdout);
    std::fflush(stdout);
    const std::string line = crashed_line(instruction_in(*static_cast<ucontext_t*>(context)));
    const std::string what =
        signal == SIGFPE ? "the kernel divides an integer by zero"
                         : message("the kernel follows a pointer to {}, where there is no memory",
                                   static_cast<const void*>(info->si_addr));
    std::fputs(message("{}: error: {}\n  kernel {}, core {}\n", line.empty() ? "hostcore" : line,
                       what, core->team().launch().kernel, core->identity.block_index)
                   .c_str(),
               stderr);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

bool install_handlers() {
  for (const int signal : {SIGFPE, SIGSEGV, SIGBUS}) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_sigaction = on_crash;
    action.sa_flags = SA_SIGINFO;
    sigaction(signal, &action, nullptr);
  }
  return true;
}

}  // namespace

void report_kernel_crashes() { [[maybe_unused]] static const bool kInstalled = install_handlers(); }

}  // namespace hostcore
