// An Arm NN program for the tests of pipecheck record. It obeys commands on standard input, and
// prints "done" after each.
//
//   runtime off|counters|timeline   creates one more, with that much profiling switched on
//   load LAYERS                     a network into the newest, with layers l0, l1 and so on
//   run COUNT PAUSE_US              inferences of every network in turn
//   unload                          the newest network
//   async LAYERS COUNT              loads one more, and runs it through the asynchronous API
//   fork                            goes on in a child, and ends when that does
//   exit                            without destroying a runtime
//   vanish                          without running any exit handler

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <armnn/ArmNN.hpp>

#include "../helpers.h"

namespace {

constexpr unsigned kWidth = 16;

armnn::IRuntimePtr MakeRuntime(const std::string& profiling) {
  armnn::IRuntime::CreationOptions options;
  options.m_DynamicBackendsPath = ARMNN_BACKENDS_DIR;
  options.m_ProfilingOptions.m_EnableProfiling = profiling != "off";
  options.m_ProfilingOptions.m_TimelineEnabled = profiling == "timeline";
  return armnn::IRuntime::Create(options);
}

armnn::IOptimizedNetworkPtr MakeChain(armnn::IRuntime& runtime, unsigned layers) {
  const armnn::INetworkPtr network = armnn::INetwork::Create();
  std::vector chain{network->AddInputLayer(0, "in")};
  for (unsigned i = 0; i < layers; ++i)
    chain.push_back(network->AddActivationLayer({}, ("l" + std::to_string(i)).c_str()));
  chain.push_back(network->AddOutputLayer(0, "out"));
  for (std::size_t i = 1; i < chain.size(); ++i) {
    chain[i - 1]->GetOutputSlot(0).SetTensorInfo({{1, kWidth}, armnn::DataType::Float32});
    chain[i - 1]->GetOutputSlot(0).Connect(chain[i]->GetInputSlot(0));
  }
  return armnn::Optimize(*network, {armnn::Compute::CpuRef}, runtime.GetDeviceSpec());
}

armnn::NetworkId LoadChain(armnn::IRuntime& runtime, unsigned layers) {
  armnn::NetworkId id = 0;
  if (runtime.LoadNetwork(id, MakeChain(runtime, layers)) != armnn::Status::Success) std::abort();
  return id;
}

void RunOnce(armnn::IRuntime& runtime, armnn::NetworkId id) {
  std::array<float, kWidth> input{};
  auto output = input;
  runtime.EnqueueWorkload(id, {{0, {Constant(runtime.GetInputTensorInfo(id, 0)), input.data()}}},
                          {{0, {runtime.GetOutputTensorInfo(id, 0), output.data()}}});
}

void RunAsynchronously([[maybe_unused]] armnn::IRuntime& runtime, [[maybe_unused]] unsigned layers,
                       [[maybe_unused]] unsigned count) {
#if ARMNN_MAJOR_VERSION == 33
  armnn::NetworkId id = 0;
  std::string error;
  const armnn::INetworkProperties properties(true, armnn::MemorySource::Undefined,
                                             armnn::MemorySource::Undefined);
  if (runtime.LoadNetwork(id, MakeChain(runtime, layers), error, properties) !=
      armnn::Status::Success)
    std::abort();
  const auto memory = runtime.CreateWorkingMemHandle(id);
  std::array<float, kWidth> input{};
  auto output = input;
  for (unsigned i = 0; i < count; ++i) {
    runtime.Execute(*memory, {{0, {Constant(runtime.GetInputTensorInfo(id, 0)), input.data()}}},
                    {{0, {runtime.GetOutputTensorInfo(id, 0), output.data()}}});
  }
#else
  std::abort();
#endif
}

template <typename Value>
Value Argument() {
  Value value{};
  std::cin >> value;
  return value;
}

}  // namespace

int main() {
  std::vector<armnn::IRuntimePtr> runtimes;
  std::vector<std::pair<armnn::IRuntime*, armnn::NetworkId>> networks;
  for (std::string command; std::cin >> command; std::cout << "done\n" << std::flush) {
    if (command == "runtime") {
      runtimes.push_back(MakeRuntime(Argument<std::string>()));
    } else if (command == "load") {
      networks.emplace_back(runtimes.back().get(),
                            LoadChain(*runtimes.back(), Argument<unsigned>()));
    } else if (command == "run") {
      const auto count = Argument<unsigned>();
      const std::chrono::microseconds pause(Argument<unsigned>());
      for (unsigned i = 0; i < count; ++i) {
        for (const auto& [runtime, id] : networks) RunOnce(*runtime, id);
        std::this_thread::sleep_for(pause);
      }
    } else if (command == "unload") {
      networks.back().first->UnloadNetwork(networks.back().second);
      networks.pop_back();
    } else if (command == "async") {
      const auto layers = Argument<unsigned>();
      RunAsynchronously(*runtimes.back(), layers, Argument<unsigned>());
    } else if (command == "fork") {
      if (fork() != 0) std::exit(wait(nullptr) > 0 ? 0 : 2);
    } else if (command == "exit") {
      std::exit(0);
    } else {
      std::_Exit(command == "vanish" ? 0 : 2);
    }
  }
}
