/* The locks that Jolt's headers name, which libc++ for WASI lacks. There is one thread, so they need not act, but they
 * must have the sizes of Emscripten's: Jolt's objects hold them. */
#ifndef WEB_JOLT_THREADS_HPP
#define WEB_JOLT_THREADS_HPP

namespace std {

class mutex {
  public:
    void lock() {}
    bool try_lock() { return true; }
    void unlock() {}

  private:
    [[maybe_unused]] int words_[6] = {};
};

class shared_mutex {
  public:
    void lock() {}
    void unlock() {}
    void lock_shared() {}
    void unlock_shared() {}

  private:
    [[maybe_unused]] int words_[31] = {};
};

class thread;
template <typename Mutex> class shared_lock;
template <typename Mutex> class unique_lock;
template <typename Mutex> struct [[maybe_unused]] lock_guard {
    explicit lock_guard(Mutex & /*mutex*/) {}
};

} // namespace std

#endif
