/* Jolt's state streams, over flat memory. */
#ifndef RETICK_JOLT_RECORDER_HPP
#define RETICK_JOLT_RECORDER_HPP

#include "prelude.hpp"

namespace retick::jolt {

using Bytes = std::vector<uint8_t>;

/// Counts on past its capacity, so that one pass gives the room needed.
class Writer final : public JPH::StateRecorder {
  public:
    Writer(void *buffer, size_t capacity) : buffer_(static_cast<uint8_t *>(buffer)), capacity_(capacity) {}

    void WriteBytes(const void *data, size_t count) override {
        write_at(size_, data, count);
        size_ += count;
    }
    void write_at(size_t offset, const void *data, size_t count) {
        if (count > 0 && offset + count <= capacity_) std::memcpy(buffer_ + offset, data, count);
    }
    void ReadBytes(void *data, size_t count) override { std::memset(data, 0, count); }
    bool IsEOF() const override { return false; }
    bool IsFailed() const override { return false; }
    size_t size() const { return size_; }

  private:
    uint8_t *buffer_;
    size_t capacity_, size_ = 0;
};

/// Gives zeros past its end, which Jolt reads as empty lists.
class Reader final : public JPH::StateRecorder {
  public:
    Reader(const void *buffer, size_t size) : next_(static_cast<const uint8_t *>(buffer)), left_(size) {}
    explicit Reader(const Bytes &bytes) : Reader(bytes.data(), bytes.size()) {}

    void ReadBytes(void *data, size_t count) override {
        const uint8_t *source = take(count);
        if (source != nullptr)
            std::memcpy(data, source, count);
        else
            std::memset(data, 0, count);
    }
    /// Null if fewer bytes are left.
    const uint8_t *take(size_t count) {
        failed_ = failed_ || count > left_;
        if (failed_) return nullptr;
        const uint8_t *start = next_;
        next_ += count;
        left_ -= count;
        return start;
    }
    void WriteBytes(const void * /*data*/, size_t /*count*/) override { failed_ = true; }
    bool IsEOF() const override { return failed_; }
    bool IsFailed() const override { return failed_; }

  private:
    const uint8_t *next_;
    size_t left_;
    bool failed_ = false;
};

/// Replaces `bytes` with what `write` writes. It allocates only to pass its largest size yet, and leaves `bytes`
/// empty if that fails.
template <typename Write> bool record(Bytes &bytes, const Write &write) {
    for (;;) {
        bytes.resize(bytes.capacity());
        Writer writer(bytes.data(), bytes.size());
        write(writer);
        if (writer.size() <= bytes.size()) {
            bytes.resize(writer.size());
            return true;
        }
        bytes.clear();
        try {
            bytes.reserve(2 * writer.size());
        } catch (const std::bad_alloc &) {
            return false;
        }
    }
}

} // namespace retick::jolt

#endif
