// Two networks on Arm NN, in a program that leaves profiling off.
// Usage: armnn-networks LAYERS INFERENCES [WINDOW]
//
// The first network has LAYERS layers between its input and output, and the second has 3. They run
// in turn, without a pause. In the first, the layer "blur" takes longer with a larger WINDOW.

#include <array>
#include <iostream>
#include <string>
#include <utility>

#include <armnn/ArmNN.hpp>

#include "helpers.h"

namespace {

constexpr unsigned kSide = 8;

armnn::Pooling2dDescriptor Blur(unsigned window) {
  armnn::Pooling2dDescriptor blur;
  blur.m_PoolType = armnn::PoolingAlgorithm::Average;
  blur.m_PoolWidth = blur.m_PoolHeight = window;
  blur.m_StrideX = blur.m_StrideY = 1;
  blur.m_PadLeft = blur.m_PadTop = window / 2;
  blur.m_PadRight = blur.m_PadBottom = (window - 1) / 2;
  return blur;
}

// image -> blur -> step1 -> step2 ... -> result
armnn::NetworkId Load(armnn::IRuntime& runtime, unsigned layers, unsigned window) {
  const armnn::INetworkPtr network = armnn::INetwork::Create();
  armnn::IConnectableLayer* last = network->AddInputLayer(0, "image");
  const auto append = [&](armnn::IConnectableLayer* layer) {
    last->GetOutputSlot(0).SetTensorInfo({{1, 1, kSide, kSide}, armnn::DataType::Float32});
    last->GetOutputSlot(0).Connect(layer->GetInputSlot(0));
    last = layer;
  };
  append(network->AddPooling2dLayer(Blur(window), "blur"));
  for (unsigned step = 1; step < layers; ++step)
    append(network->AddActivationLayer({}, ("step" + std::to_string(step)).c_str()));
  append(network->AddOutputLayer(0, "result"));

  armnn::NetworkId id = 0;
  std::string error;
  auto optimized = armnn::Optimize(*network, {armnn::Compute::CpuRef}, runtime.GetDeviceSpec());
  if (runtime.LoadNetwork(id, std::move(optimized), error) != armnn::Status::Success)
    throw armnn::RuntimeException(error);
  return id;
}

void Infer(armnn::IRuntime& runtime, armnn::NetworkId id) {
  std::array<float, std::size_t{kSide} * kSide> input{};
  auto output = input;
  runtime.EnqueueWorkload(id, {{0, {Constant(runtime.GetInputTensorInfo(id, 0)), input.data()}}},
                          {{0, {runtime.GetOutputTensorInfo(id, 0), output.data()}}});
}

}  // namespace

int main(int argc, char** argv) {
  std::array<unsigned, 3> numbers{0, 0, 1};
  bool valid = argc == 3 || argc == 4;
  for (int i = 1; valid && i < argc; ++i) valid = ReadNumber(argv[i], numbers.at(i - 1));
  const auto [layers, inferences, window] = numbers;
  if (!valid || layers == 0 || window == 0) {
    std::cerr << "Usage: armnn-networks LAYERS INFERENCES [WINDOW]\n";
    return 2;
  }
  armnn::IRuntime::CreationOptions options;
  options.m_DynamicBackendsPath = ARMNN_BACKENDS_DIR;  // Debian's built-in path is wrong.
  const armnn::IRuntimePtr runtime = armnn::IRuntime::Create(options);
  const std::array networks{Load(*runtime, layers, window), Load(*runtime, 3, 1)};
  for (unsigned done = 0; done < inferences; ++done) {
    for (const armnn::NetworkId id : networks) Infer(*runtime, id);
  }
}
