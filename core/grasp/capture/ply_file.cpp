#include "core/grasp/capture/cloud_records.h"

#include <format>
#include <map>
#include <optional>

namespace kestrel::grasp {

namespace {

void addProperty(CloudRecords& records, const std::vector<std::string>& words) {
    static const std::map<std::string, std::pair<char, std::size_t>> types{
        {"char", {'i', 1}},  {"int8", {'i', 1}},    {"uchar", {'u', 1}},  {"uint8", {'u', 1}},
        {"short", {'i', 2}}, {"int16", {'i', 2}},   {"ushort", {'u', 2}}, {"uint16", {'u', 2}},
        {"int", {'i', 4}},   {"int32", {'i', 4}},   {"uint", {'u', 4}},   {"uint32", {'u', 4}},
        {"float", {'f', 4}}, {"float32", {'f', 4}}, {"double", {'f', 8}}, {"float64", {'f', 8}}};
    if (words.size() != 3 || !types.contains(words[1])) {
        records.fail("a vertex's property must be one number of a PLY type, with a name");
    }
    records.addField(words[2], types.at(words[1]).first, types.at(words[1]).second);
}

} // namespace

StoredCloud readPly(const std::filesystem::path& file, const Context& context) {
    CloudRecords records(file, context);
    if (records.headerLine()[0] != "ply") {
        records.fail("a PLY file begins with the word 'ply'");
    }
    std::string encoding;
    std::optional<std::size_t> points;
    bool inVertex = false;
    bool moreElements = false;
    for (auto words = records.headerLine(); words[0] != "end_header"; words = records.headerLine()) {
        if (words[0] == "format" && words.size() > 1) {
            encoding = words[1];
        } else if (words[0] == "element" && words.size() == 3) {
            inVertex = words[1] == "vertex";
            moreElements = moreElements || !inVertex;
            if (inVertex) {
                points = records.count(words[2]);
            } else if (!points && records.count(words[2]) > 0) {
                records.fail(std::format("'{:.40}' comes before the vertices, which Kestrel needs first", words[1]));
            }
        } else if (words[0] == "property") {
            if (inVertex) {
                addProperty(records, words);
            }
        } else if (words[0] != "comment" && words[0] != "obj_info") {
            records.fail("is not a line of a PLY header");
        }
    }
    if (encoding == "ascii") {
        StoredCloud cloud = records.decodeText(points.value_or(0));
        if (!moreElements) {
            records.requireEnd();
        }
        return cloud;
    }
    if (encoding != "binary_little_endian" && encoding != "binary_big_endian") {
        records.fail("the format must be ascii, binary_little_endian or binary_big_endian");
    }
    return records.decodeBinary(records.rest(), points.value_or(0),
                                encoding == "binary_big_endian" ? CloudRecords::Layout::BigEndian
                                                                : CloudRecords::Layout::LittleEndian);
}

} // namespace kestrel::grasp
