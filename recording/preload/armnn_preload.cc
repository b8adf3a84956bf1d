// Switches external profiling on in a program that uses libarmnn.so. Load it with LD_PRELOAD.
//
// It stands in for the two calls that create a runtime. So that a large network fits through, it
// also enlarges the pool of packet buffers, and makes the sending thread wait for a full socket.
// It does not link Arm NN, so it has no effect on a shell or on Python until they
// load that. The layout of the options is that of the headers that it was built with, so with any
// other release it changes nothing.

#include <dlfcn.h>
#include <link.h>
#include <poll.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include <armnn/IRuntime.hpp>
#include <armnn/Version.hpp>

namespace {

using Options = armnn::IRuntime::CreationOptions;

// Of 4 KiB each. Arm NN starts with 5, and under load takes up to three times the number.
constexpr unsigned kBuffers = 4096;

// Empty if there is none. Python loads it privately, where RTLD_NEXT does not look.
std::string LoadedLibrary() {
  std::string path;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
        if (std::string_view(library->dlpi_name).find("/libarmnn.so") == std::string_view::npos)
          return 0;
        *static_cast<std::string*>(found) = library->dlpi_name;
        return 1;
      },
      &path);
  return path;
}

std::string OwnRelease() { return "libarmnn.so." + std::to_string(ARMNN_MAJOR_VERSION); }

bool IsOwnRelease() {
  // The loader knows a library by its soname, whatever its file is called.
  return dlopen(OwnRelease().c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr;
}

template <typename Function>
Function* Original(const char* symbol) {
  void* found = dlsym(RTLD_NEXT, symbol);
  if (const std::string path = LoadedLibrary(); found == nullptr && !path.empty())
    found = dlsym(dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD), symbol);
  if (found == nullptr) {
    std::fprintf(
        stderr,
        "pipecheck: the preload library can't find Arm NN's %s. Run the program without it.\n",
        symbol);
    std::abort();
  }
  return reinterpret_cast<Function*>(found);
}

template <typename Result>
Result CreateProfiled(const char* symbol, const Options& given) {
  auto* const create = Original<Result(const Options&)>(symbol);
  if (!IsOwnRelease()) {
    static std::atomic<bool> told = false;
    if (told.exchange(true)) return create(given);
    const std::string loaded = LoadedLibrary();
    std::fprintf(stderr,
                 "pipecheck: profiling stays off, because the preload library was built for %s and "
                 "the program uses %s. Build pipecheck with that release's headers.\n",
                 OwnRelease().c_str(),
                 loaded.empty() ? "an Arm NN of another name" : loaded.c_str());
    return create(given);
  }
  Options options = given;
  options.m_ProfilingOptions.m_EnableProfiling = true;
  options.m_ProfilingOptions.m_TimelineEnabled = true;
  options.m_ProfilingOptions.m_FileOnly = false;
  return create(options);
}

}  // namespace

armnn::IRuntime* armnn::IRuntime::CreateRaw(const CreationOptions& options) {
  return CreateProfiled<IRuntime*>("_ZN5armnn8IRuntime9CreateRawERKNS0_15CreationOptionsE",
                                   options);
}

armnn::IRuntimePtr armnn::IRuntime::Create(const CreationOptions& options) {
  return CreateProfiled<IRuntimePtr>("_ZN5armnn8IRuntime6CreateERKNS0_15CreationOptionsE", options);
}

// Arm NN writes each packet with this, and drops it if the socket is full. Only its sending thread
// waits here, so inferences take no longer.
extern "C" long WritePacket(int socket, const void* bytes,
                            std::size_t size) __asm__("_ZN3arm4pipe5WriteEiPKvm");

long WritePacket(int socket, const void* bytes, std::size_t size) {
  constexpr int kPatienceMs = 5000;
  static auto* const original = Original<decltype(WritePacket)>("_ZN3arm4pipe5WriteEiPKvm");
  static std::atomic<bool> stalled = false;  // Then no packet waits until one gets through.
  for (;;) {
    const long written = original(socket, bytes, size);
    if (written >= 0) stalled = false;
    if (written >= 0 || errno != EAGAIN || stalled) return written;
    pollfd room{.fd = socket, .events = POLLOUT};
    if (poll(&room, 1, kPatienceMs) != 0) continue;
    stalled = true;
    std::fputs("pipecheck: the host has stopped reading, so Arm NN drops packets.\n", stderr);
  }
}

// The pool's class is in no installed header, so its constructor goes by its linker name. Later
// releases have it in another namespace.
#define PIPECHECK_ENLARGE_POOL(function, symbol)                                       \
  extern "C" void function(void* pool, unsigned count, unsigned size) __asm__(symbol); \
  void function(void* pool, unsigned count, unsigned size) {                           \
    Original<decltype(function)>(symbol)(pool, std::max(count, kBuffers), size);       \
  }

PIPECHECK_ENLARGE_POOL(ConstructOlderPool, "_ZN5armnn9profiling13BufferManagerC1Ejj")
PIPECHECK_ENLARGE_POOL(ConstructNewerPool, "_ZN3arm4pipe13BufferManagerC1Ejj")
