// A small inference loop on Arm NN, with external profiling switched on.
// Usage: armnn-example [INFERENCES]      Without a count it runs until it is stopped.

#include <array>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <limits>
#include <thread>
#include <utility>

#include <armnn/ArmNN.hpp>

#include "helpers.h"

namespace {

constexpr unsigned kWidth = 16;
constexpr std::chrono::milliseconds kInterval(20);

// image -> relu -> residual (relu + image) -> softmax -> scores
armnn::INetworkPtr MakeNetwork() {
  armnn::INetworkPtr network = armnn::INetwork::Create();
  armnn::ActivationDescriptor activation;
  activation.m_Function = armnn::ActivationFunction::ReLu;

  auto* image = network->AddInputLayer(0, "image");
  auto* relu = network->AddActivationLayer(activation, "relu");
  auto* residual = network->AddAdditionLayer("residual");
  auto* softmax = network->AddSoftmaxLayer({}, "softmax");
  auto* scores = network->AddOutputLayer(0, "scores");

  const armnn::TensorInfo tensor({1, kWidth}, armnn::DataType::Float32);
  const auto connect = [&](auto* from, auto* to, unsigned input) {
    from->GetOutputSlot(0).SetTensorInfo(tensor);
    from->GetOutputSlot(0).Connect(to->GetInputSlot(input));
  };
  connect(image, relu, 0);
  connect(relu, residual, 0);
  connect(image, residual, 1);
  connect(residual, softmax, 0);
  connect(softmax, scores, 0);
  return network;
}

void Run(std::uint64_t inferences) {
  armnn::IRuntime::CreationOptions options;
  options.m_ProfilingOptions.m_EnableProfiling = true;
  options.m_ProfilingOptions.m_TimelineEnabled = true;
  options.m_DynamicBackendsPath = ARMNN_BACKENDS_DIR;  // Debian's built-in path is wrong.
  const armnn::IRuntimePtr runtime = armnn::IRuntime::Create(options);

  armnn::NetworkId id = 0;
  auto network =
      armnn::Optimize(*MakeNetwork(), {armnn::Compute::CpuRef}, runtime->GetDeviceSpec());
  if (runtime->LoadNetwork(id, std::move(network)) != armnn::Status::Success) {
    throw armnn::RuntimeException("can't load the network");
  }

  std::array<float, kWidth> input{};
  std::array<float, kWidth> output{};
  const armnn::InputTensors inputs{
      {0, {Constant(runtime->GetInputTensorInfo(id, 0)), input.data()}}};
  const armnn::OutputTensors outputs{{0, {runtime->GetOutputTensorInfo(id, 0), output.data()}}};
  for (std::uint64_t done = 0; done < inferences; ++done) {
    input[done % kWidth] = static_cast<float>(done % 7);
    if (runtime->EnqueueWorkload(id, inputs, outputs) != armnn::Status::Success) {
      throw armnn::RuntimeException("an inference failed");
    }
    std::this_thread::sleep_for(kInterval);
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::uint64_t inferences = std::numeric_limits<std::uint64_t>::max();
  if (argc > 2 || (argc == 2 && !ReadNumber(argv[1], inferences))) {
    std::cerr << "Usage: armnn-example [INFERENCES]\n";
    return 2;
  }
  // As in most programs, an exception from Arm NN ends this one.
  Run(inferences);
}
