#include "reference/target/settings.h"

#include <algorithm>
#include <limits>

#include "pipecheck/wire/packet_type.h"
#include "reference/target/text.h"

// The program's name. glibc, musl and Android's bionic all export it, and no header declares it.
extern "C" char* __progname;

namespace pipecheck::target {

ProfilerOptions Settle(ProfilerOptions options) {
  using std::chrono::microseconds;
  using std::chrono::milliseconds;

  if (options.clock == nullptr) options.clock = &SystemClock();
  if (options.process_name.empty()) options.process_name = __progname;
  for (std::string* text : {&options.info, &options.hardware_version, &options.software_version,
                            &options.process_name}) {
    *text = ToAscii(*text, 255);
  }

  if (options.metadata_interval <= Duration::zero()) options.metadata_interval = kNever;
  for (Duration* interval :
       {&options.retry_interval, &options.metadata_interval, &options.flush_interval}) {
    *interval = std::clamp<Duration>(*interval, milliseconds(1), kNever);
  }
  options.min_period = std::clamp(options.min_period, microseconds(1),
                                  microseconds(std::numeric_limits<std::uint32_t>::max()));

  options.max_data_length = std::clamp<std::uint32_t>(options.max_data_length, 4096, kMaxBodySize);
  options.buffer_size = std::clamp<std::size_t>(options.buffer_size, 512, options.max_data_length);
  options.buffer_count = std::min<std::size_t>(options.buffer_count, 1 << 24);
  return options;
}

}  // namespace pipecheck::target
