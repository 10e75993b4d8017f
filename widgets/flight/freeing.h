#pragma once

#include <QThreadPool>

#include <memory>

namespace kestrel::flight {

/// The same object, but its last owner leaves the freeing to another thread. Giving the gigabytes of a long log back
/// to the system would stall the window.
template <class T>
std::shared_ptr<T> freedInBackground(std::shared_ptr<T> object) {
    T* address = object.get();
    return {address, [object = std::move(object)](T*) mutable {
                if (QThreadPool* pool = QThreadPool::globalInstance()) {
                    pool->start([doomed = std::move(object)] {});
                }
            }};
}

} // namespace kestrel::flight
