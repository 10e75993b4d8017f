#pragma once

#include "core/engine/context.h"

#include <opencv2/core/mat.hpp>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace kestrel::grasp {

/// A cloud as its file has it. Missing points are NaN, and a cloud without colour is grey.
struct StoredCloud {
    /// One row, unless the file says that the points are an image's.
    cv::Mat3f points;
    cv::Mat3b color;
};

/// Reads ASCII, binary and compressed PCD. Throws InputError.
StoredCloud readPcd(const std::filesystem::path& file, const Context& context = {});
/// Reads the vertices of ASCII and binary PLY. Throws InputError.
StoredCloud readPly(const std::filesystem::path& file, const Context& context = {});

/// What PCD and PLY share: lines of header, then one record of numbers for each point.
class CloudRecords {
public:
    static constexpr std::size_t mostBytes = std::size_t{1} << 31U;

    /// Reads a file of at most `mostBytes`, whose header has at most 1 MiB.
    CloudRecords(const std::filesystem::path& file, Context context);

    /// The words of the next line that has any, in lower case.
    std::vector<std::string> headerLine();
    /// A count in the header, of at most 50 million.
    [[nodiscard]] std::size_t count(const std::string& word) const;
    /// Throws InputError for the line last read.
    [[noreturn]] void fail(const std::string& cause) const;

    /// `kind` is 'i', 'u' or 'f'.
    void addField(const std::string& name, char kind, std::size_t bytes, std::size_t repeats = 1);
    [[nodiscard]] std::size_t recordBytes() const { return recordBytes_; }
    /// What follows the lines read so far.
    [[nodiscard]] std::string_view rest() const { return rest_; }

    StoredCloud decodeText(std::size_t points);
    /// Fails if a line with words is left.
    void requireEnd();
    enum class Layout : std::uint8_t { LittleEndian, BigEndian, FieldByField };
    [[nodiscard]] StoredCloud decodeBinary(std::string_view data, std::size_t points, Layout layout) const;

private:
    struct Field {
        std::string name;
        char kind = 'f';
        std::size_t bytes = 0;
        std::size_t repeats = 1;
        /// Within a record, in bytes and in words.
        std::size_t offset = 0;
        std::size_t column = 0;
    };
    /// `valueOf(point, field)` is called point by point.
    template <class ValueOf>
    StoredCloud assemble(std::size_t points, const ValueOf& valueOf) const;
    /// Fills `words_` from the next line that has any; false if there is none.
    bool nextLine();
    void requireLine();

    std::filesystem::path file_;
    Context context_;
    std::string bytes_;
    std::string_view rest_;
    std::size_t line_ = 0;
    std::vector<std::string_view> words_;
    std::vector<Field> fields_;
    std::size_t recordBytes_ = 0;
    std::size_t recordWords_ = 0;
};

} // namespace kestrel::grasp
