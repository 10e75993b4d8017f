#include "core/grasp/learning/safetensors.h"

#include "core/io/archive.h"
#include "core/io/error.h"
#include "core/io/file.h"

#include <hwy/base.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

namespace kestrel::grasp {

namespace {

using nlohmann::json;

constexpr std::size_t lengthBytes = sizeof(std::uint64_t);
constexpr std::uintmax_t largestFile = 512 * mebibyte;
constexpr std::uintmax_t largestHeader = 4 * mebibyte;
constexpr std::size_t mostDimensions = 16;
constexpr const char* metadataKey = "__metadata__";

bool holdsSizes(const json& entry, const char* key) {
    return entry.contains(key) && entry[key].is_array() && entry[key].size() <= mostDimensions &&
           std::ranges::all_of(entry[key], [](const json& size) {
               return size.is_number_unsigned() && size.get<std::uint64_t>() <= INT64_MAX;
           });
}

bool describesTensor(const json& entry) {
    return entry.contains("dtype") && entry["dtype"].is_string() && holdsSizes(entry, "shape") &&
           holdsSizes(entry, "data_offsets") && entry["data_offsets"].size() == 2;
}

template <class Stored>
std::vector<float> widen(std::string_view bytes) {
    std::vector<float> values(bytes.size() / sizeof(Stored));
    for (std::size_t i = 0; i < values.size(); ++i) {
        Stored stored;
        hwy::CopyBytes<sizeof stored>(&bytes[i * sizeof stored], &stored);
        values[i] = hwy::ConvertScalarTo<float>(stored);
    }
    return values;
}

} // namespace

SafetensorsFile::SafetensorsFile(std::filesystem::path file)
    : file_(std::move(file)), bytes_(readFile(file_, largestFile)) {
    if (bytes_.size() <= lengthBytes || bytes_[lengthBytes] != '{') {
        throw InputError(file_, "is not a safetensors file; from PyTorch, write one with safetensors.torch.save_file");
    }
    const auto length = ArchiveReader(bytes_, file_).get<std::uint64_t>();
    if (length > std::min(bytes_.size() - lengthBytes, largestHeader)) {
        throw InputError(file_, std::format("claims a header of {} bytes, which is more than the file has or than the "
                                            "limit of 4 MiB; it is damaged or cut short",
                                            length));
    }
    dataStart_ = lengthBytes + length;
    const std::string_view text = std::string_view(bytes_).substr(lengthBytes, length);
    if (std::ranges::count(text, '[') + std::ranges::count(text, '{') > 100'000) {
        throw InputError(file_, "has a header past the limit of 100,000 lists and objects");
    }
    const json header = json::parse(text, nullptr, false);
    if (!header.is_object()) {
        throw InputError(file_, "has a header that is not JSON; it is damaged");
    }
    std::multimap<std::pair<std::size_t, std::size_t>, std::string> extents;
    for (const auto& [name, entry] : header.items()) {
        if (name == metadataKey) {
            continue;
        }
        if (!describesTensor(entry)) {
            throw InputError(file_, std::format("the tensor '{:.100}' lacks a dtype, a shape or two offsets", name));
        }
        const auto extent = entry["data_offsets"].get<std::pair<std::size_t, std::size_t>>();
        entries_[name] = {entry["dtype"].get<std::string>(), entry["shape"].get<std::vector<std::int64_t>>(),
                          extent.first, extent.second};
        extents.emplace(extent, name);
    }
    const std::size_t dataBytes = bytes_.size() - dataStart_;
    std::size_t covered = 0;
    for (const auto& [extent, name] : extents) {
        if (extent.first != covered || extent.second < covered || extent.second > dataBytes) {
            throw InputError(file_, std::format("the tensor '{:.100}' claims bytes {} to {}, where {} to {} are left; "
                                                "the file is damaged or cut short",
                                                name, extent.first, extent.second, covered, dataBytes));
        }
        covered = extent.second;
    }
    if (covered != dataBytes) {
        throw InputError(file_, std::format("ends in {} bytes of no tensor; it is damaged", dataBytes - covered));
    }
}

std::vector<std::string> SafetensorsFile::names() const {
    return entries_ | std::views::keys | std::ranges::to<std::vector>();
}

FloatTensor SafetensorsFile::read(const std::string& name) const {
    const Entry& entry = entries_.at(name);
    const auto refusal = [&](const std::string& cause) {
        return InputError(file_, std::format("the tensor '{:.100}' {}", name, cause));
    };
    if (entry.type != "F32" && entry.type != "F16" && entry.type != "BF16") {
        throw refusal(std::format("is of type {:.20}; save it as F32, F16 or BF16", entry.type));
    }
    const std::string_view bytes = std::string_view(bytes_).substr(dataStart_ + entry.begin, entry.end - entry.begin);
    // A double cannot wrap round, and is exact up to any size that could match.
    double needed = entry.type == "F32" ? 4 : 2;
    for (const std::int64_t size : entry.shape) {
        needed *= static_cast<double>(size);
    }
    if (needed != static_cast<double>(bytes.size())) {
        throw refusal(
            std::format("has {} bytes, which do not fit {} of shape {}", bytes.size(), entry.type, entry.shape));
    }
    FloatTensor tensor{entry.shape, entry.type == "F32"   ? widen<float>(bytes)
                                    : entry.type == "F16" ? widen<hwy::float16_t>(bytes)
                                                          : widen<hwy::bfloat16_t>(bytes)};
    if (!std::ranges::all_of(tensor.values, [](float value) { return std::isfinite(value); })) {
        throw refusal("holds a number that is not finite");
    }
    return tensor;
}

std::string formatSafetensors(const std::map<std::string, FloatTensor>& tensors,
                              const std::map<std::string, std::string>& metadata) {
    json header = json::object();
    if (!metadata.empty()) {
        header[metadataKey] = metadata;
    }
    std::string data;
    for (const auto& [name, tensor] : tensors) {
        const std::size_t begin = data.size();
        data.append(reinterpret_cast<const char*>(tensor.values.data()), tensor.values.size() * sizeof(float));
        header[name] = {{"dtype", "F32"}, {"shape", tensor.shape}, {"data_offsets", {begin, data.size()}}};
    }
    // Padded, so that a reader can map the floats where they lie.
    std::string text = header.dump();
    text.resize((text.size() + lengthBytes - 1) / lengthBytes * lengthBytes, ' ');
    ArchiveWriter out;
    out.putBytes(text);
    return std::move(out).take() + data;
}

} // namespace kestrel::grasp
