#include "pipecheck/wire/defect.h"

namespace pipecheck {

bool IsTolerable(DefectKind kind) {
  switch (kind) {
    case DefectKind::kStreamId:
    case DefectKind::kSequenceNumber:
    case DefectKind::kStringPadding:
    case DefectKind::kCharacterSet:
    case DefectKind::kOldForm:
    case DefectKind::kNullOffset:
    case DefectKind::kZeroMultiplier:
    case DefectKind::kShortDirectory:
      return true;
    default:
      return false;
  }
}

}  // namespace pipecheck
