#include "tests/grasp/support/sample_files.h"

#include "core/grasp/capture/capture.h"
#include "core/grasp/world/mesh.h"
#include "core/grasp/world/mesh_file.h"
#include "core/grasp/world/mesh_objects.h"
#include "core/io/archive.h"
#include "tests/support/support.h"

#include <format>
#include <fstream>

namespace kestrel::test {

using namespace grasp;

namespace {

template <class... Numbers>
QByteArray bytesOf(Numbers... numbers) {
    return (QByteArray(reinterpret_cast<const char*>(&numbers), sizeof numbers) + ...);
}

QByteArray plyHeader(const char* format) {
    return QByteArray("ply\nformat ") + format +
           " 1.0\ncomment x\nelement vertex 2\nproperty double x\nproperty float y\nproperty short z\n"
           "property uchar red\nproperty uchar green\nproperty uchar blue\nelement face 0\nproperty list uchar int "
           "vertex_indices\nend_header\n";
}

} // namespace

std::string objOf(const Mesh& mesh) {
    std::string text;
    for (const Eigen::Vector3f& p : mesh.vertices) {
        text += std::format("v {} {} {}\n", p.x(), p.y(), p.z());
    }
    const auto count = static_cast<int>(mesh.vertices.size());
    for (const Eigen::Vector3i& t : mesh.triangles) {
        text += std::format("f {}/1/1 {}//1 {}\n", t[0] - count, t[1] - count, t[2] - count);
    }
    return text;
}

std::string asciiStlOf(const Mesh& mesh) {
    std::string text = "solid my part\r\n";
    for (const Eigen::Vector3i& triangle : mesh.triangles) {
        text += " facet normal 0 0 0\r\n\touter loop\r\n";
        for (const int i : triangle) {
            text += std::format("  vertex {:+e} {:E} {}\r\n", mesh.vertices[i].x(), mesh.vertices[i].y(),
                                mesh.vertices[i].z());
        }
        text += "\tendloop\r\n endfacet\r\n";
    }
    return text + "endsolid my part";
}

std::string binaryStlOf(const Mesh& mesh) {
    ArchiveWriter out;
    out.put(static_cast<std::uint32_t>(mesh.triangles.size()));
    for (const Eigen::Vector3i& triangle : mesh.triangles) {
        for (int i = -3; i < 9; ++i) {
            out.put(i < 0 ? 0.0F : mesh.vertices[triangle[i / 3]][i % 3]);
        }
        out.put(std::uint16_t{0});
    }
    return std::format("{:80}", "solid, though binary") + std::move(out).take();
}

Block loadMesh(const std::string& name, std::string_view bytes) {
    const Scratch scratch;
    std::ofstream(scratch / name) << bytes;
    return loadMeshObjects({scratch / name}, 0.001).front();
}

Mesh archMesh() {
    const Scratch scratch;
    std::ofstream(scratch / "arch.obj") << archObj;
    return readMesh(scratch / "arch.obj");
}

double partsVolume(const Block& block) {
    double volume = 0;
    for (const Mesh& part : block.shape->parts) {
        volume += volumeOf(part) * block.size.prod();
    }
    return volume;
}

QByteArray pcdHeader(const char* data, const char* width) {
    return QByteArray(
               "# .PCD v0.7\nVERSION .7\nFIELDS x y z _ rgb\nSIZE 4 4 4 1 4\nTYPE F F F U F\nCOUNT 1 1 1 2 1\nWIDTH ") +
           width + "\nHEIGHT 1\nDATA " + data + "\n";
}

QList<std::pair<QString, QByteArray>> sampleClouds() {
    const std::int16_t padding = 0;
    const QByteArray byField = bytesOf(0.5F, unmeasured, 2.0F, 0.0F, -3.0F, 0.0F, padding, padding, 0x102030, 0);
    const QByteArray literals = char{31} + byField.left(32) + char{3} + byField.mid(32);
    return {{"text.pcd", pcdHeader("ascii") + "0.5 2 -3 0 0 1056816\nnan nan nan 0 0 0\n"},
            {"signed colour.pcd", pcdHeader("ascii") + "0.5 2 -3 0 0 -15720400\n-nan(ind) 0 0 0 0 0\n"},
            {"float colour.pcd",
             pcdHeader("ascii").replace("\n", "\r\n") + "0.5\t2 -3 0 0 1.48091464e-39\r\n\r\n0 0 0 0 0 0"},
            {"binary.pcd",
             pcdHeader("binary") + bytesOf(0.5F, 2.0F, -3.0F, padding, 0x102030, unmeasured, 0.0F, 0.0F, padding, 0)},
            {"compressed.pcd", pcdHeader("binary_compressed") + bytesOf(38, 36) + literals},
            {"text.ply", plyHeader("ascii") + "0.5 2 -3 16 32 48\n0 0 0 0 0 0\n"},
            {"little.ply", plyHeader("binary_little_endian") + bytesOf(0.5, 2.0F, std::int16_t{-3}) + "\x10\x20\x30" +
                               QByteArray(17, 0)},
            {"big.ply", plyHeader("binary_big_endian") + QByteArray::fromHex("3fe0000000000000 40000000 fffd 102030") +
                            QByteArray(17, 0)}};
}

} // namespace kestrel::test
