#include "conformance/model/host_model.h"

#include <functional>
#include <vector>

#include <gmock/gmock.h>

#include "conformance/model/test_support.h"

namespace pipecheck::conformance {
namespace {

TEST(HostModel, HoldsTheLastCommandsAgainstTheOrders) {
  const Orders capture{true, 20ms};
  const Orders stop{};
  const std::vector<Uid> all = PlainDirectory().Uids();
  struct Row {
    const char* name;
    Orders orders;
    std::vector<Packet> commands;
    bool obeys;
  };
  for (const Row& row : std::vector<Row>{
           {"captures", capture, {PeriodicSelection{20ms, all}, ActivateTimeline{}}, true},
           {"rounds the period", capture, {PeriodicSelection{10ms, all}, ActivateTimeline{}}, true},
           {"has another period",
            capture,
            {PeriodicSelection{1ms, all}, ActivateTimeline{}},
            false},
           {"leaves out a counter",
            capture,
            {PeriodicSelection{20ms, {11}}, ActivateTimeline{}},
            false},
           {"forgets the timeline", capture, {PeriodicSelection{20ms, all}}, false},
           {"stays idle", stop, {}, true},
           {"stops", stop, {PeriodicSelection{20ms, all}, PeriodicSelection{.empty = true}}, true},
           {"goes on", stop, {PeriodicSelection{20ms, all}}, false},
           {"leaves the timeline on", stop, {ActivateTimeline{}}, false},
       }) {
    HostModel model;
    model.OnSent(SampleMetadata(), {});
    model.OnCommand(Acknowledgement{}, {});
    model.OnSent(PlainDirectory(), {});
    for (const Packet& command : row.commands) model.OnCommand(command, {});
    EXPECT_EQ(!model.Disobedience(row.orders), row.obeys) << row.name;
  }
}

}  // namespace
}  // namespace pipecheck::conformance
