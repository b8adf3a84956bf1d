#include "reference/bench/armnn_network.h"

#include <memory>
#include <utility>

#include <armnn/ArmNN.hpp>

#include "reference/bench/workloads.h"

namespace pipecheck::bench {
namespace {

armnn::INetworkPtr MakeChain() {
  armnn::INetworkPtr network = armnn::INetwork::Create();
  armnn::IConnectableLayer* last = network->AddInputLayer(0);
  for (std::size_t index = 0; index <= kLayers; ++index) {
    auto* next = index < kLayers ? network->AddActivationLayer({}) : network->AddOutputLayer(0);
    last->GetOutputSlot(0).SetTensorInfo(armnn::TensorInfo({1, 1}, armnn::DataType::Float32));
    last->GetOutputSlot(0).Connect(next->GetInputSlot(0));
    last = next;
  }
  return network;
}

}  // namespace

std::function<void()> LoadArmNnNetwork(bool profiling) {
  armnn::IRuntime::CreationOptions options;
  options.m_ProfilingOptions.m_EnableProfiling = profiling;
  options.m_ProfilingOptions.m_TimelineEnabled = profiling;
  options.m_DynamicBackendsPath = ARMNN_BACKENDS_DIR;
  const std::shared_ptr<armnn::IRuntime> runtime = armnn::IRuntime::Create(options);

  armnn::NetworkId id = 0;
  auto chain = armnn::Optimize(*MakeChain(), {armnn::Compute::CpuRef}, runtime->GetDeviceSpec());
  Require(runtime->LoadNetwork(id, std::move(chain)) == armnn::Status::Success, "Arm NN loads");

  const auto value = std::make_shared<float>();
  const armnn::InputTensors inputs{{0, {runtime->GetInputTensorInfo(id, 0), value.get()}}};
  const armnn::OutputTensors outputs{{0, {runtime->GetOutputTensorInfo(id, 0), value.get()}}};
  return [runtime, id, value, inputs, outputs] {
    Require(runtime->EnqueueWorkload(id, inputs, outputs) == armnn::Status::Success, "Arm NN runs");
  };
}

}  // namespace pipecheck::bench
