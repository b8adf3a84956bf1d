// pthread_cancel ends a thread in its next wait, read or write. The library can't be left there:
// a destructor would abort the program, and musl would not even give up the locks.
// Android has no cancellation.
#pragma once

#include <pthread.h>

namespace pipecheck::target {

// While it lives, a request to cancel the thread stays pending.
class NoCancel {
 public:
  NoCancel(const NoCancel&) = delete;
  NoCancel& operator=(const NoCancel&) = delete;

#ifdef __ANDROID__
  NoCancel() {}
#else
  NoCancel() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
  ~NoCancel() { pthread_setcancelstate(before_, &before_); }

 private:
  int before_ = PTHREAD_CANCEL_ENABLE;
#endif
};

// Call it only where nothing is held.
inline void CancellationPoint() {
#ifndef __ANDROID__
  pthread_testcancel();
#endif
}

}  // namespace pipecheck::target
