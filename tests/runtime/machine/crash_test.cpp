#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "hostcore/process.h"
#include "support/kernel_test.h"
#include "support/shortcuts.h"

// The host outlives what its kernels do.
namespace hostcore::testing {
namespace {

using namespace AscendC;

__attribute__((no_sanitize("address", "thread", "undefined"))) void store_to(
    std::uintptr_t address) {
  *reinterpret_cast<volatile char*>(address) = 1;
}
constexpr std::uint32_t kLineOfStore = __LINE__ - 2;

LaunchResult on_core_two(const std::function<void()>& crash) {
  catch_crashes();
  return run_kernel(
      [&] {
        if (GetBlockIdx() == 2) crash();
        SyncAll();
      },
      {}, 4);
}

TEST(Crash, AStrayPointerIsAFaultOfItsCoreAndTheNextLaunchRuns) {
  for (const std::uintptr_t address : {8UL, 1UL << 20, 1UL << 62}) {
    const LaunchResult result = on_core_two([&] { store_to(address); });
    ASSERT_TRUE(faulted(result, FaultId::GmBounds, "core 2"));
    // The line is known only where the tests are built with line numbers.
    EXPECT_EQ(result.error()->line, result.error()->file.empty() ? 0 : kLineOfStore);
  }
  EXPECT_TRUE(succeeded(on_core_two([] {})));
}

TEST(Crash, SignalsThatWereBlockedForTheHandlerAreUnblockedAfterIt) {
  catch_crashes();
  struct sigaction ours {};
  sigaction(SIGSEGV, nullptr, &ours);
  struct sigaction blocking = ours;
  sigaddset(&blocking.sa_mask, SIGUSR1);
  sigaction(SIGSEGV, &blocking, nullptr);
  EXPECT_TRUE(faulted(launch({}, [] { store_to(8); }), FaultId::GmBounds, "wild pointer"));
  sigaction(SIGSEGV, &ours, nullptr);
  sigset_t blocked;
  pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
  EXPECT_EQ(sigismember(&blocked, SIGUSR1), 0);
}

TEST(Crash, InCompiledCodeItHasTheLineThatItHasInOurLoops) {
  constexpr std::uint32_t kCount = 4096;
  catch_crashes();
  void* const read_only =
      mmap(nullptr, kCount * sizeof(float), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const auto line_with = [&](void (*enter)()) {
    const LaunchResult result = launch({}, [&] {
      enter();
      TPipe pipe;
      const auto values = make_local<float>(pipe, kCount);
      GlobalTensor<float> gm;
      gm.SetGlobalBuffer(static_cast<float*>(read_only));
      Duplicate(values, 1.0F, kCount);
      DataCopy(gm, values, kCount);
    });
    EXPECT_TRUE(faulted(result, FaultId::GmBounds, "follows a pointer"));
    return result.ok() ? 0 : result.error()->line;
  };
  [[maybe_unused]] const auto compiled = line_with(enter_with<detail::Shortcuts::Chains>);
  // Under ThreadSanitizer our loops crash in its own memcpy, and have that line.
#ifndef __SANITIZE_THREAD__
  EXPECT_EQ(compiled, line_with(enter_with<detail::Shortcuts::None>));
#endif
  munmap(read_only, kCount * sizeof(float));
}

#ifdef __x86_64__
__attribute__((no_sanitize("undefined"))) void divide(std::int64_t dividend, std::int64_t divisor) {
  [[maybe_unused]] const volatile std::int64_t quotient = dividend / divisor;
}

TEST(Crash, ADivisionThatTrapsIsAFault) {
  EXPECT_TRUE(faulted(on_core_two([] { divide(1, 0); }), FaultId::ParameterRange, "core 2"));
  EXPECT_TRUE(faulted(on_core_two([] { divide(INT64_MIN, -1); }), FaultId::ParameterRange, "-1"));
}
#endif

TEST(Crash, ASignalOutsideAKernelStillEndsTheProcess) {
  catch_crashes();
  if (fork() == 0) {
    close(STDERR_FILENO);
    store_to(8);
    _exit(0);
  }
  int status = 0;
  wait(&status);
  EXPECT_NE(status, 0);
}

TEST(Fork, AChildLaunchesWhateverItsParentsThreadsWereDoing) {
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__) || !defined(__x86_64__)
  GTEST_SKIP() << "sanitizers and emulators have locks of their own that a fork inherits";
#endif
  const auto launches = [] {
    const GmArray<std::uint8_t> memory(1 << 20);
    return launch(
               {.block_dim = 8}, [](std::uint8_t*) {}, memory.address())
        .ok();
  };
  ASSERT_TRUE(launches());
  const std::jthread busy([&](const std::stop_token& token) {
    while (!token.stop_requested()) launches();
  });
  int status = 0;
  for (int i = 0; i < 50 && status == 0; ++i) {
    if (fork() == 0) {
      alarm(20);
      _exit(launches() ? 0 : 1);
    }
    wait(&status);
  }
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace hostcore::testing
