// Several copies of the library in one process, and the shared one.

#include <dlfcn.h>

#include <filesystem>
#include <latch>

#include "pipecheck/c/target.h"
#include "reference/target_c/guests/counting_host.h"

namespace pipecheck::target {
namespace {

template <typename Function>
Function* SymbolOf(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

TEST(Copies, ShareNothingAndCanBeUnloadedWhileAThreadLivesOn) {
  std::array<CountingHost, 2> hosts;
  const std::string second = testing::TempDir() + hosts[1].endpoint() + ".so";
  std::filesystem::copy_file(GUEST_PLUGIN, second);
  const std::array plugins{dlopen(GUEST_PLUGIN, RTLD_NOW | RTLD_GLOBAL),
                           dlopen(second.c_str(), RTLD_NOW | RTLD_GLOBAL)};
  for (std::size_t i = 0; i < 2; ++i)
    ASSERT_TRUE(
        SymbolOf<bool(const char*)>(plugins.at(i), "plugin_start")(hosts.at(i).endpoint().c_str()));

  std::latch recorded(1);
  std::latch unloaded(1);
  const std::array works{SymbolOf<void()>(plugins[0], "plugin_work"),
                         SymbolOf<void()>(plugins[1], "plugin_work")};
  std::thread worker([&] {
    for (int runs = 0; runs < 200; ++runs) works.at(runs % 2)();
    recorded.count_down();
    unloaded.wait();
  });
  recorded.wait();
  for (void* plugin : plugins) {
    SymbolOf<void()>(plugin, "plugin_end")();
    dlclose(plugin);
  }
  for (const char* path : {GUEST_PLUGIN, second.c_str()})
    EXPECT_EQ(dlopen(path, RTLD_NOW | RTLD_NOLOAD), nullptr);
  unloaded.count_down();
  worker.join();
  std::filesystem::remove(second);
  for (CountingHost& host : hosts) EXPECT_EQ(host.AwaitEnd().events, 200);
}

TEST(SharedLibrary, TakesStructsOfEarlierAndLaterSizes) {
  void* const library = dlopen(SHARED_LIBRARY, RTLD_NOW);
  ASSERT_NE(library, nullptr) << dlerror();
  const auto create = SymbolOf<decltype(pipecheck_create_sized)>(library, "pipecheck_create_sized");
  const auto destroy = SymbolOf<decltype(pipecheck_destroy)>(library, "pipecheck_destroy");
  struct Later {
    pipecheck_options options{};
    std::uint64_t added = 0;
  } later;
  pipecheck_profiler* profiler = nullptr;
  EXPECT_EQ(create(sizeof later, &later.options, &profiler), PIPECHECK_OK);
  destroy(profiler);
  later.added = 1;
  EXPECT_EQ(create(sizeof later, &later.options, &profiler), PIPECHECK_INVALID_ARGUMENT);

  // What lies behind an earlier struct is not read.
  later.options.endpoint = "tcp:";
  EXPECT_EQ(create(sizeof later.options, &later.options, &profiler), PIPECHECK_INVALID_ARGUMENT);
  EXPECT_EQ(create(0, &later.options, &profiler), PIPECHECK_OK);
  destroy(profiler);
}

}  // namespace
}  // namespace pipecheck::target
