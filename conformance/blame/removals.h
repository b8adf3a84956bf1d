// The ways to take an act out of a walk. Each leaves the rest as it is.
#pragma once

#include "conformance/blame/acts.h"

namespace pipecheck::conformance::removals {

using Removal = Walk(const Provocation& provocation, Walk walk);

// From a walk for a target.
Removal AcknowledgeAtOnce;
Removal DropItsSteps;
Removal DropItsCuts;
Removal CommandOneByOne;
Removal SelectPlainly;
Removal KeepReading;
Removal EndBeforeIt;
Removal KeepOneSession;

// From a walk for a host.
Removal DropStepsThatDoIt;
Removal LeavePolitely;
Removal StopShortOfIt;
Removal ReadAllCommands;
Removal KeepFewTargets;
Removal KeepTargetsThatStay;
Removal KeepOneTarget;
Removal SendWholePackets;
Removal SendOneByOne;
Removal SendWholeDirectory;
Removal SendVersionOne;
Removal SendUsualTable;
Removal SendUsualLayout;
Removal SendPlainDirectory;
Removal SendLittleEndian;

}  // namespace pipecheck::conformance::removals
