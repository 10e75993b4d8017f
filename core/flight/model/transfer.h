#pragma once

#include "core/io/archive.h"

#include <Eigen/Core>

#include <ranges>
#include <tuple>

/// Storing and loading with one description of the fields: `transfer(archive, value)` writes to an ArchiveWriter and
/// reads from an ArchiveReader. A type joins in with an overload of `fields` that is found by its namespace.
namespace kestrel::flight {

template <class Archive>
constexpr bool reading = std::is_same_v<Archive, ArchiveReader>;

template <class Archive, class Stored, class T>
void transferAs(Archive& archive, T& value) {
    if constexpr (reading<Archive>) {
        value = static_cast<T>(archive.template get<Stored>());
    } else {
        archive.put(static_cast<Stored>(value));
    }
}

template <class Archive>
std::size_t transferCount(Archive& archive, std::size_t count) {
    transferAs<Archive, std::uint32_t>(archive, count);
    if constexpr (reading<Archive>) {
        archive.require(count < (1U << 20U));
    }
    return count;
}

template <class Archive, class Matrix>
void transferMatrix(Archive& archive, Matrix& matrix);

template <class Archive, class T>
void transfer(Archive& archive, T& value) {
    using Bare = std::remove_const_t<T>;
    if constexpr (std::is_enum_v<Bare> || std::is_same_v<Bare, bool>) {
        transferAs<Archive, std::uint8_t>(archive, value);
    } else if constexpr (Plain<Bare>) {
        transferAs<Archive, Bare>(archive, value);
    } else if constexpr (requires { Bare::RowsAtCompileTime; }) {
        transferMatrix(archive, value);
    } else if constexpr (std::ranges::range<Bare>) {
        if constexpr (requires(Bare& list) { list.resize(0); }) {
            const std::size_t count = transferCount(archive, value.size());
            if constexpr (reading<Archive>) {
                value.resize(count);
            }
        }
        for (auto& item : value) {
            transfer(archive, item);
        }
    } else {
        std::apply([&](auto&... field) { (transfer(archive, field), ...); }, fields(value));
    }
}

template <class Archive, class Matrix>
void transferMatrix(Archive& archive, Matrix& matrix) {
    const auto rows = static_cast<Eigen::Index>(transferCount(archive, matrix.rows()));
    const auto columns = static_cast<Eigen::Index>(transferCount(archive, matrix.cols()));
    if constexpr (reading<Archive>) {
        archive.require((Matrix::RowsAtCompileTime == Eigen::Dynamic || rows == matrix.rows()) &&
                        (Matrix::ColsAtCompileTime == Eigen::Dynamic || columns == matrix.cols()));
        matrix.resize(rows, columns);
    }
    for (auto& item : std::span(matrix.data(), matrix.size())) {
        transfer(archive, item);
    }
}

/// `T` is `Type`, const or not.
template <class T, class Type>
concept Is = std::is_same_v<std::remove_const_t<T>, Type>;

} // namespace kestrel::flight
