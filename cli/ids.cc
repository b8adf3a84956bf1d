#include "cli/judging.h"

namespace pipecheck::cli {

reports::Ids AllIds() {
  reports::Ids ids{.cases = {"trace"}};
  return ids;
}

}  // namespace pipecheck::cli
