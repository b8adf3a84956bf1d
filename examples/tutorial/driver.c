// A small target with one counter, written from docs/specification.md. It has three faults on
// purpose, which docs/tutorial.md finds and fixes. Do not copy it without those fixes.

#define _GNU_SOURCE  // for ppoll

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

// The first word of each packet's header.
enum {
  kMetadata = 0x00000000,
  kAcknowledgement = 0x00010000,
  kDirectory = 0x00020000,
  kDirectoryRequest = 0x00030000,
  kSelection = 0x00040000,
  kCapture = 0x0c000000,
};

enum { kVersion = 0x00400000, kQueueDepthUid = 1, kMinPeriodUs = 10000, kMaxCommand = 1 << 20 };

typedef struct {
  int fd;
  bool acknowledged;
  uint32_t period_us;  // 0 while the counter is not selected
  uint64_t next_capture_ns;
} Session;

static uint64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC_RAW, &now);
  return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

// Numbers go out in this machine's byte order. The host learns it from the metadata.
static bool send_packet(int fd, uint32_t type, const void* body, uint32_t length) {
  const uint32_t header[] = {type, length};
  return send(fd, header, sizeof header, MSG_NOSIGNAL) == sizeof header &&
         send(fd, body, length, MSG_NOSIGNAL) == length;
}

static bool receive(int fd, void* bytes, uint32_t size) {
  return size == 0 || recv(fd, bytes, size, 0) == size;
}

static bool send_metadata(int fd) {
  const struct {
    uint32_t magic, version, max_data_length, pid;
    uint32_t offsets[5];  // of description, hardware, software, process name and version table
    uint32_t zero;
    char name[12], empty[4];
    uint32_t entries, table[6][2];
  } body = {
      .magic = 0x45495434,
      .version = kVersion,
      .max_data_length = 4096,
      .pid = getpid(),
      .offsets = {40, 52, 52, 40, 56},
      .name = "Tutorial",
      .entries = 6 << 16,
      .table = {{kMetadata, kVersion},
                {kAcknowledgement, kVersion},
                {kDirectory, kVersion},
                {kDirectoryRequest, kVersion},
                {kSelection, kVersion},
                {kCapture, kVersion}},
  };
  return send_packet(fd, kMetadata, &body, sizeof body);
}

// One category with one counter. An offset counts from the start of the part that contains it.
static bool send_directory(int fd) {
  const struct __attribute__((packed)) {
    uint32_t devices[2], sets[2], categories[2];  // each a count and the offset of a table
    uint32_t category_table[1];
    uint32_t counters[2], category_name_offset, category_name_size;
    char category_name[4];
    uint32_t counter_table[1];
    uint32_t uids, device_and_set, class_and_interpolation;
    double multiplier;
    uint32_t name_offset, description_offset, units_offset, name_size;
    char name[12];
  } body = {
      .categories = {1 << 16, 24},
      .category_table = {4},
      .counters = {1 << 16, 20},
      .category_name_offset = 12,
      .category_name_size = sizeof "NPU",
      .category_name = "NPU",
      .counter_table = {4},
      .uids = kQueueDepthUid << 16 | kQueueDepthUid,
      .class_and_interpolation = 1 << 16,  // absolute, drawn as a line
      .multiplier = 1,
      .name_offset = 32,
      .description_offset = 32,  // the name serves as the description too
      .name_size = sizeof "Queue depth",
      .name = "Queue depth",
  };
  return send_packet(fd, kDirectory, &body, sizeof body);
}

static bool send_capture(int fd) {
  struct {
    uint64_t time_ns;
    uint16_t uid;
    uint32_t value;
  } body = {0};
  body.time_ns = now_ns();
  body.uid = kQueueDepthUid;
  body.value = body.time_ns / 100000000 % 8;  // a real driver would ask its hardware
  return send_packet(fd, kCapture, &body, sizeof body);
}

// A selection is a period and a list of uids. The echo tells the host what will really be captured.
static bool select_counters(Session* session, const uint8_t* body, uint32_t length) {
  struct __attribute__((packed)) {
    uint32_t period_us;
    uint16_t uid;
  } echo = {0, kQueueDepthUid};
  bool selected = false;
  for (uint32_t at = 4; at + 2 <= length; at += 2) {
    selected |= memcmp(body + at, &echo.uid, 2) == 0;
  }
  if (selected) memcpy(&echo.period_us, body, 4);
  if (echo.period_us > 0 && echo.period_us < kMinPeriodUs) echo.period_us = kMinPeriodUs;

  session->period_us = echo.period_us;
  session->next_capture_ns = now_ns();
  return send_packet(session->fd, kSelection, &echo, echo.period_us > 0 ? sizeof echo : 0);
}

static bool obey_command(Session* session) {
  static uint8_t body[kMaxCommand];
  uint32_t header[2];
  if (!receive(session->fd, header, sizeof header)) return false;
  const uint32_t type = header[0], length = header[1];
  if (length > sizeof body || !receive(session->fd, body, length)) return false;

  if (!session->acknowledged) {
    session->acknowledged = type == kAcknowledgement;
    return !session->acknowledged || send_directory(session->fd);
  }
  if (type == kDirectoryRequest) return send_directory(session->fd);
  if (type == kSelection) return select_counters(session, body, length);
  return true;  // other commands are skipped
}

// Obeys commands and sends captures until the session ends.
static void serve(int fd) {
  Session session = {.fd = fd};
  bool open = send_metadata(fd);
  while (open) {
    const uint64_t now = now_ns();
    const uint64_t wait_ns = session.next_capture_ns > now ? session.next_capture_ns - now : 0;
    const struct timespec wait = {(time_t)(wait_ns / 1000000000), (long)(wait_ns % 1000000000)};
    struct pollfd input = {.fd = fd, .events = POLLIN};
    if (session.period_us > 0 && wait_ns == 0) {
      open = send_capture(fd);
      session.next_capture_ns += session.period_us * UINT64_C(1000);
    } else if (ppoll(&input, 1, session.period_us > 0 ? &wait : NULL, NULL) > 0) {
      open = obey_command(&session);
    }
  }
}

int main(void) {
  // The name is padded with NULs, so the length is that of the whole struct.
  struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = "\0gatord_namespace"};
  // With a name of its own for each case, pipecheck can run cases in parallel on any machine.
  const char* name = getenv("PIPECHECK_ENDPOINT");
  if (name && name[0] == '@') strncpy(address.sun_path + 1, name + 1, sizeof address.sun_path - 2);

  for (;;) {
    const int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (connect(fd, (const struct sockaddr*)&address, sizeof address) == 0) {
      serve(fd);
      fputs("driver: lost the host\n", stderr);
      abort();
    }
    close(fd);
    usleep(100000);  // then look for a host again
  }
}
