// Tells objects when the program forks. The child has only the thread that forked, so no lock may
// be held by another at that moment.
#pragma once

namespace pipecheck::target {

class ForkWatcher {
 public:
  // Takes the object's locks. The other two give them up.
  virtual void BeforeFork() = 0;
  virtual void InParent() = 0;
  virtual void InChild() = 0;

  // Call them when the object is whole, and before its destruction begins. Watch throws
  // std::bad_alloc.
  void Watch();
  void StopWatching();

 protected:
  ~ForkWatcher() = default;

 private:
  static void TellAll(void (ForkWatcher::*call)());

  ForkWatcher* next_ = nullptr;
};

}  // namespace pipecheck::target
